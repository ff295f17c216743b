import { existsSync, realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { homeDir } from '../../base/home.ts';
import { refuse } from '../../base/refusal.ts';
import { oneLine } from '../../base/text.ts';
import { findCheckout } from '../../git/repository.ts';
import { runGit } from '../../git/run-git.ts';
import { AGENT_WORKTREES, workTreeOptions } from '../../git/work-tree.ts';

/** A path with one character for each byte, so that a name which is not UTF-8 comes through whole. */
export type RawPath = string;

const MOST_FILES_WITHOUT_REPOSITORY = 100_000;
/** An untracked folder that holds a repository, or a submodule. */
const NESTED_REPOSITORY = /\0(?:\? ([^\0]+)\/|. 160000 \w+ \d\t([^\0]+))(?=\0)/g;
const ENTRY_PREFIX = /\0(?:\? |. \d+ \w+ \d\t)/g;

/** The files of a folder that are tracked or not ignored, those of nested repositories included. Some may be gone. */
export function listFiles(dir: string): RawPath[] {
  const checkout = findCheckout(dir);
  const files = listUnder(dir, checkout?.commonDir);
  if (!checkout && files.length > MOST_FILES_WITHOUT_REPOSITORY) {
    refuse(
      'snapshot.too-large',
      `${dir} is no git repository, and holds more than ${MOST_FILES_WITHOUT_REPOSITORY} files.`,
      "Start in the project's own folder, or list what is not part of it in a .gitignore.",
    );
  }
  // A project may hold the plugin's home, and a snapshot must not hold the snapshots.
  const home = Buffer.from(`${relative(dir, realpathSync(homeDir())).replaceAll(sep, '/')}/`).toString('latin1');
  return files.filter((path) => !path.startsWith(home) && !path.startsWith(AGENT_WORKTREES));
}

function listUnder(dir: string, commonDir: string | undefined): RawPath[] {
  const list = ['ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard', `--exclude=**/${AGENT_WORKTREES}`];
  const { status, stdout, stderr } = runGit(dir, [...workTreeOptions(commonDir !== undefined), ...list]);
  if (status !== 0) {
    refuse('snapshot.failed', `git cannot list ${dir}: ${oneLine(stderr, 400)}`, 'Mend that, then try again.');
  }
  const nested = new Set<RawPath>();
  const files = `\0${stdout.toString('latin1')}`
    .replace(NESTED_REPOSITORY, (_, untracked, submodule) => {
      nested.add(untracked ?? submodule);
      return '';
    })
    .replace(ENTRY_PREFIX, '\0')
    .split('\0')
    .slice(1, -1);
  return files.concat(...[...nested].map((folder) => listNested(dir, folder, commonDir)));
}

function listNested(dir: string, folder: RawPath, outerCommonDir: string | undefined): RawPath[] {
  const path = join(dir, Buffer.from(folder, 'latin1').toString());
  const checkout = existsSync(join(path, '.git')) ? findCheckout(path) : undefined;
  // Another worktree of the same repository is a copy of the project, not a part of it.
  if (checkout?.root !== path || checkout.commonDir === outerCommonDir) return [];
  return listUnder(path, checkout.commonDir).map((file) => `${folder}/${file}`);
}
