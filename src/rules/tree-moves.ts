import { nameOf } from '../state/queries.ts';
import { gitEffects, softDeny, type Verdict, type WorkflowSituation } from './situation.ts';

/** A stash, a switch or a merge changes the project's files, which a read-only agent may not do. */
export function treeMoves(situation: WorkflowSituation): Verdict | undefined {
  const { actor, scene, around } = situation;
  const { delegation } = actor;
  if (!delegation || delegation.zone.length > 0 || scene.workflow.phase === 'git') return undefined;
  const moves = gitEffects(situation).some(
    ({ action, dir }) => ['swap', 'integrate', 'rewind', 'conclude'].includes(action) && around.locate(dir),
  );
  return softDeny(
    moves && {
      rule: 'zone.read-only',
      reason: `${nameOf(delegation)} may not change the project, and this git command would.`,
      next: 'Use `git log`, `git diff` or `git show` to see other commits.',
    },
  );
}
