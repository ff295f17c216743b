import { refuse } from '../base/refusal.ts';
import type { Question } from '../state/schema.ts';
import { recordApproval } from './approvals.ts';
import { holdOnMove, successors } from './holds.ts';
import { forwardHold } from './next-step.ts';
import type { OpenScene, Scene } from './scene.ts';

/** What waits for the person now. A checkpoint is worked out afresh, since its content may have changed. */
export function openQuestion(scene: Scene): Question | undefined {
  const { pending, phase } = scene.workflow;
  if (pending && pending.topic !== phase) return pending;
  const [to] = successors(scene.workflow);
  // An exit that was asked for with work uncommitted is not on the usual way forward.
  return (pending && to ? holdOnMove(scene, to) : forwardHold(scene))?.question;
}

/** Approves what the person was shown. If that has changed since, the new content becomes pending instead. */
export function approveShown(scene: OpenScene, by: string): { question: Question; approved: boolean } {
  const { workflow, log } = scene;
  const question = openQuestion(scene);
  if (!question) {
    const hold = forwardHold(scene);
    refuse(
      'approve.nothing',
      `Nothing waits for approval in ${workflow.phase}. ${hold?.reason ?? ''}`.trim(),
      'Run `swarm status` to see what comes next.',
    );
  }
  const approved = !workflow.pending || workflow.pending.subject === question.subject;
  if (approved) recordApproval(workflow, question, by, log);
  else workflow.pending = question;
  return { question, approved };
}
