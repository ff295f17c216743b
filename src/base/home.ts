import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The client's own folder. hooks/launch.sh finds it the same way. */
export function clientDir(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}

/** The plugin's home, which outlives updates and uninstalls. */
export function homeDir(...parts: string[]): string {
  return join(clientDir(), 'plugins', 'agent-swarm', ...parts);
}

export function stateDir(...parts: string[]): string {
  return homeDir('.state', ...parts);
}

/** Compiled code, which is made again whenever it is missing. hooks/launch.sh knows this folder too. */
export function codeCacheDir(...parts: string[]): string {
  return stateDir('compiled', ...parts);
}

/** A path in the running copy of the plugin. */
export function pluginDir(...parts: string[]): string {
  return join(import.meta.dirname, '..', '..', ...parts);
}
