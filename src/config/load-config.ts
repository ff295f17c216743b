import { join } from 'node:path';
import defaults from '../../config/workflow.json';
import { homeDir } from '../base/home.ts';
import { readOwnJsonFile } from '../base/json-file.ts';
import { refuse } from '../base/refusal.ts';
import { oneLine, shownPath } from '../base/text.ts';
import { agentName } from './agent-settings.ts';
import { type Config, type Settings, settingsSchema } from './schema.ts';
import { isGroup, tighten } from './tighten.ts';

export const PROJECT_CONFIG = '.claude/agent-swarm.json';

export function personalConfigPath(): string {
  return homeDir('config', 'workflow.json');
}

export interface Layers {
  config: Config;
  /** What the project's file contributed. */
  project: Settings;
  /** Keys of the project's file that would have loosened the person's settings. */
  ignored: string[];
}

/** The defaults, then the person's settings, then what counts of the project's. Lists replace; groups merge. */
export function loadLayers(projectDir?: string): Layers {
  const personal = merge(defaults as Config, readSettings(personalConfigPath()));
  const { counted, ignored } = tighten(personal, projectDir ? readSettings(join(projectDir, PROJECT_CONFIG)) : {});
  const config = merge(personal, counted);
  // A project adds parent zones; it cannot open the person's.
  config.parent_zones = [...new Set([...personal.parent_zones, ...config.parent_zones])];
  return { config, project: counted, ignored };
}

export function loadConfig(projectDir?: string): Config {
  return loadLayers(projectDir).config;
}

export function readSettings(path: string): Settings {
  const checked = readOwnJsonFile(path, settingsSchema) ?? { value: {} };
  if (checked.problem !== undefined) refuseFile(path, checked.problem);
  const { agents = {}, ...rest }: Settings = checked.value;
  const twice = Object.keys(agents).find((type) => type !== agentName(type) && Object.hasOwn(agents, agentName(type)));
  if (twice) refuseFile(path, `agents: "${oneLine(twice)}" and "${oneLine(agentName(twice))}" are the same agent`);
  return { ...rest, agents: Object.fromEntries(Object.entries(agents).map(([type, own]) => [agentName(type), own])) };
}

function refuseFile(path: string, problem: string): never {
  refuse(
    'config.invalid',
    `${shownPath(path)} cannot be used: ${problem}.`,
    'Ask the person to correct that file. /agent-swarm:stop ends a running workflow without it.',
  );
}

function merge<T extends object>(base: T, over: object): T {
  const merged = { ...base } as Record<string, unknown>;
  for (const [key, value] of Object.entries(over)) {
    const under = merged[key];
    merged[key] = isGroup(value) && isGroup(under) ? merge(under, value) : value;
  }
  return merged as T;
}
