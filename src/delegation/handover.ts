import { compact, lines, listed } from '../base/text.ts';
import { changeList, delegationChanges, diffstat } from '../evidence/delegation-changes.ts';
import { nameOf } from '../state/queries.ts';
import type { Delegation, Workflow } from '../state/schema.ts';
import { CAUSES } from './limits.ts';
import { tokensSpent } from './meter.ts';

/** What the record shows of a finished delegation, whatever its own report claims. */
export function handover(workflow: Workflow, delegation: Delegation): string {
  const { cause, token_budget, zone, worktree } = delegation;
  const tokens = tokensSpent(workflow, delegation);
  const unread = cause === 'interrupted' ? 'no usage is on record' : 'its usage could not be read';
  const spent = tokens > 0 ? `${compact(tokens)} of ${compact(token_budget)} tokens` : unread;
  const ending = cause ? `was stopped because ${CAUSES[cause]}, so its work is partial` : 'finished';
  const changes = delegationChanges(workflow, delegation);
  const unseen = changes.filter(({ attributed }) => !attributed).map(({ path }) => path);
  return lines(
    `${nameOf(delegation)} ${ending} (${spent}).`,
    zone.length > 0 && changes.length === 0 && 'It changed no file.',
    changes.length > 0 && `It changed ${diffstat(changes)}${worktree ? ', in a worktree that acceptance merges' : ''}:`,
    changeList(changes),
    unseen.length > 0 && `No hook saw it write ${listed(unseen)}; a script or the person did.`,
  );
}
