import { refuse } from '../base/refusal.ts';
import { listed } from '../base/text.ts';
import type { Config } from '../config/schema.ts';
import { isOpenTo, wideningStep } from '../evidence/audit.ts';
import { setOthersAside } from '../evidence/baseline.ts';
import { delegationChanges } from '../evidence/delegation-changes.ts';
import type { Evidence } from '../evidence/inspect.ts';
import { addToLedger } from '../state/ledger.ts';
import { nameOf } from '../state/queries.ts';
import type { Delegation, Workflow } from '../state/schema.ts';

/** Merges a worktree's work into the project. From then on the delegation's snapshots are the project's. */
export function mergeWorktree(workflow: Workflow, config: Config, evidence: Evidence, delegation: Delegation): void {
  const { id, worktree, before, after } = delegation;
  if (!worktree || !before || !after) return;
  const reject = `\`swarm reject ${id} --reason "<why>"\``;
  const paths = delegationChanges(workflow, delegation).map(({ path }) => path);
  const outside = paths.filter((path) => !isOpenTo(config, delegation, path));
  if (outside.length > 0) {
    refuse(
      'audit.stray',
      `${nameOf(delegation)} changed files outside its zone in its worktree: ${listed(outside)}.`,
      `${wideningStep(config, delegation, outside) ?? 'Its zone cannot take them in, so'} run ${reject}.`,
    );
  }
  const unmerged = evidence.tree();
  setOthersAside(workflow, evidence);
  const { conflicts } = evidence.snapshots.merge(before, after);
  if (conflicts.length > 0) {
    refuse(
      'acceptance.conflict',
      `The work of ${nameOf(delegation)} conflicts with the project in ${listed(conflicts)}. Nothing was merged; it is all still in ${worktree}.`,
      `Run ${reject}, then delegate the zone without isolation; that agent can read \`swarm diff ${id}\`.`,
    );
  }
  // The snapshots of the merge cannot answer for what its scripts did to the project earlier.
  if (evidence.audit().strays.length > 0) addToLedger(workflow.id, { kind: 'unknown', by: 'main' });
  addToLedger(workflow.id, { kind: 'wrote', by: id, paths });
  const merge = { before: unmerged, after: evidence.snapshots.take(), merged_at: Date.now() };
  Object.assign(delegation, { worktree: undefined, ...merge });
}
