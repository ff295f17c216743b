import { lines, listed } from '../base/text.ts';
import { comesBefore, isWritingPhase, type Phase } from '../config/phases.ts';
import { settleAudit } from '../evidence/baseline.ts';
import { describeUndone, undoDelegations } from '../evidence/undo.ts';
import { addToLedger } from '../state/ledger.ts';
import type { Workflow } from '../state/schema.ts';
import { isGoingBack } from './holds.ts';
import { claimBranch } from './own-branch.ts';
import { lookAgain, type OpenScene } from './scene.ts';

/** Makes a move that nothing holds, and says what came with it. */
export function enterPhase(scene: OpenScene, to: Phase): string {
  const { workflow, evidence, log } = scene;
  const from = workflow.phase;
  const sentBack = from === 'review' && isWritingPhase(to);
  const settles = !sentBack && !isGoingBack(workflow, to);
  const notes = [workflow.bug_hunt ? endBugHunt(scene, workflow.bug_hunt) : ''];
  if (settles) {
    const { personal, strays } = evidence.audit();
    if (personal.length > 0) notes.push(`The person's own edits, left out of this work: ${listed(personal)}.`);
    if (strays.length > 0) notes.push(`Changed by a script outside its zone: ${listed(strays)}.`);
    workflow.guarded = to === 'done' && evidence.isUntouched();
    settleAudit(workflow, evidence);
  }
  if (beginsRound(workflow, to)) workflow.rounds += 1;
  if (workflow.plan) workflow.plan.frozen = !comesBefore(to, 'implement');
  workflow.bug_hunt = from === 'explore' && to === 'debug' ? Date.now() : undefined;
  workflow.phase = to;
  workflow.pending = undefined;
  workflow.epoch += 1;
  workflow.history.push({ phase: to, at: Date.now() });
  if (to === 'git') notes.push(claimBranch(lookAgain(scene)) ?? '');
  if (to === 'done') {
    Object.assign(workflow, { status: 'done', ended_at: Date.now() });
    addToLedger(workflow.id, { kind: 'finished', tree: evidence.tree() });
  }
  log({ event: 'phase', from, to });
  return lines(`Phase: ${to}.`, ...notes);
}

/** Whichever way the work goes back from a review, it comes to the reviewer again. */
function beginsRound({ phase, reviews }: Workflow, to: Phase): boolean {
  const reviewed = phase === 'review' || (phase === 'git' && reviews.at(-1)?.approved === false);
  return reviewed && (to === 'debug' || comesBefore(to, 'review'));
}

function endBugHunt({ workflow, evidence }: OpenScene, since: number): string {
  const probes = workflow.delegations.filter(({ started_at, zone }) => started_at >= since && zone.length > 0);
  return describeUndone(undoDelegations(workflow, evidence, probes));
}
