import * as z from 'zod/mini';
import { refuse } from '../base/refusal.ts';
import { lines, oneLine } from '../base/text.ts';
import { inventoryLines } from '../inventory/hints.ts';
import { autopilotGrant } from '../workflow/autopilot.ts';
import { leaveErrand } from '../workflow/errand.ts';
import { findWorkflow } from '../workflow/find-workflow.ts';
import { setSize } from '../workflow/move.ts';
import { startWorkflow } from '../workflow/start-workflow.ts';
import { flag, size, storedText } from './fields.ts';
import { defineOperation } from './operation.ts';
import { changeAndReply, replyAfter } from './workflow-reply.ts';

export default defineOperation({
  summary: 'Begin a workflow at intake',
  input: z.strictObject({
    task: storedText('what is to be done', 32_000),
    size,
    autopilot: flag('skip checkpoints and keep going; only the person can ask for this'),
  }),
  positionals: ['task'],
  access: ({ autopilot }) => (autopilot ? 'person' : 'steer'),
  bookkeeping: () => true,
  async run(opening, caller) {
    await leaveErrand(caller);
    const running = caller.sessionId ? findWorkflow(caller) : undefined;
    if (running && (running.history.length > 1 || running.status === 'paused')) {
      refuse(
        'workflow.running',
        `This session already has a workflow, "${oneLine(running.task, 60)}", in ${running.phase}.`,
        'Carry it on from `swarm status`. To drop it, the person types /agent-swarm:stop.',
      );
    }
    if (running) {
      return changeAndReply(caller, (scene) => {
        const { workflow } = scene;
        setSize(workflow, opening.size);
        Object.assign(workflow, { task: opening.task, autopilot: workflow.autopilot || opening.autopilot === true });
        return lines('The task is restated. Phase: intake.', opening.autopilot && autopilotGrant(scene));
      });
    }
    const { workflow, facts } = await startWorkflow(opening, caller);
    const adrift = !caller.sessionId && 'No session drives it yet: type /agent-swarm:resume in Claude Code.';
    const message = lines('Workflow started. Phase: intake.', adrift, facts, inventoryLines(workflow.project));
    return replyAfter(workflow, { message, data: { id: workflow.id, session: workflow.session_id } });
  },
});
