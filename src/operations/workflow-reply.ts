import { lines, printable } from '../base/text.ts';
import type { Workflow } from '../state/schema.ts';
import { updateWorkflow } from '../state/write-workflow.ts';
import { requireWorkflow } from '../workflow/find-workflow.ts';
import { announceStep } from '../workflow/next-step.ts';
import { changeScene, lookAgain, type OpenScene, sceneOf } from '../workflow/scene.ts';
import type { Caller, Reply } from './operation.ts';

/** What a change has to say, and any fields that it adds to the JSON reply. */
export type Outcome = string | { message: string; data: object };

function reply(workflow: Workflow, outcome: Outcome, next: string): Reply {
  const { message, data } = typeof outcome === 'string' ? { message: outcome, data: {} } : outcome;
  return { data: { phase: workflow.phase, message, ...data, next }, text: printable(lines(message, next)) };
}

/** Makes one change to the caller's workflow, and ends the reply with the next step. */
export function changeAndReply(caller: Caller, change: (scene: OpenScene) => Outcome): Promise<Reply> {
  return changeScene(requireWorkflow(caller), (scene) => {
    const outcome = change(scene);
    return reply(scene.workflow, outcome, announceStep(lookAgain(scene)));
  });
}

/** Ends the reply with the next step, after changes that are already saved. */
export function replyAfter(target: Workflow, outcome: Outcome): Promise<Reply> {
  return updateWorkflow(target, (workflow) => reply(workflow, outcome, announceStep(sceneOf(workflow))));
}
