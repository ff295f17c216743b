import * as z from 'zod/mini';
import { lines, printable } from '../base/text.ts';
import { stepsLine } from '../delegation/steps.ts';
import { capsule } from '../workflow/capsule.ts';
import { latestWorkflow } from '../workflow/find-workflow.ts';
import { nextStep } from '../workflow/next-step.ts';
import { viewOf } from '../workflow/scene.ts';
import { statusOf } from '../workflow/status.ts';
import { defineOperation } from './operation.ts';

export default defineOperation({
  summary: 'Show the phase, what holds it, the agents and the next step',
  input: z.strictObject({}),
  access: () => 'read',
  bookkeeping: () => true,
  run(_, caller): { data: object; text: string } {
    const workflow = latestWorkflow(caller);
    if (!workflow || workflow.status === 'stopped' || (workflow.errand && workflow.status === 'done')) {
      return {
        data: { phase: null },
        text: 'No workflow is under way.\nNext: /agent-swarm:orchestrate <task> begins one.',
      };
    }
    const { hold, text: next } = nextStep(viewOf(workflow));
    const blocked = hold ? { rule: hold.rule, reason: hold.reason } : null;
    return {
      data: { ...statusOf(workflow), blocked, next },
      text: printable(lines(capsule(workflow), stepsLine(workflow), hold?.reason, `Next: ${next}`)),
    };
  },
});
