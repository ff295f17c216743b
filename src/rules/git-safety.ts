import { diagnose } from '../base/diagnose.ts';
import { listed } from '../base/text.ts';
import type { GitEffect, Harm } from '../effects/effect.ts';
import { lineage, liveWriters, nameOf } from '../state/queries.ts';
import type { Hold } from '../workflow/approvals.ts';
import { pushTargets } from './push-targets.ts';
import { askPerson, firstOf, gitEffects, type Situation, type Verdict } from './situation.ts';

const HARMS: Record<Harm, string> = {
  'loses-work': 'can destroy work that is saved nowhere else',
  'rewrites-history': 'rewrites or deletes history that others may have',
  'skips-hooks': "skips the repository's hooks",
};

/** In and out of a workflow: the person decides on whatever git cannot take back. */
export function gitSafety(situation: Situation): Verdict | undefined {
  const hold = firstOf(gitEffects(situation), (effect) => danger(situation, effect));
  if (!hold) return undefined;
  try {
    return situation.config().git.safety ? askPerson(situation, hold) : undefined;
  } catch (error) {
    // With no workflow, a broken config must neither block the call nor switch the safety off.
    return askPerson(situation, { ...hold, reason: `${hold.reason} Also, ${diagnose(error).reason}` });
  }
}

function danger(situation: Situation, effect: GitEffect): Hold | undefined {
  const { scene, around } = situation;
  const own = scene?.workflow.status === 'active' ? scene.workflow.branch : undefined;
  const harm = (kind: Harm, what: string, next: string): Hold => ({
    rule: `git.${kind}`,
    reason: `${what} ${HARMS[kind]}.`,
    next,
  });
  if (effect.action === 'destructive')
    return harm(effect.harm, `\`${effect.what.replaceAll('`', '')}\``, effect.instead);
  if (effect.action === 'push' && effect.lease) {
    const targets = pushTargets(effect, around);
    if (own && targets?.every(({ branch }) => branch === own)) return undefined;
    return harm('rewrites-history', 'A push with --force-with-lease', 'Put the correction in a new commit instead.');
  }
  if (effect.action === 'commit' && effect.amend) {
    const { currentBranch, isPushed } = around.repository;
    if ((own && currentBranch(effect.dir) === own) || !isPushed(effect.dir, 'HEAD')) return undefined;
    return harm('rewrites-history', 'Amending a pushed commit', 'Put the correction in a new commit instead.');
  }
  return effect.action === 'swap' || effect.action === 'integrate' ? underWriters(situation, effect) : undefined;
}

function underWriters({ scene, actor, around }: Situation, effect: GitEffect & { verb: string }): Hold | undefined {
  if (!scene) return undefined;
  const { workflow } = scene;
  const root = around.locate(effect.dir)?.root;
  const own = lineage(workflow, actor.delegation).map(({ id }) => id);
  const others = liveWriters(workflow).filter(
    ({ id, worktree }) => !own.includes(id) && (worktree ?? workflow.project) === root,
  );
  if (others.length === 0) return undefined;
  return {
    rule: 'git.agents-writing',
    reason: `A ${effect.verb} would change the files under agents that are writing: ${listed(others.map(nameOf))}.`,
    next: 'Wait until they finish. `git diff` and `git show HEAD:README.md` show earlier content and change nothing.',
  };
}
