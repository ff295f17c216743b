import * as z from 'zod/mini';
import { lines, listed } from '../base/text.ts';
import { requireFinishedWriter, withEarlierAttempts, writersObjection } from '../delegation/acceptance.ts';
import { reconcile } from '../delegation/lifecycle.ts';
import { describeUndone, UNSEEN, type Undone, undoDelegations, undoUndo } from '../evidence/undo.ts';
import { seenWritten } from '../state/ledger.ts';
import { isUnfinished } from '../state/queries.ts';
import { updateWorkflow } from '../state/write-workflow.ts';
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
      const canRestore = undone.left.length > 0 && isUnfinished(workflow);
      const message = lines(
        describeUndone(undone),
        canRestore && 'The person can put those back with /agent-swarm:restore <paths>.',
        committed && 'Commits stay as they are.',
      );
      return { message, data: undone };
    });
    return replyAfter(target, outcome);
  },
});

function undo(scene: Scene, id: string | undefined): Undone {
  const { workflow, evidence } = scene;
  if (id?.startsWith('u')) return undoUndo(workflow, evidence, id);
  if (id)
    return undoDelegations(workflow, evidence, withEarlierAttempts(workflow, requireFinishedWriter(workflow, id)));
  throwIfHeld(writersObjection(workflow));
  const writers = workflow.delegations.filter(
    ({ zone, parent, outcome }) => zone.length > 0 && !parent && outcome !== 'undone',
  );
  const undone = undoDelegations(workflow, evidence, writers);
  const { changes, strays } = lookAgain(scene).evidence.audit();
  const named = new Set(undone.left.map(({ path }) => path));
  const byMain = seenWritten(evidence.ledger(), ['main']);
  const rest = [...changes.map(({ path }) => path), ...strays]
    .filter((path) => !named.has(path))
    .map((path) => ({ path, why: byMain(path) ? 'the main thread wrote it' : UNSEEN }));
  return { ...undone, left: [...undone.left, ...rest] };
}
