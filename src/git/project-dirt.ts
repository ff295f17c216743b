import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type DirtyFile, dirtyFiles } from './repository.ts';
import { tryGit } from './run-git.ts';
import { NO_MONITOR } from './work-tree.ts';

export interface ProjectFile extends DirtyFile {
  /** The folder of the submodule or nested repository that would commit it; empty for the project's own. */
  repository: string;
}

/** What is uncommitted in a project and in the repositories inside it, by paths from the project's root. */
export function projectDirt(project: string, repository = ''): ProjectFile[] {
  const root = join(project, repository);
  return dirtyFiles(root).flatMap((file) => {
    const own = { ...file, path: posix.join(repository, file.path), repository };
    if (!existsSync(join(root, file.path, '.git'))) return own;
    const inside = readableDirt(project, own.path);
    return file.untracked || file.staged || pointsElsewhere(root, file.path) ? [own, ...inside] : inside;
  });
}

/** A repository that is damaged, or another user's, has nothing that could be committed. */
function readableDirt(project: string, repository: string): ProjectFile[] {
  const prefix = tryGit(join(project, repository), ['rev-parse', '--show-prefix']);
  return prefix === '' ? projectDirt(project, repository) : [];
}

/** Git also calls a submodule modified when only the files in it are. */
function pointsElsewhere(root: string, submodule: string): boolean {
  const compare = ['diff', '--name-only', '--ignore-submodules=dirty', '--', `:(literal)${submodule}`];
  return Boolean(tryGit(root, [...NO_MONITOR, ...compare]));
}
