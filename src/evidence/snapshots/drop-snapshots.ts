import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listFolder } from '../../base/files.ts';
import { Store } from './store.ts';
import { whenIdle } from './turns.ts';

/** Frees what only this workflow held, and the project's whole store if no other workflow uses it. */
export function dropSnapshots(root: string, workflowId: string): void {
  const store = new Store(root, workflowId);
  if (!existsSync(store.gitDir)) return;
  // A cache vouches for objects, so it goes before the refs that hold them.
  remove(store.caches);
  remove(store.refs);
  whenIdle(store.gitDir, () => {
    if (listFolder(dirname(store.refs)).length === 0) {
      // Without HEAD, a half-removed store is laid out afresh.
      remove(join(store.gitDir, 'HEAD'));
      remove(store.gitDir);
      return;
    }
    store.run(['-c', 'repack.writeBitmaps=false', 'repack', '-a', '-d', '-n', '-q', '--window=0']);
    store.run(['prune', '--expire=now']);
  });
}

function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}
