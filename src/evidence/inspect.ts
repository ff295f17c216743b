import { existsSync } from 'node:fs';
import { lazy } from '../base/lazy.ts';
import { refuse } from '../base/refusal.ts';
import type { Config } from '../config/schema.ts';
import { type DirtyFile, dirtyFiles, headCommit, operationInProgress } from '../git/repository.ts';
import { entries, tryGit } from '../git/run-git.ts';
import { addToLedger, type Ledger, pathsOf, readLedger, seenWritten } from '../state/ledger.ts';
import type { Workflow } from '../state/schema.ts';
import { type Audit, auditChanges } from './audit.ts';
import { type Snapshots, snapshotsOf } from './snapshots/snapshots.ts';

/** The project as it is now. Each fact is gathered on first use, so a caller pays only for what it asks. */
export interface Evidence {
  snapshots: Snapshots;
  tree(): string;
  head(): string | undefined;
  ledger(): Ledger;
  dirty(): DirtyFile[];
  audit(): Audit;
  /** Whether a snapshot is the present tree, apart from files that gates generate. */
  isCurrent(tree: string): boolean;
  /** The workflow's paths that differ from HEAD. */
  uncommitted(): string[];
  /** The workflow has changed no file and made or brought no commit. */
  isUntouched(): boolean;
}

export function inspect(workflow: Workflow, config: Config): Evidence {
  const { project, baseline } = workflow;
  const snapshots = snapshotsOf(project, workflow.id);
  const tree = lazy(() => {
    if (existsSync(project)) return snapshots.take();
    return refuse(
      'project.missing',
      `${project} is gone.`,
      'Ask the person to put it back, or to type /agent-swarm:stop.',
    );
  });
  const head = lazy(() => headCommit(project));
  const ledger = lazy(() => readLedger(workflow.id));
  const dirty = lazy(() => dirtyFiles(project));
  const brought = lazy(() => broughtByGit(workflow, head(), dirty));
  const audit = lazy(() =>
    auditChanges({
      workflow,
      config,
      ledger: ledger(),
      differences: snapshots.diff(baseline.tree, tree()),
      broughtByGit: (path) => brought().has(path),
    }),
  );
  const uncommitted = lazy(() => {
    const changed = new Set(audit().changes.map(({ path }) => path));
    const personal = pathsOf(ledger(), 'personal');
    const written = seenWritten(ledger());
    const paths = dirty().map(({ path }) => path);
    return paths.filter((path) => changed.has(path) || (written(path) && !personal.has(path)));
  });
  const matched = new Map<string, boolean>();
  function isCurrent(other: string): boolean {
    if (other === tree()) return true;
    const generated = pathsOf(ledger(), 'generated');
    const kept = pathsOf(ledger(), 'kept');
    const written = seenWritten(ledger());
    const isNoise = (path: string): boolean => generated.has(path) && !written(path) && !kept.has(path);
    if (!matched.has(other)) {
      matched.set(other, generated.size > 0 && snapshots.diff(other, tree()).every(({ path }) => isNoise(path)));
    }
    return matched.get(other) === true;
  }
  const isUntouched = (): boolean =>
    audit().changes.length + audit().strays.length === 0 && head() === workflow.start_head;
  return { snapshots, tree, head, ledger, dirty, audit, isCurrent, uncommitted, isUntouched };
}

/** Paths that moved with HEAD and match it, and those that an unfinished merge or rebase has staged. */
function broughtByGit(
  { project, baseline }: Workflow,
  head: string | undefined,
  dirty: () => DirtyFile[],
): Set<string> {
  const brought = new Set<string>();
  if (head && head !== baseline.head) {
    const listing = baseline.head
      ? ['diff', '--name-only', '--no-renames', '-z', baseline.head, head]
      : ['ls-tree', '-r', '--name-only', '-z', head];
    for (const path of entries(tryGit(project, listing))) brought.add(path);
    for (const { path } of dirty()) brought.delete(path);
  }
  if (operationInProgress(project)) {
    for (const { path, staged, conflicted } of dirty()) if (staged || conflicted) brought.add(path);
  }
  return brought;
}

/** Moves the baseline over what is not the workflow's, so that a later command is not blamed for it. */
export function settleAudit(workflow: Workflow, evidence: Evidence): void {
  const { adopted, personal, followed, strays } = evidence.audit();
  // An unfinished merge may yet be aborted, and a stray must still be one at the next audit.
  if (operationInProgress(workflow.project)) return;
  addToLedger(workflow.id, { kind: 'adopted', paths: adopted });
  addToLedger(workflow.id, { kind: 'personal', paths: personal });
  absorb(workflow, evidence, [...personal, ...followed]);
  workflow.baseline.head = evidence.head();
  if (strays.length === 0) workflow.baseline.audited_at = Date.now();
}

/** Takes these paths, as they are now, into the baseline. */
export function absorb(workflow: Workflow, { snapshots, tree }: Evidence, paths: string[]): void {
  if (paths.length > 0) workflow.baseline.tree = snapshots.overlay(workflow.baseline.tree, tree(), paths);
}
