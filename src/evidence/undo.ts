import { refuse } from '../base/refusal.ts';
import { readLedger, seenWritten } from '../state/ledger.ts';
import { family } from '../state/queries.ts';
import type { Delegation, Workflow } from '../state/schema.ts';
import { delegationChanges } from './delegation-changes.ts';
import type { Evidence } from './inspect.ts';

export interface Undone {
  /** What undoes this in turn. Absent where no file was touched. */
  id: string | undefined;
  restored: string[];
  left: { path: string; why: string }[];
}

/** One stretch of history to take back: its paths go from how `after` has them to how `before` does. */
interface Stretch {
  before: string;
  after: string;
  paths: string[];
}

/** Takes back what the hook saw these delegations write, newest first. */
export function undoDelegations(workflow: Workflow, evidence: Evidence, delegations: Delegation[]): Undone {
  const left = new Map<string, string>();
  const inMainTree = delegations.filter(({ worktree }) => !worktree);
  const stretches = inMainTree
    .sort((a, b) => (b.ended_at ?? 0) - (a.ended_at ?? 0))
    .flatMap((delegation): Stretch[] => {
      const { before, after } = delegation;
      const shared = writtenAlongside(workflow, delegation, delegations);
      const paths = delegationChanges(workflow, delegation).flatMap(({ path, attributed }) => {
        if (attributed && !shared(path)) return path;
        left.set(path, attributed ? 'another agent wrote it too' : 'no hook saw an agent write it');
        return [];
      });
      return before && after ? [{ before, after, paths }] : [];
    });
  const ids = delegations.map(({ id }) => id);
  const undone = takeBack(workflow, evidence, stretches, left, ids);
  for (const delegation of delegations) delegation.outcome = 'undone';
  return undone;
}

/** Takes back an earlier undo. The delegations that it undid await acceptance again. */
export function undoUndo(workflow: Workflow, evidence: Evidence, id: string): Undone {
  const earlier = workflow.undos.find((undo) => undo.id === id);
  if (!earlier) refuse('undo.unknown', `There is no undo ${id}.`, 'Run `swarm log` to see what was undone.');
  const paths = evidence.snapshots.diff(earlier.before, earlier.after).map(({ path }) => path);
  for (const delegation of workflow.delegations.filter((other) => earlier.delegations.includes(other.id))) {
    delegation.outcome = delegation.outcome === 'undone' ? undefined : 'undone';
  }
  return takeBack(workflow, evidence, [{ ...earlier, paths }], new Map(), earlier.delegations);
}

/** Puts paths back as the baseline has them, whoever changed them. Only the person may ask for this. */
export function restoreToBaseline(workflow: Workflow, evidence: Evidence, paths: string[]): Undone {
  const stretch = { before: workflow.baseline.tree, after: evidence.tree(), paths };
  return takeBack(workflow, evidence, [stretch], new Map(), []);
}

/** A file that changed after its stretch holds someone else's work, so it stays. */
function takeBack(
  workflow: Workflow,
  { snapshots, tree }: Evidence,
  stretches: Stretch[],
  left: Map<string, string>,
  delegations: string[],
): Undone {
  const differing = (from: string, to: string): Set<string> =>
    new Set(snapshots.diff(from, to).map(({ path }) => path));
  let target = tree();
  for (const { before, after, paths } of stretches.filter((stretch) => stretch.paths.length > 0)) {
    const since = differing(after, target);
    const notYetBack = differing(before, target);
    for (const path of paths) if (since.has(path) && notYetBack.has(path)) left.set(path, 'it has changed since');
    const safe = paths.filter((path) => !since.has(path));
    target = snapshots.overlay(target, before, safe);
  }
  const restored = [...differing(tree(), target)];
  const id = restored.length > 0 ? `u${workflow.undos.length + 1}` : undefined;
  if (id) {
    snapshots.restore(target, restored);
    workflow.undos.push({ id, before: tree(), after: target, delegations });
  }
  return { id, restored, left: [...left].map(([path, why]) => ({ path, why })) };
}

/** A test for paths, such as a lockfile, that an agent whose work stays wrote while this one ran. */
function writtenAlongside(workflow: Workflow, delegation: Delegation, undone: Delegation[]): (path: string) => boolean {
  const going = undone.flatMap((other) => family(workflow, other));
  const staying = workflow.delegations.filter((other) => !going.includes(other) && !other.worktree).map(({ id }) => id);
  const { started_at, ended_at = Date.now() } = delegation;
  const meanwhile = readLedger(workflow.id).filter(({ at }) => at >= started_at && at <= ended_at);
  return seenWritten(meanwhile, [...staying, 'main']);
}
