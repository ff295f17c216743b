import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox, scratchFolder, writeFiles } from '../../test/harness/sandbox.ts';
import * as repository from './repository.ts';

const { currentBranch, defaultBranch, dirtyFiles, findCheckout, headCommit, ignoredPaths, isPushed } = repository;
const { operationInProgress, pushRemote } = repository;
const DIVERGED =
  'git checkout -qb b; echo 1 >README.md; git commit -qam 1; git checkout -q main; echo 2 >README.md; git commit -qam 2';

test('outside a repository there are no facts', () => {
  const dir = scratchFolder();
  for (const fact of [findCheckout, headCommit, currentBranch, defaultBranch, pushRemote, operationInProgress]) {
    expect(fact(dir)).toBeUndefined();
  }
  expect([dirtyFiles(dir), isPushed(dir, 'HEAD')]).toEqual([[], false]);
});

test('a linked worktree shares its repository, even for a path that does not exist', () => {
  const box = new Sandbox();
  box.sh('git worktree add -q ../linked');
  const commonDir = join(box.repo, '.git');
  expect(findCheckout(join(box.repo, 'README.md/no/such'))).toEqual({ root: box.repo, commonDir });
  expect(findCheckout(join(box.root, 'linked/src'))).toEqual({ root: join(box.root, 'linked'), commonDir });
});

test('an unborn branch has a name and no commit, and a detached HEAD the reverse', () => {
  const box = new Sandbox();
  box.sh('git init -q ../new; git checkout -q --detach');
  expect([currentBranch(join(box.root, 'new')), headCommit(join(box.root, 'new'))]).toEqual(['main', undefined]);
  expect([currentBranch(box.repo), headCommit(box.repo)]).toEqual([undefined, box.sh('git rev-parse HEAD')]);
});

test.each([
  ['git push -q origin main:rel/1; git remote set-head origin rel/1', 'rel/1'],
  ['git remote rm origin; git branch -m master; git checkout -qb x', 'master'],
  ['git remote rm origin; git branch -m trunk; git config init.defaultBranch trunk', 'trunk'],
  ['git remote rm origin; git branch -m odd', undefined],
])('after `%s` the default branch is %s', (script, expected) => {
  const box = new Sandbox().withRemote();
  box.sh(script);
  expect(defaultBranch(box.repo)).toBe(expected);
});

test('the push remote follows the settings that git follows', () => {
  const box = new Sandbox().withRemote();
  box.sh('git remote add fork ../fork');
  expect(pushRemote(box.repo)).toBe('origin');
  box.sh('git config remote.pushDefault fork');
  expect(pushRemote(box.repo)).toBe('fork');
});

test('a commit is pushed once a remote branch contains it', () => {
  const box = new Sandbox().withRemote();
  box.sh('git commit -q --allow-empty -m next');
  expect(['HEAD~', 'HEAD', 'nonsense'].map((rev) => isPushed(box.repo, rev))).toEqual([true, false, false]);
});

test.each(['merge b', 'rebase b', 'rebase --apply b', 'cherry-pick b', 'revert b'])(
  'a stopped `%s` is seen',
  (command) => {
    const box = new Sandbox();
    box.sh(`${DIVERGED}; git ${command} || true`);
    expect(operationInProgress(box.repo)).toBe(command.split(' ')[0]);
    expect(dirtyFiles(box.repo)).toMatchObject([{ path: 'README.md', conflicted: true }]);
  },
);

test('dirty files are named from the root, one entry each', () => {
  const box = new Sandbox();
  box.write({ 'new/a b': '' });
  box.sh(
    'git mv src/app.ts src/b.ts; echo x >>src/b.ts; git rm -q --cached README.md; git worktree add -q .claude/worktrees/a',
  );
  const states = dirtyFiles(join(box.repo, 'src')).map((file) => [
    file.path,
    ...Object.keys(file).filter((key) => file[key] === true),
  ]);
  expect(states).toEqual([
    ['README.md', 'staged', 'untracked'],
    ['src/app.ts', 'staged'],
    ['src/b.ts', 'staged', 'unstaged'],
    ['new/a b', 'untracked'],
  ]);
  const pathspecs = [':!app.ts', ...Array.from({ length: 1200 }, (_, i) => `no${i}`), '*.ts'];
  expect(dirtyFiles(join(box.repo, 'src'), pathspecs).map(({ path }) => path)).toEqual(['src/b.ts']);
  const plain = [...pathspecs.slice(1, -1), ':(literal)b.ts', '../new/'];
  expect(dirtyFiles(join(box.repo, 'src'), plain).map(({ path }) => path)).toEqual(['src/b.ts', 'new/a b']);
});

test('ignored paths are those that git would not add', () => {
  const box = new Sandbox({ '.gitignore': 'dist/\r\n\r\n*.log\r\n!keep.log\r\nlinked\r\n', 'src/a': '' }).enter();
  box.write({ 'tracked.log': '', 'sub/.gitignore': 'own' });
  box.sh('git add -f tracked.log; ln -s src linked; ln -s src seen; git init -q sub');
  const ignored = ['dist/', 'dist/a/b', ':x.log', 'linked/a', 'sub/own'];
  const others = ['dist', 'lib/', 'src/', 'keep.log', 'tracked.log', 'seen/a', 'sub/x.log', '../x.log', ''];
  expect(ignoredPaths(box.repo, [...others, ...ignored])).toEqual(new Set(ignored));
});

test('a folder that is no repository ignores its own list and the usual folders', () => {
  const dir = scratchFolder();
  writeFiles(dir, { '.gitignore': '*.log' });
  expect([...ignoredPaths(dir, ['a.log', 'a.ts', 'web/node_modules/x'])]).toEqual(['a.log', 'web/node_modules/x']);
});
