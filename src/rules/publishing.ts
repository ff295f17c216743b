import { listed } from '../base/text.ts';
import type { GitEffect } from '../effects/effect.ts';
import { signOffObjection } from '../evidence/sign-off.ts';
import type { Hold } from '../workflow/approvals.ts';
import { checkpointHold } from '../workflow/checkpoints.ts';
import { commitStep } from '../workflow/commit-command.ts';
import { pushStep } from '../workflow/delivery.ts';
import { auditObjection, unfinishedMerge } from '../workflow/holds.ts';
import { isDefaultBranch } from '../workflow/own-branch.ts';
import { afterChanges, outsideGitPhase } from './git-timing.ts';
import { type Push, pushTargets } from './push-targets.ts';
import { askPerson, deny, firstOf, gitEffects, type Verdict, type WorkflowSituation } from './situation.ts';
import { repositoryOf } from './staged-files.ts';

/** What leaves the machine is the tree that passed, once the person has approved those commits. */
export function publishing(situation: WorkflowSituation): Verdict | undefined {
  const { scene, around, actor } = situation;
  const published = gitEffects(situation).filter(
    ({ action, dir }) => (action === 'push' || action === 'publish') && around.locate(dir),
  );
  const hold = firstOf(
    published,
    (effect) =>
      outsideGitPhase(situation, effect, 'Pushes and pull requests') ??
      afterChanges(situation, effect) ??
      unfinishedMerge(scene.workflow) ??
      auditObjection(scene) ??
      signOffObjection(scene.workflow, scene.evidence) ??
      uncommitted(situation) ??
      (effect.action === 'push' ? otherCommit(situation, effect) : undefined) ??
      ontoDefault(situation, effect) ??
      checkpointHold(scene),
  );
  if (hold && actor.agentId)
    return deny({ ...hold, next: 'Stop here and report this; the orchestrator will see to it.' });
  return (
    deny(hold) ?? firstOf(published, (effect) => (effect.action === 'push' ? elsewhere(situation, effect) : undefined))
  );
}

function uncommitted({ scene }: WorkflowSituation): Hold | undefined {
  const paths = scene.evidence.uncommitted();
  if (paths.length === 0) return undefined;
  return {
    rule: 'push.uncommitted',
    reason: `HEAD is not the tree that passed: it differs in ${listed(paths)}.`,
    next: `${commitStep(scene)}, then push.`,
  };
}

function otherCommit(situation: WorkflowSituation, push: Push): Hold | undefined {
  const { around } = situation;
  const head = around.repository.headCommit(push.dir);
  const other = pushTargets(push, around)?.find(({ source }) => around.resolveRevision(push.dir, source) !== head);
  return (
    other && {
      rule: 'push.other',
      reason: `${listed([other.source])} is not the commit that passed; HEAD is.`,
      next: pushStep(situation.scene),
    }
  );
}

function ontoDefault({ scene: { workflow, config }, around }: WorkflowSituation, effect: GitEffect): Hold | undefined {
  if (!workflow.autopilot || config.git.autopilot_default_branch) return undefined;
  const reaches =
    effect.action === 'push'
      ? (pushTargets(effect, around)?.some(({ branch }) => isDefaultBranch(workflow, branch)) ?? false)
      : effect.action === 'publish' && effect.verb !== 'request';
  if (!reaches) return undefined;
  return {
    rule: 'push.default-branch',
    reason: 'Autopilot does not push to the default branch, merge into it or release from it.',
    next: "Push the workflow's own branch, or leave the rest to the person with `swarm phase done`.",
  };
}

/** Whether a push sends the current branch to its namesake on the usual remote, as the checkpoint shows it. */
export function isUsualPush(situation: WorkflowSituation, push: Push): boolean {
  if (repositoryOf(situation, push)) return false;
  const { around } = situation;
  const { currentBranch, pushRemote } = around.repository;
  const current = currentBranch(push.dir);
  const sameBranch = pushTargets(push, around)?.every(({ branch }) => branch === current) ?? false;
  return sameBranch && (push.remote === undefined || push.remote === pushRemote(push.dir));
}

function elsewhere(situation: WorkflowSituation, push: Push): Verdict | undefined {
  if (isUsualPush(situation, push)) return undefined;
  return askPerson(situation, {
    rule: 'push.target',
    reason: 'This push goes beyond the branch and the remote that the git checkpoint covers.',
    next: pushStep(situation.scene),
  });
}
