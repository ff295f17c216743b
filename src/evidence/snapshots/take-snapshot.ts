import { readFileSync, realpathSync, utimesSync, writeFileSync } from 'node:fs';
import { ifPresent } from '../../base/files.ts';
import { refuse } from '../../base/refusal.ts';
import { listFiles } from './list-files.ts';
import { Staging } from './staging.ts';
import type { Store } from './store.ts';
import { isFirstTake, readTakeCache, writeTakeCache } from './take-cache.ts';

/**
 * The user's git lists the files, by their ignore rules; the store's git reads them, with no settings of theirs.
 * That is two runs of git when nothing has changed, and three after an edit.
 */
export function takeSnapshot(store: Store, folder: string): string {
  const dir =
    ifPresent(() => realpathSync(folder)) ??
    refuse('snapshot.no-folder', `${folder} is gone, so it has no snapshot.`, 'Put it back, or stop the workflow.');
  return store.write((scratch) => {
    // Git tells times apart by the second, and a file system's clock may trail ours.
    const trustedUntil = Math.floor((Date.now() - 100) / 1000);
    const paths = listFiles(dir);
    const listing = paths.join('\0');
    const last = readTakeCache(store, dir);
    const staging = new Staging(store, dir, scratch, isFirstTake(store));
    if (last) {
      writeFileSync(staging.index, last.index);
      utimesSync(staging.index, last.trustedUntil, last.trustedUntil);
    }
    const listed = last && last.listing !== listing ? new Set(paths) : undefined;
    const unlisted = (listed && last?.listing.split('\0').filter((path) => path && !listed.has(path))) ?? [];
    const awkward = staging.update(paths, last?.awkward ?? []);
    staging.remove(unlisted);

    const readIndex = (): Buffer => readFileSync(staging.index);
    const tree = last?.index.equals(readIndex()) ? store.keep(last.tree) : store.writeTree(staging.index);
    writeTakeCache(store, dir, scratch, { tree, index: readIndex(), listing, awkward, trustedUntil });
    return tree;
  });
}
