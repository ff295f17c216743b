import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PLUGIN_ROOT } from './sandbox.ts';

/** Stands for the sandbox's folder in a stored home. */
export const STORED_ROOT = '/stored-sandbox';

export function fixtureOf(version: number): string {
  return join(PLUGIN_ROOT, `test/fixtures/home-v${version}.tar.gz`);
}

/** Version 1 names a folder after a path like this. It is spelt out here so that a change in the product shows. */
function nameFor(path: string): string {
  return createHash('sha256').update(path).digest('hex').slice(0, 16);
}

/** Makes the home in `folder`, which was written for a sandbox at `from`, the home of one at `to`. */
export function relocate(folder: string, from: string, to: string): void {
  const home = join(folder, 'home');
  for (const entry of readdirSync(home, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const content = entry.isFile() ? readFileSync(path, 'latin1') : '';
    if (content.includes(from)) writeFileSync(path, content.replaceAll(from, to), 'latin1');
  }
  const snapshots = join(home, '.claude/plugins/agent-swarm/.state/snapshots');
  renameSync(join(snapshots, nameFor(`${from}/repo`)), join(snapshots, nameFor(`${to}/repo`)));
}
