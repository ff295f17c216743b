import { lines } from '../base/text.ts';
import type { Size } from '../config/phases.ts';
import type { Workflow } from '../state/schema.ts';
import { followSession } from './follow-session.ts';
import { holdOnMove, successors } from './holds.ts';
import { type Moved, requireActive, setSize, throwIfHeld, tryMove } from './move.ts';
import { forwardHold } from './next-step.ts';
import { claimBranch } from './own-branch.ts';
import { describeGates, runWorkflowGates, type Watcher } from './run-workflow-gates.ts';
import { changeScene, type OpenScene } from './scene.ts';

/** A gate that formats the workflow's files needs a second run on what it left. */
const MOST_GATE_RUNS = 2;

interface Mover extends Watcher {
  cwd: string;
}

/** Takes every mechanical step up to one that needs judgement. It refuses only where it could take none. */
export async function advance(
  target: Workflow,
  size: Size | undefined,
  mover: Mover,
): Promise<{ notes: string; failed: boolean }> {
  const notes: string[] = [];
  for (let gateRuns = 0; ; ) {
    const { moved, goesOn } = await changeScene(target, (found) => {
      requireActive(found.workflow);
      setSize(found.workflow, size);
      return step(followSession(found, mover.cwd), notes.length === 0);
    });
    if (moved.hold?.rule === 'gates.stale' && gateRuns++ < MOST_GATE_RUNS) {
      notes.push(describeGates(await runWorkflowGates(target, mover)));
      continue;
    }
    if (notes.length === 0) throwIfHeld(moved.hold);
    notes.push(moved.notes ?? '');
    if (!goesOn) return { notes: lines(...notes), failed: moved.hold?.rule === 'gates.failed' };
  }
}

function step(scene: OpenScene, first: boolean): { moved: Moved; goesOn: boolean } {
  const { workflow, evidence } = scene;
  const [to = 'done'] = successors(workflow);
  const hold = forwardHold(scene);
  if (first && workflow.phase === 'review' && hold?.rule === 'review.changes') {
    return { moved: tryMove(scene, 'debug', holdOnMove(scene, 'debug')), goesOn: false };
  }
  if (hold?.rule === 'git.branch') return { moved: { notes: lines(claimBranch(scene)) }, goesOn: false };
  if (hold) return { moved: tryMove(scene, to, hold), goesOn: false };
  // With nothing changed it halts once in review, so that one command too many cannot end the workflow.
  const goesOn = to === 'review' ? !evidence.isUntouched() : to === 'git';
  return { moved: tryMove(scene, to, undefined), goesOn };
}
