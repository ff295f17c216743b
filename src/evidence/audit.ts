import { phaseSettings } from '../config/agent-settings.ts';
import { WORK_PHASES } from '../config/phases.ts';
import type { Config } from '../config/schema.ts';
import { type Ledger, pathsOf, seenWritten } from '../state/ledger.ts';
import type { Workflow } from '../state/schema.ts';
import { covers } from '../zones/covers.ts';
import type { Change } from './snapshots/snapshots.ts';

/** Whose each difference from the baseline is. */
export interface Audit {
  /** The workflow's change: what gates, the reviewer and the commit are about. */
  changes: Change[];
  /** Those of the changes that no hook saw: a script made them inside a zone. */
  adopted: string[];
  /** Outside every zone, while a command of unknown effect ran. They hold the next phase change. */
  strays: string[];
  /** The person's own edits. */
  personal: string[];
  /** Brought by a merge, a rebase or another move of HEAD. */
  followed: string[];
}

export interface AuditInput {
  workflow: Workflow;
  config: Config;
  ledger: Ledger;
  differences: Change[];
  broughtByGit(path: string): boolean;
}

export function auditChanges({ workflow, config, ledger, differences, broughtByGit }: AuditInput): Audit {
  const written = seenWritten(ledger);
  const owned = pathsOf(ledger, 'adopted', 'kept');
  const generated = pathsOf(ledger, 'generated');
  const unknownRan = ledger.some(({ kind, at }) => kind === 'unknown' && at >= workflow.baseline.audited_at);
  const zones = everyZone(workflow, config);
  const audit: Audit = { changes: [], adopted: [], strays: [], personal: [], followed: [] };
  for (const change of differences) {
    const { path } = change;
    if (written(path) || owned.has(path)) audit.changes.push(change);
    else if (generated.has(path)) continue;
    else if (broughtByGit(path)) audit.followed.push(path);
    else if (!unknownRan) audit.personal.push(path);
    else if (!covers(zones, path)) audit.strays.push(path);
    else {
      audit.changes.push(change);
      audit.adopted.push(path);
    }
  }
  return audit;
}

function everyZone(workflow: Workflow, config: Config): string[] {
  const visited = WORK_PHASES.filter((phase) => workflow.history.some((entry) => entry.phase === phase));
  return [
    ...workflow.delegations.flatMap(({ zone, status }) => (status === 'cancelled' ? [] : zone)),
    ...config.parent_zones,
    ...config.shared_zones,
    ...visited
      .map((phase) => phaseSettings(config, phase))
      .flatMap(({ enforce_subagents, write_zones }) => (enforce_subagents ? write_zones : '**')),
  ];
}
