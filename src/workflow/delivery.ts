import type { Objection } from '../base/refusal.ts';
import { listed, shellWord } from '../base/text.ts';
import { currentBranch, findCheckout, isPushed, pushRemote } from '../git/repository.ts';
import { ASK_THE_PERSON } from './approvals.ts';
import { commitStep, nestedWork } from './commit-command.ts';
import { lacksBranch, ownBranchName } from './own-branch.ts';
import type { Scene } from './scene.ts';

const FINISH = 'Then `swarm next` finishes.';

/** The commit and the push that the git phase usually ends with. `swarm phase done` may leave them out. */
export function deliveryObjection(scene: Scene): Objection | undefined {
  const { workflow, evidence } = scene;
  const { project } = workflow;
  if (!findCheckout(project) || evidence.isUntouched()) return undefined;
  const uncommitted = evidence.uncommitted().length > 0;
  const push = pushCommand(project);
  if (!uncommitted && (!push || isPushed(project, 'HEAD'))) return undefined;
  if (lacksBranch(scene)) {
    return {
      rule: 'git.branch',
      reason: "Autopilot delivers on the workflow's own branch, and the checkout is not on one.",
      next: 'Run `swarm next`, which makes it.',
    };
  }
  if (!currentBranch(project)) {
    return {
      rule: 'git.detached',
      reason: 'HEAD is detached, so no branch would hold the work.',
      next: `${branchStep(scene)} If the person wants no branch, run \`swarm phase done\`.`,
    };
  }
  if (!uncommitted) {
    return {
      rule: 'git.unpushed',
      reason: 'The commit is not pushed.',
      next: `Run \`${push}\`. ${FINISH} If the person wants no push, run \`swarm phase done\`.`,
    };
  }
  const nested = nestedWork(scene);
  return {
    rule: 'git.uncommitted',
    reason: `The change has passed its checks and is not committed${nested[0] ? `; part of it is in the nested repository ${listed(nested)}` : ''}.`,
    next: `${commitStep(scene)}${nested[0] ? ', then `swarm status`.' : afterCommit(scene, push)} If the person wants no commit, run \`swarm phase done\`.`,
  };
}

function afterCommit({ workflow, config }: Scene, push: string | undefined): string {
  if (!push) return `. ${FINISH}`;
  if (config.checkpoints.git && !workflow.autopilot)
    return `. The push then needs the person's approval. ${ASK_THE_PERSON}`;
  return `, then in a call of its own \`${push}\`. ${FINISH}`;
}

/** How the present commit is pushed, as a sentence. */
export function pushStep(scene: Scene): string {
  const { project } = scene.workflow;
  const command = pushCommand(project);
  if (!command) return 'This repository has no remote; `swarm next` finishes.';
  return currentBranch(project) ? `Run \`${command}\`.` : branchStep(scene);
}

function branchStep(scene: Scene): string {
  return `Run \`git switch -c ${shellWord(ownBranchName(scene))}\`, then \`swarm status\`.`;
}

function pushCommand(project: string): string | undefined {
  const remote = pushRemote(project);
  return remote && `git push -u ${shellWord(remote)} ${shellWord(currentBranch(project) ?? 'HEAD')}`;
}
