import { comesBefore } from '../config/phases.ts';
import type { Effect } from '../effects/effect.ts';
import { gateStanding, requiredGates } from '../evidence/sign-off.ts';
import { isUsualPush } from './publishing.ts';
import { projectWrites, type Request, type Situation, type Verdict, type WorkflowSituation } from './situation.ts';
import { zoneObjection } from './write-zones.ts';

const FILE_TOOLS = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'];
const MOVES = ['next', 'phase', 'resume'];
/** Plan mode forbids edits, and the other two need no help with them. */
const EDITS_NEED_NO_ALLOWANCE = ['plan', 'acceptEdits', 'bypassPermissions'];

/** The short list of calls that skip the person's permission prompt. It is consulted only where no rule objects. */
export function allowances(situation: Situation): Verdict | undefined {
  const { plain, requests, scene } = situation;
  if (
    plain === 'swarm' &&
    requests.length > 0 &&
    requests.every((request) => request.bookkeeping && !mayRunGates(situation, request))
  ) {
    return allow('allow.bookkeeping', "This is agent-swarm's own bookkeeping.");
  }
  if (scene?.workflow.status !== 'active' || !scene.workflow.autopilot) return undefined;
  const piloted = { ...situation, scene };
  return isZoneEdit(piloted) || isDelivery(piloted)
    ? allow('allow.autopilot', 'The person authorised this with autopilot.')
    : undefined;
}

function allow(rule: string, reason: string): Verdict {
  return { decision: 'allow', rule, reason, next: '' };
}

function mayRunGates({ scene, requests }: Situation, { name, runsGates }: Request): boolean {
  if (!runsGates) return false;
  // No gate runs while nothing has changed, and neither of these commands changes a file before implement.
  const onlyPrepares = requests.every((request) => request.name === 'next' || request.name === 'plan');
  const isEarly = scene && comesBefore(scene.workflow.phase, 'implement');
  if (onlyPrepares && isEarly && requests.length > 1 && scene.evidence.isUntouched()) return false;
  if (name !== 'next' || requests.filter((request) => MOVES.includes(request.name)).length > 1) return true;
  if (!scene || comesBefore(scene.workflow.phase, 'implement') || requiredGates(scene.workflow).length === 0)
    return false;
  return requests.length > 1 || gateStanding(scene.workflow, scene.evidence) === 'stale';
}

function isZoneEdit(situation: WorkflowSituation): boolean {
  const { tool, effects, permissionMode = '', around } = situation;
  if (!FILE_TOOLS.includes(tool) || EDITS_NEED_NO_ALLOWANCE.includes(permissionMode)) return false;
  const [write, ...others] = projectWrites(situation);
  if (!write || others.length > 0 || effects.length > 1 || zoneObjection(situation, write)) return false;
  return !/(^|\/)\./.test(write.path) && around.repository.ignoredPaths(write.root, [write.path]).size === 0;
}

/** The gates, and commit and push of the workflow's own branch. */
function isDelivery(situation: WorkflowSituation): boolean {
  const { plain, effects, requests, permissionMode } = situation;
  if (!plain || permissionMode === 'plan' || effects.length + requests.length === 0) return false;
  return (
    requests.every(({ bookkeeping }) => bookkeeping) && effects.every((effect) => isOwnDelivery(situation, effect))
  );
}

function isOwnDelivery(situation: WorkflowSituation, effect: Effect): boolean {
  if (effect.kind !== 'git') return effect.kind === 'own';
  const { around, scene } = situation;
  const { phase, project, branch, start_head } = scene.workflow;
  if (phase !== 'git' || around.locate(effect.dir)?.root !== project) return false;
  const ownBranch = branch !== undefined && around.repository.currentBranch(project) === branch;
  const authorised = ownBranch || scene.config.git.autopilot_default_branch;
  if (effect.action === 'push') return authorised && isUsualPush(situation, effect);
  // A repository's first commit has no branch to keep clear of.
  return (effect.action === 'stage' || effect.action === 'commit') && (authorised || start_head === undefined);
}
