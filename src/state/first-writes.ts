import { appendJsonLine, readJsonLines } from '../base/json-lines.ts';
import { workflowDir } from './paths.ts';

/** Notes paths as written by an actor, and gives those that are new. Unlike the ledger, it does not grow with each edit. */
export function noteFirstWrites(workflowId: string, by: string, paths: string[]): string[] {
  if (paths.length === 0) return [];
  const file = workflowDir(workflowId, 'written', `${by}.jsonl`);
  const known = new Set(readJsonLines<{ paths: string[] }>(file).flatMap((entry) => entry.paths));
  const fresh = paths.filter((path) => !known.has(path));
  if (fresh.length > 0) appendJsonLine(file, { paths: fresh });
  return fresh;
}
