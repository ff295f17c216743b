import { agentSettings } from '../config/agent-settings.ts';
import type { Config } from '../config/schema.ts';
import { contains, type Zone } from './covers.ts';

/** The parts of the parent zones that an agent's own `write_zones` open to it. */
export function parentExceptions(config: Config, agent: string): Zone {
  return agentSettings(config, agent).write_zones.filter((glob) => contains(config.parent_zones, [glob]));
}
