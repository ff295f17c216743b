import { expect, test } from 'vitest';
import { readLine } from '../../../test/harness/command-examples.ts';
import { HARMS } from './git-harms.ts';

test.each([
  ['git add -u', { action: 'stage', pathspecs: [':/'], untracked: false }],
  ['git add src "$MORE"', { action: 'stage', pathspecs: null, untracked: true }],
  ['git commit -am "$TEXT"', { action: 'commit', pathspecs: [], all: true, amend: false }],
  ['git commit --amend src', { action: 'commit', pathspecs: ['src'], all: false, amend: true }],
  ['git push', { action: 'push', remote: undefined, refspecs: [], lease: false, bulk: false }],
  ['git push --force-with-lease up a:b', { action: 'push', remote: 'up', refspecs: ['a:b'], lease: true }],
  ['git push origin "$BRANCH"', { action: 'push', refspecs: null }],
  ['git push origin "$(git branch --show-current)"', { action: 'push', refspecs: ['main'] }],
  ['git switch other && git push origin "$(git branch --show-current)"', { action: 'push', refspecs: null }],
  ['git push --tags', { action: 'push', bulk: true }],
  ['git rebase --onto main a', { action: 'integrate', verb: 'rebase', onto: 'main' }],
  ['git pull origin main', { action: 'integrate', verb: 'pull', onto: 'origin/main' }],
  ['git merge --abort', { action: 'conclude' }],
  ['git reset HEAD~2', { action: 'rewind', to: 'HEAD~2' }],
  ['git switch -c a', { action: 'local' }],
  ['git switch -c a origin/main', { action: 'swap', verb: 'switch' }],
  ['git stash apply', { action: 'swap', verb: 'unstash' }],
  ['gh pr merge 3', { action: 'publish', verb: 'merge' }],
])('%j ends in %j', async (command, action) => {
  expect((await readLine(command)).effects.at(-1)).toMatchObject(action);
});

const suggested = Object.values(HARMS).flatMap(([, instead]) =>
  [...instead.matchAll(/`(.+?)`/g)].map((match) => match[1] as string),
);

test.each(suggested)('%j, which a refusal suggests, has no effect', async (command) => {
  expect((await readLine(command)).effects).toEqual([]);
});
