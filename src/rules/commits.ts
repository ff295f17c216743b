import { listed, shellWord } from '../base/text.ts';
import type { GitEffect } from '../effects/effect.ts';
import { signOffObjection } from '../evidence/sign-off.ts';
import type { DirtyFile } from '../git/repository.ts';
import { pathsOf } from '../state/ledger.ts';
import type { Hold } from '../workflow/approvals.ts';
import { commitCommand } from '../workflow/delivery.ts';
import { auditObjection } from '../workflow/holds.ts';
import { gitEffects } from './git-safety.ts';
import { askPerson, softDeny, type Verdict, type WorkflowSituation } from './situation.ts';

type Staging = Extract<GitEffect, { action: 'stage' | 'commit' }>;

/** Only code that passed is committed, in the git phase, and the person's own work is not swept in with it. */
export function commits(situation: WorkflowSituation): Verdict | undefined {
  const { scene, around } = situation;
  const stagings = gitEffects(situation).filter(
    (effect): effect is Staging =>
      ['stage', 'commit'].includes(effect.action) && around.locate(effect.dir) !== undefined,
  );
  const commit = stagings.findLast(({ action }) => action === 'commit');
  // Staging a resolved file and committing are how a merge is finished.
  if (!stagings[0] || around.repository.operationInProgress(stagings[0].dir)) return undefined;
  if (!commit) return scene.workflow.phase === 'git' ? softDeny(sweep(situation, stagings)) : undefined;
  const objection =
    outsideGitPhase(situation, commit, 'Commits') ??
    afterChanges(situation, commit) ??
    auditObjection(scene) ??
    signOffObjection(scene.workflow, scene.evidence) ??
    sweep(situation, stagings) ??
    staleIndex(situation, stagings);
  return softDeny(objection) ?? mixed(situation, stagings);
}

export function outsideGitPhase(
  { scene, actor, around }: WorkflowSituation,
  effect: GitEffect,
  what: string,
): Hold | undefined {
  const { phase, project } = scene.workflow;
  if (phase === 'git' && around.locate(effect.dir)?.root === project) return undefined;
  return {
    rule: 'git.phase',
    reason:
      phase === 'git'
        ? `${what} are made from ${project}, whose files passed.`
        : `${what} wait for the git phase, and this is ${phase}.`,
    next: actor.agentId ? 'Leave your changes uncommitted, and report.' : 'Run `swarm status` for the next step.',
  };
}

/** The evidence is checked before the line runs, so nothing earlier in the line may change what it is about. */
export function afterChanges({ effects, around }: WorkflowSituation, effect: GitEffect): Hold | undefined {
  const publishes = effect.action !== 'commit';
  const harmless = publishes ? ['stage', 'push', 'publish'] : ['stage', 'commit', 'local', 'rewind'];
  const changes = effects.slice(0, effects.indexOf(effect)).some((earlier) => {
    if (earlier.kind === 'git' && earlier.action === 'destructive') return earlier.harm === 'loses-work';
    if (earlier.kind === 'git') return !harmless.includes(earlier.action);
    return earlier.kind === 'unknown' || (earlier.kind === 'write' && around.locate(earlier.path));
  });
  if (!changes) return undefined;
  const what = publishes ? 'push' : 'commit';
  return {
    rule: 'git.alone',
    reason: `A ${what} is judged on its own, and an earlier command in this line could change what it holds.`,
    next: `Run the earlier commands first, then the ${what} in a call of its own.`,
  };
}

/** The dirty files that these commands would stage or commit as they now stand in the working tree. */
function taken({ around, scene }: WorkflowSituation, stagings: Staging[]): DirtyFile[] {
  return stagings.flatMap((effect) => {
    const everything = effect.pathspecs === null || (effect.action === 'commit' && effect.all);
    if (!everything && effect.pathspecs?.length === 0) return [];
    const files = everything
      ? scene.evidence.dirty()
      : around.repository.dirtyFiles(effect.dir, effect.pathspecs ?? []);
    return files.filter(({ untracked }) => !untracked || (effect.action === 'stage' && effect.untracked));
  });
}

/** Those, with what is already staged where a commit would take the whole index. */
function included(situation: WorkflowSituation, stagings: Staging[]): string[] {
  const wholeIndex = stagings.some(({ action, pathspecs }) => action === 'commit' && !pathspecs?.length);
  const staged = wholeIndex ? situation.scene.evidence.dirty().filter((file) => file.staged) : [];
  return [...new Set([...taken(situation, stagings), ...staged].map(({ path }) => path))];
}

function sweep(situation: WorkflowSituation, stagings: Staging[]): Hold | undefined {
  const { evidence } = situation.scene;
  const ours = new Set(evidence.uncommitted());
  const generated = pathsOf(evidence.ledger(), 'generated');
  const named = stagings.flatMap(({ pathspecs }) => pathspecs ?? []);
  const staged = new Set(evidence.dirty().flatMap((file) => (file.staged ? file.path : [])));
  const chosen = (path: string): boolean => generated.has(path) && (named.includes(path) || staged.has(path));
  const swept = included(situation, stagings).filter((path) => !ours.has(path) && !chosen(path));
  if (swept.length === 0) return undefined;
  const own =
    ours.size > 0 ? `From the repository's root, run \`${commitCommand(situation.scene)}\`.` : 'Run `swarm next`.';
  return {
    rule: 'git.sweep',
    reason: `This would take in files that are not this workflow's: ${listed(swept)}.`,
    next: `${own} The person can add files of theirs with /agent-swarm:keep.`,
  };
}

function staleIndex(situation: WorkflowSituation, stagings: Staging[]): Hold | undefined {
  const restaged = new Set(taken(situation, stagings).map(({ path }) => path));
  const inCommit = new Set(included(situation, stagings));
  const stale = situation.scene.evidence
    .dirty()
    .flatMap(({ path, staged, unstaged }) =>
      staged && unstaged && inCommit.has(path) && !restaged.has(path) ? path : [],
    );
  if (stale.length === 0) return undefined;
  return {
    rule: 'git.stale-index',
    reason: `What is staged is not what passed the gates, in ${listed(stale)}.`,
    next: `From the repository's root, run \`${commitCommand(situation.scene)}\`.`,
  };
}

/** A file that both the person and an agent changed cannot be committed for one of them alone. */
function mixed(situation: WorkflowSituation, stagings: Staging[]): Verdict | undefined {
  const ledger = situation.scene.evidence.ledger();
  const [personal, kept] = [pathsOf(ledger, 'personal'), pathsOf(ledger, 'kept')];
  const paths = included(situation, stagings).filter((path) => personal.has(path) && !kept.has(path));
  if (paths.length === 0) return undefined;
  return askPerson(situation, {
    rule: 'git.mixed',
    reason: `This commit would include the person's own uncommitted edits in ${listed(paths)}.`,
    next: `They can agree with /agent-swarm:keep ${paths.slice(0, 20).map(shellWord).join(' ')}. \`swarm phase done\` finishes without a commit.`,
  });
}
