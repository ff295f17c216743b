import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, writtenAt } from '../base/files.ts';
import { isRunning } from '../base/is-running.ts';

// A lock's age cannot tell a dead holder from one that is busy with a snapshot, and two processes can take over one
// stale lock. So each holder also makes a folder named for its process, and then looks for another's: at least one of
// two sees the other. A holder drafts its files in that folder, so once the folder is removed it can save nothing.

const PREFIX = 'holder-';
/** A process id can be reused, so no claim outlasts the time that the client gives a hook. */
const LONGEST_MS = 300_000;

/** Claims a folder and gives the place for drafts, or else the process that is still at work there. */
export function claim(folder: string): { drafts: string } | { rival: number } {
  const drafts = mkdtempSync(join(folder, `${PREFIX}${process.pid}-`));
  for (const name of listFolder(folder)) {
    const other = join(folder, name);
    if (!name.startsWith(PREFIX) || other === drafts) continue;
    const rival = Number.parseInt(name.slice(PREFIX.length), 10);
    const since = writtenAt(other) ?? 0;
    if (Date.now() - since < LONGEST_MS && isRunning(rival)) {
      dropClaim(drafts);
      return { rival };
    }
    dropClaim(other);
  }
  return { drafts };
}

export function dropClaim(drafts: string): void {
  rmSync(drafts, { recursive: true, force: true, maxRetries: 3 });
}
