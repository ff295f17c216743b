import { lazy } from '../base/lazy.ts';
import { type HookEvent, isAgentTool } from '../client/hook-event.ts';
import { loadConfig } from '../config/load-config.ts';
import type { Reading } from '../effects/effect.ts';
import { readCall } from '../effects/read-call.ts';
import { OWN_SERVER } from '../effects/read-mcp-tool.ts';
import { entryKind } from '../effects/resolve-path.ts';
import { swarmCommands } from '../effects/swarm-commands.ts';
import * as repository from '../git/repository.ts';
import { tryGit } from '../git/run-git.ts';
import type { Actor, Request, Situation, Surroundings } from '../rules/situation.ts';
import { readCounter } from '../state/counters.ts';
import { writtenBy } from '../state/first-writes.ts';
import { reachedBy } from '../state/ledger.ts';
import { projectRoot } from '../workflow/project-root.ts';
import type { Scene } from '../workflow/scene.ts';
import { locator } from '../zones/locate.ts';

export type Understanding = Reading & { requests: Request[] };

/** The name of the plugin's MCP tool that a call is for. */
export function ownTool({ tool_name }: HookEvent): string | undefined {
  return tool_name.startsWith(OWN_SERVER) ? tool_name.slice(OWN_SERVER.length) : undefined;
}

/** What a call would do, whoever makes it and whatever the state. */
export async function understand(event: HookEvent): Promise<Understanding> {
  const { tool_name: tool, tool_input: input, cwd, project_dir: projectDir } = event;
  if (isAgentTool(tool)) return { effects: [], plain: false, requests: [] };
  const own = ownTool(event);
  if (own) {
    const { requestOfTool } = await import('./own-requests.ts');
    return { effects: [], plain: 'swarm', requests: [await requestOfTool(own, event)] };
  }
  const reading = await readCall({ tool, input, cwd, projectDir });
  const commands = swarmCommands(reading.effects);
  if (commands.length === 0) return { ...reading, requests: [] };
  const { requestsInLine } = await import('./own-requests.ts');
  return { ...reading, requests: await requestsInLine(commands, event.session_id) };
}

export function situate<S extends Scene | undefined>(
  event: HookEvent,
  understanding: Understanding,
  actor: Actor,
  scene: S,
): Situation & { scene: S } {
  return {
    ...understanding,
    tool: event.tool_name,
    input: event.tool_input,
    permissionMode: event.permission_mode,
    actor,
    scene,
    config: lazy(() => scene?.config ?? loadConfig(projectRoot(event.cwd))),
    around: surroundings(scene),
  };
}

function surroundings(scene: Scene | undefined): Surroundings {
  const locate = scene ? locator(scene.workflow.project) : () => undefined;
  const places = new Map<string, ReturnType<Surroundings['locate']>>();
  return {
    repository,
    locate(path) {
      if (!places.has(path)) places.set(path, locate(path));
      return places.get(path);
    },
    isFolder: (path) => entryKind(path) === 'folder',
    resolveRevision(dir, revision, symbolic) {
      const wanted = symbolic ? ['--symbolic-full-name', revision] : ['--end-of-options', `${revision}^{commit}`];
      return tryGit(dir, ['rev-parse', '--quiet', '--verify', ...wanted]);
    },
    wrote: (id, path) => scene !== undefined && reachedBy(writtenBy(scene.workflow.id, id))(path),
    counter: (name) => (scene ? readCounter(scene.workflow.id, name) : 0),
  };
}
