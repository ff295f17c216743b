import { lines, oneLine, quoted } from '../base/text.ts';
import { writersObjection } from '../delegation/acceptance.ts';
import { type GateResult, runGates } from '../evidence/gates/run-gates.ts';
import { requiredGates } from '../evidence/sign-off.ts';
import { addToLedger, seenWritten } from '../state/ledger.ts';
import { workflowDir } from '../state/paths.ts';
import type { Workflow } from '../state/schema.ts';
import { throwIfHeld } from './move.ts';
import { changeScene, type OpenScene } from './scene.ts';

interface Watcher {
  signal: AbortSignal;
  progress(line: string): void;
}

/** Runs the gates, outside the lock, and binds their result to the tree that they ran on. */
export async function runWorkflowGates(target: Workflow, { signal, progress }: Watcher): Promise<GateResult[]> {
  const start = await changeScene(target, ({ workflow, config, evidence }) => {
    throwIfHeld(writersObjection(workflow));
    const ours = new Set(evidence.audit().changes.map(({ path }) => path));
    return { workflow, tree: evidence.tree(), ours, at: Date.now(), timeoutMs: config.gate_timeout_ms };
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
 * The tree that a run vouches for. What it made beside the workflow's files is noted as generated, and never voids a
 * pass. Where one of the workflow's own files changed meanwhile, be it by a formatter or by hand, the new content
 * did not pass, so the run counts for the old. A second run that changes the same files again is taken at its word.
 */
function vouchedTree(
  { workflow, evidence }: OpenScene,
  start: { tree: string; ours: Set<string>; at: number },
): string {
  const touched = evidence.snapshots.diff(start.tree, evidence.tree()).map(({ path }) => path);
  const written = seenWritten(evidence.ledger());
  const isOurs = (path: string): boolean => start.ours.has(path) || written(path);
  addToLedger(workflow.id, { kind: 'generated', paths: touched.filter((path) => !isOurs(path)) });
  const rewritten = touched.filter(isOurs);
  if (rewritten.length === 0) return evidence.tree();
  const earlier = evidence.ledger().findLast(({ kind }) => kind === 'rewritten');
  addToLedger(workflow.id, { kind: 'rewritten', paths: rewritten });
  const again = earlier && 'paths' in earlier && rewritten.every((path) => earlier.paths.includes(path));
  const hookSaw = seenWritten(evidence.ledger().filter(({ at }) => at >= start.at));
  return again && !rewritten.some(hookSaw) ? evidence.tree() : start.tree;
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
