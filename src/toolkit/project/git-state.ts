import { oneLine } from '../../base/text.ts';
import { currentBranch, dirtyFiles } from '../../git/repository.ts';
import { entries, tryGit } from '../../git/run-git.ts';

export interface GitState {
  branch: string;
  status: 'clean' | 'dirty' | 'detached';
  commits: number;
  changedFiles: number;
  lastCommit?: { hash: string; message: string; date: string };
}

export function gitState(folder: string): GitState {
  const branch = currentBranch(folder);
  const changedFiles = dirtyFiles(folder, ['.']).length;
  const last = tryGit(folder, ['log', '-1', '--no-show-signature', '--format=%H%x00%cI%x00%s']);
  const [hash, date = '', message = ''] = entries(last);
  const cleanliness = changedFiles > 0 ? 'dirty' : 'clean';
  return {
    branch: branch ?? 'HEAD',
    status: branch === undefined ? 'detached' : cleanliness,
    commits: Number(tryGit(folder, ['rev-list', '--count', 'HEAD', '--']) ?? 0),
    changedFiles,
    lastCommit: hash ? { hash, message: oneLine(message, 200), date } : undefined,
  };
}
