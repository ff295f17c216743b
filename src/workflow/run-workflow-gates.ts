import { lines, oneLine, quoted } from '../base/text.ts';
import { writersObjection } from '../delegation/acceptance.ts';
import type { Audit } from '../evidence/audit.ts';
import { absorb, setOthersAside } from '../evidence/baseline.ts';
import { type GateResult, runGates } from '../evidence/gates/run-gates.ts';
import { modifiedAt } from '../evidence/hand-edits.ts';
import type { Evidence } from '../evidence/inspect.ts';
import { requiredGates } from '../evidence/sign-off.ts';
import type { Change } from '../evidence/snapshots/snapshots.ts';
import { addToLedger, seenWritten } from '../state/ledger.ts';
import { workflowDir } from '../state/paths.ts';
import type { Workflow } from '../state/schema.ts';
import { throwIfHeld } from './move.ts';
import { changeScene, type OpenScene } from './scene.ts';

/** How things stood when a run began. */
interface Start {
  tree: string;
  audit: Audit;
  at: number;
}

interface Watcher {
  signal: AbortSignal;
  progress(line: string): void;
}

/** Runs the gates, outside the lock, and binds their result to the tree that they ran on. */
export async function runWorkflowGates(target: Workflow, { signal, progress }: Watcher): Promise<GateResult[]> {
  const start = await changeScene(target, ({ workflow, config, evidence }) => {
    throwIfHeld(writersObjection(workflow));
    setOthersAside(workflow, evidence);
    return {
      workflow,
      tree: evidence.tree(),
      audit: evidence.audit(),
      at: Date.now(),
      timeoutMs: config.gate_timeout_ms,
    };
  });
  const { project: root, id } = start.workflow;
  const logDir = workflowDir(id, 'gates', String(start.at));
  const gates = requiredGates(start.workflow);
  const results = await runGates({ gates, root, logDir, timeoutMs: start.timeoutMs, signal, progress });
  await changeScene(target, (scene) => {
    scene.workflow.gate_run = { tree: vouchedTree(scene, start), results };
    for (const { name, passed, ms } of results) scene.log({ event: 'gate', name, passed, ms });
  });
  return results;
}

/**
 * The tree that a run vouches for. Where one of the workflow's own files changed meanwhile, be it by a formatter or by
 * hand, the new content did not pass, so the run counts for the old. If the very next run changes the same files
 * again, as one that stamps them does, it is taken at its word.
 */
function vouchedTree({ workflow, evidence }: OpenScene, start: Start): string {
  const tree = evidence.tree();
  const ours = new Set(start.audit.changes.map(({ path }) => path));
  const isOurs = (path: string): boolean => ours.has(path) || evidence.attribution().isWritten(path);
  const touched = evidence.snapshots.diff(start.tree, tree);
  noteOutput(
    workflow,
    evidence,
    start,
    touched.filter(({ path }) => !isOurs(path)),
  );
  const rewritten = touched.map(({ path }) => path).filter(isOurs);
  if (rewritten.length === 0) return tree;
  const earlier = evidence.ledger().findLast((entry) => entry.kind === 'rewritten');
  addToLedger(workflow.id, { kind: 'rewritten', paths: rewritten, tree });
  const again = earlier?.tree === start.tree && rewritten.every((path) => earlier.paths.includes(path));
  const hookSaw = seenWritten(evidence.ledger().filter(({ at }) => at >= start.at));
  return again && !rewritten.some(hookSaw) ? tree : start.tree;
}

/** Records what a run made beside the workflow's files. A stray edit stays one, even if a formatter has been over it. */
function noteOutput(workflow: Workflow, evidence: Evidence, start: Start, output: Change[]): void {
  const strays = new Set(start.audit.strays);
  // An agent that ran the tests by hand may have made the very file that the gates have now written again.
  const remade = [...strays].filter((path) => modifiedAt(workflow.project, path) >= start.at);
  const paths = [...new Set([...output.map(({ path }) => path), ...remade])];
  if (paths.length === 0) return;
  const sinceBaseline = evidence.snapshots.diff(workflow.baseline.tree, evidence.tree());
  const created = new Set(sinceBaseline.flatMap(({ path, status }) => (status === 'added' ? path : [])));
  const regenerated = paths.filter((path) => !created.has(path) && !strays.has(path));
  addToLedger(workflow.id, { kind: 'generated', paths: paths.filter((path) => created.has(path)) });
  addToLedger(workflow.id, { kind: 'regenerated', paths: regenerated });
  absorb(workflow, evidence, regenerated);
}

export function describeGates(results: GateResult[]): string {
  if (results.length === 0) return 'There is no gate to run.';
  return lines(
    ...results.map(({ name, passed, ms, exit_code, excerpt, log }) => {
      const title = `Gate ${oneLine(name)}`;
      const seconds = `${(ms / 1000).toFixed(1)} s`;
      if (passed) return `${title} passed (${seconds}).`;
      return lines(
        `${title} failed (exit ${exit_code ?? 'none'}, ${seconds}). Full log: ${log}`,
        excerpt && quoted(excerpt),
      );
    }),
  );
}
