import { expect, test } from 'vitest';
import { examples, readLine } from '../../../test/harness/command-examples.ts';

examples([
  ['git init -b main tools/demo', 'folder tools/demo; git local'],
  ['git init --initial-branch main', 'git local'],
  ['git init src', 'git local'],
  ['git commit --short', ''],
  ['git commit -a --porcelain', ''],
  ['git commit --include src -m x', 'git stage; git commit'],
  ['git config -t bool core.bare', ''],
  ['git config --blob HEAD:.gitmodules a.b', ''],
  ['git config --get-urlmatch http https://example.com', ''],
  ['git config --get-color color.diff.new green', ''],
  ['git config --get-colorbool color.diff true', ''],
  ['git config set --comment why core.hooksPath /dev/null', 'git skips-hooks'],
  ['git update-index -q --refresh', ''],
  ['git update-index --assume-unchanged README.md', 'git local'],
  ['git rerere status', ''],
  ['git replace -l', ''],
  ['git notes --ref ci add -m x', 'git local'],
  ['git notes merge ci', 'git local'],
  ['git remote prune -n origin', ''],
  ['git clone --jobs 4 --shallow-since 2020 https://example.com/a.git', 'write a'],
  ['git clone --mirror https://example.com/a', 'write a.git'],
  ['git rm --pathspec-from-file list.txt', 'unnamed .'],
  ["printf -- '--- a/docs/a.md\\n+++ b/docs/a.md\\n' | git apply --whitespace fix", 'write docs/a.md'],
  ['git checkout --conflict diff3 main', 'git swap'],
  ['git fetch --prune --prune-tags', 'git loses-work'],
  ['git fetch --prune', 'git local'],
  ['git stash --pathspec-from-file list', 'git swap'],
  ['git --attr-source HEAD reset --hard', 'git loses-work'],
]);

test.each([
  ['git init /elsewhere/x', { action: 'local', dir: '/elsewhere/x' }],
  ['git add --renormalize .', { action: 'stage', untracked: false }],
  ['git add --renormalize', { action: 'stage', pathspecs: [':/'] }],
  ['git add --chmod +x a.sh', { action: 'stage', pathspecs: ['a.sh'] }],
  ['git commit -i src -m x', { action: 'commit', pathspecs: [] }],
  ['git push --recurse-submodules check origin main', { remote: 'origin', refspecs: ['main'] }],
  ['git push origin tag v1', { refspecs: ['refs/tags/v1'] }],
  ['git push origin :', { bulk: true }],
  ['git merge --into-name next --cleanup strip topic', { onto: 'topic' }],
  ['git pull -j 4 origin main', { onto: 'origin/main' }],
  ['git rebase --whitespace fix --empty drop main', { onto: 'main' }],
])('%j is read as git reads it', async (command, effect) => {
  expect((await readLine(command)).effects.at(-1)).toMatchObject(effect);
});
