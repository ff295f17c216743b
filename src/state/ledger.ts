import { appendJsonLine, readJsonLines } from '../base/json-lines.ts';
import { foldersAbove } from '../git/work-tree.ts';
import { workflowDir } from './paths.ts';

/** What is known of who changed the project's files. Paths are relative to its root. */
export type LedgerEntry =
  /** The hook saw `by`, a delegation or `main`, write these paths. A folder stands for all under it. */
  | { kind: 'wrote'; by: string; paths: string[] }
  /** `by` ran a command of unknown effect. */
  | { kind: 'unknown'; by: string }
  /**
   * `personal`: the person's own uncommitted work. `generated`: made by a gate run. `rewritten`: the workflow's own, and
   * changed during a gate run. `adopted`: made by a script inside a zone. `kept`: the person made it the workflow's.
   */
  | { kind: 'personal' | 'generated' | 'rewritten' | 'adopted' | 'kept'; paths: string[] };

export type Ledger = (LedgerEntry & { at: number })[];

export function addToLedger(workflowId: string, entry: LedgerEntry): void {
  if ('paths' in entry && entry.paths.length === 0) return;
  appendJsonLine(workflowDir(workflowId, 'ledger.jsonl'), { at: Date.now(), ...entry });
}

export function readLedger(workflowId: string): Ledger {
  return readJsonLines(workflowDir(workflowId, 'ledger.jsonl'));
}

export function pathsOf(ledger: Ledger, ...kinds: LedgerEntry['kind'][]): Set<string> {
  return new Set(ledger.flatMap((entry) => (kinds.includes(entry.kind) && 'paths' in entry ? entry.paths : [])));
}

/** A test for the paths that the hook saw written, by anyone or by the given actors. */
export function seenWritten(ledger: Ledger, actors?: string[]): (path: string) => boolean {
  const written = pathsOf(
    ledger.filter((entry) => entry.kind === 'wrote' && (!actors || actors.includes(entry.by))),
    'wrote',
  );
  return (path) => ['', ...foldersAbove(path), path].some((named) => written.has(named));
}
