import { join } from 'node:path';
import { makeFolder } from '../base/files.ts';
import { errorCode, refuse } from '../base/refusal.ts';

/** A lock that a killed process left behind is taken over after this long. */
const STALE_MS = 4000;
const PATIENCE_MS = 45_000;

/** Runs `work` while no other process holds the lock of that folder. */
export async function withLock<T>(folder: string, work: () => T | Promise<T>): Promise<T> {
  const release = await acquire(folder);
  try {
    return await work();
  } finally {
    // Releasing fails only where the lock was already taken over.
    await release().catch(() => {});
  }
}

async function acquire(folder: string): Promise<() => Promise<void>> {
  const { lock } = (await import('proper-lockfile')).default;
  const options = { lockfilePath: join(folder, 'lock'), realpath: false, stale: STALE_MS, onCompromised: () => {} };
  const deadline = Date.now() + PATIENCE_MS;
  makeFolder(folder);
  for (let attempt = 1; Date.now() < deadline; attempt++) {
    try {
      return await lock(folder, options);
    } catch (error) {
      // The library would retry a full or read-only disk too, and those must be reported at once.
      if (errorCode(error) !== 'ELOCKED' && errorCode(error) !== 'ENOENT') throw error;
      await new Promise((resume) => setTimeout(resume, Math.random() * Math.min(attempt * 5, 100)));
    }
  }
  return refuse('state.busy', `${options.lockfilePath} stayed locked for ${PATIENCE_MS / 1000} s.`, 'Try again.');
}
