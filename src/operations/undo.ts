import * as z from 'zod/mini';
import { lines, listed } from '../base/text.ts';
import { requireFinishedWriter, writersObjection } from '../delegation/acceptance.ts';
import { reconcile } from '../delegation/lifecycle.ts';
import { type Undone, undoDelegations, undoUndo } from '../evidence/undo.ts';
import { updateWorkflow } from '../state/write-workflow.ts';
import { describeUndone } from '../workflow/enter-phase.ts';
import { latestWorkflow, noWorkflow } from '../workflow/find-workflow.ts';
import { throwIfHeld } from '../workflow/move.ts';
import { lookAgain, type Scene, sceneOf } from '../workflow/scene.ts';
import { defineOperation, described } from './operation.ts';
import { replyAfter } from './workflow-reply.ts';

export default defineOperation({
  summary: "Take back what one delegation wrote, or what all did; nobody else's edits are touched",
  input: z.strictObject({
    id: described(z.optional(z.string()), 'a delegation such as d3, or an earlier undo such as u1'),
  }),
  positionals: ['id'],
  access: () => 'steer',
  async run({ id }, caller) {
    const target = latestWorkflow(caller) ?? noWorkflow();
    const outcome = await updateWorkflow(target, (workflow, log) => {
      reconcile(workflow, log);
      const scene = sceneOf(workflow);
      const undone = undo(scene, id);
      log({
        event: 'decision',
        what: 'undo',
        detail: `${undone.id ?? 'nothing'} of ${id ?? 'the workflow'}: ${listed(undone.restored)}`,
      });
      const committed = undone.id && scene.evidence.head() !== workflow.start_head;
      return { message: lines(describeUndone(undone), committed && 'Commits stay as they are.'), data: undone };
    });
    return replyAfter(target, outcome);
  },
});

function undo(scene: Scene, id: string | undefined): Undone {
  const { workflow, evidence } = scene;
  if (id?.startsWith('u')) return undoUndo(workflow, evidence, id);
  if (id) return undoDelegations(workflow, evidence, [requireFinishedWriter(workflow, id)]);
  throwIfHeld(writersObjection(workflow));
  const writers = workflow.delegations.filter(
    ({ zone, parent, outcome }) => zone.length > 0 && !parent && outcome !== 'undone',
  );
  const undone = undoDelegations(workflow, evidence, writers);
  const { changes, strays } = lookAgain(scene).evidence.audit();
  const rest = [...changes.map(({ path }) => path), ...strays].filter(
    (path) => !undone.left.some((left) => left.path === path),
  );
  return { ...undone, left: [...undone.left, ...rest.map((path) => ({ path, why: 'no hook saw an agent write it' }))] };
}
