import { type Objection, Refusal, refuse } from '../base/refusal.ts';
import { lines, listed } from '../base/text.ts';
import { comesBefore, type Phase, SIZES, type Size } from '../config/phases.ts';
import { acceptanceObjection, writersObjection } from '../delegation/acceptance.ts';
import { isSized } from '../state/queries.ts';
import type { Workflow } from '../state/schema.ts';
import type { Hold } from './approvals.ts';
import { enterPhase } from './enter-phase.ts';
import { noWorkflow } from './find-workflow.ts';
import type { OpenScene } from './scene.ts';

export type Moved = { hold: Hold; notes?: undefined } | { hold?: undefined; notes: string };

export function requireActive(workflow: Workflow): void {
  if (workflow.errand) noWorkflow();
  requireUnpaused(workflow);
}

export function requireUnpaused({ status }: Workflow): void {
  if (status !== 'paused') return;
  refuse('workflow.paused', 'The workflow is paused.', 'The person resumes it with /agent-swarm:resume.');
}

/** Moves unless something holds it. A hold is returned, not thrown, so that its question is saved. */
export function tryMove(scene: OpenScene, to: Phase, hold: Hold | undefined): Moved {
  if (!hold) return { notes: enterPhase(scene, to) };
  if (hold.question) scene.workflow.pending = hold.question;
  return { hold };
}

export function throwIfHeld(hold: Objection | undefined): void {
  if (hold) throw new Refusal(hold);
}

/** Finishes from any phase, provided that nothing has changed. */
export function finishUnchanged(scene: OpenScene): Moved {
  throwIfHeld(writersObjection(scene.workflow));
  if (!scene.evidence.isUntouched()) {
    const { changes, strays } = scene.evidence.audit();
    refuse(
      'phase.changed',
      `The workflow has made a change: ${listed([...changes.map(({ path }) => path), ...strays]) || 'HEAD has moved'}.`,
      'Go on with `swarm next`, or take it back with `swarm undo`.',
    );
  }
  throwIfHeld(acceptanceObjection(scene.workflow));
  return { notes: lines(enterPhase(scene, 'done'), 'Nothing was changed.') };
}

/** Once set, a size can only grow, so that no one shrinks a task to get round design. */
export function setSize(workflow: Workflow, size: Size | undefined): void {
  if (!size || size === workflow.size) return;
  const growing = SIZES.indexOf(size) > SIZES.indexOf(workflow.size) && comesBefore(workflow.phase, 'implement');
  if (isSized(workflow) && !growing) {
    refuse('size.fixed', `The task was sized ${workflow.size} at intake.`, 'Run the command without --size.');
  }
  workflow.size = size;
}
