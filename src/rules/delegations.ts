import { compact, listed } from '../base/text.ts';
import { AGENT_PREFIX, agentName, phaseSettings } from '../config/agent-settings.ts';
import { PRIORITIES } from '../config/scales.ts';
import { acceptanceObjection, writersObjection } from '../delegation/acceptance.ts';
import { tokensOf } from '../delegation/meter.ts';
import { ANY_PHASE_AGENTS, isOwnAgent, roleOf } from '../delegation/roles.ts';
import { stepObjection } from '../delegation/steps.ts';
import { currentReview, gatesObjection, reviewObjection } from '../evidence/sign-off.ts';
import { conflictedPaths } from '../git/repository.ts';
import { delegationById, isLive, nameOf } from '../state/queries.ts';
import type { Delegation } from '../state/schema.ts';
import { awaitPerson, type Hold } from '../workflow/approvals.ts';
import { auditObjection, roundsHold } from '../workflow/holds.ts';
import { nextStep } from '../workflow/next-step.ts';
import type { Scene } from '../workflow/scene.ts';
import { checkoutObjection } from '../workflow/shared-checkout.ts';
import { zoneEntry } from '../zones/parse-zone.ts';
import { deny, type Surroundings, softDeny, type Verdict, type WorkflowSituation } from './situation.ts';
import { reclaimObjection, zoneClaimObjection, zoneGrantObjection } from './zone-claims.ts';

const FREE_CONTINUATIONS = 2;
/** How long a delegation that was refused a slot keeps its place. */
export const QUEUE_MS = 10 * 60_000;

type Call = Pick<WorkflowSituation, 'scene' | 'proposal' | 'tool' | 'input'> & {
  around: Pick<Surroundings, 'repository'>;
};

/** Who may be started now, with what zone. */
export function delegations(situation: Call): Verdict | undefined {
  const { scene, proposal, tool, input } = situation;
  if (tool === 'SendMessage') return softDeny(resumption(scene, String(input.to)));
  if (!proposal) return undefined;
  const { delegation } = proposal;
  const conflicted = resolvesConflicts(situation, delegation);
  return (
    deny(outOfReach(input) ?? workflowBudget(scene) ?? continuations(scene, delegation)) ??
    softDeny(
      (conflicted || scene.workflow.errand ? undefined : wrongPhase(scene, delegation)) ??
        stepObjection(scene.workflow, delegation) ??
        zoneGrantObjection(scene, delegation, conflicted) ??
        zoneClaimObjection(scene, delegation) ??
        readiness(scene, delegation) ??
        noSlot(scene, delegation),
    )
  );
}

function resolvesConflicts({ scene, around }: Call, { zone }: Delegation): boolean {
  if (zone.length === 0 || !around.repository.operationInProgress(scene.workflow.project)) return false;
  const paths = conflictedPaths(scene.evidence.dirty());
  const names = new Set([...paths, ...paths.map(zoneEntry)]);
  return zone.every((glob) => names.has(glob));
}

function wrongPhase(scene: Scene, { agent }: Delegation): Hold | undefined {
  const { config } = scene;
  const { phase } = scene.workflow;
  const allowed = [...phaseSettings(config, phase).agents, ...ANY_PHASE_AGENTS].map(agentName);
  if (!isOwnAgent(agent) || allowed.includes(agent)) return undefined;
  const isLate = roleOf(agent) === 'writer' && (phase === 'review' || phase === 'git');
  const home = agent === 'debugger' ? 'debug' : 'implement';
  return {
    rule: 'phase.agent',
    reason: `${agent} does not run in ${phase}, whose agents are ${listed(allowed.map((name) => (isOwnAgent(name) ? AGENT_PREFIX + name : name)))}.`,
    next: isLate ? `To change more, run \`swarm phase ${home}\` and delegate there.` : nextStep(scene).text,
  };
}

/** What a writer or a reviewer waits for, whether it is new or resumed. */
function readiness(scene: Scene, { agent, zone }: Delegation): Hold | undefined {
  if (zone.length > 0) return checkoutObjection(scene.workflow);
  return agent === 'reviewer' && !scene.workflow.errand ? readyForReview(scene) : undefined;
}

/** In the cloud no hook sees an agent's calls, so neither a zone, a budget nor the git checkpoint would hold. */
function outOfReach({ isolation }: Call['input']): Hold | undefined {
  if (isolation !== 'remote') return undefined;
  return {
    rule: 'delegation.remote',
    reason: "A remote agent would run where the workflow's rules cannot follow it.",
    next: 'Delegate it with no isolation, or in a worktree.',
  };
}

/** A review costs tokens, so it waits until nothing cheaper can still send the work back. */
function readyForReview(scene: Scene): Hold | undefined {
  const { workflow, evidence } = scene;
  return (
    writersObjection(workflow) ??
    acceptanceObjection(workflow) ??
    auditObjection(scene) ??
    gatesObjection(workflow, evidence) ??
    // Asking again until some reviewer agrees is no review.
    (currentReview(workflow, evidence)?.approved === false ? reviewObjection(workflow, evidence) : undefined) ??
    roundsHold(scene, workflow.rounds)
  );
}

function continuations({ workflow }: Scene, delegation: Delegation): Hold | undefined {
  const chain: Delegation[] = [];
  const earlier = ({ continues }: Delegation): Delegation | undefined => delegationById(workflow, continues);
  for (let link = earlier(delegation); link; link = earlier(link)) chain.push(link);
  const [latest] = chain;
  if (!latest || chain.length <= FREE_CONTINUATIONS) return undefined;
  return awaitPerson(workflow, 'continue.limit', { topic: 'continue', subject: latest.id }, () => {
    const spent = compact(tokensOf(workflow, chain));
    return `The work of ${nameOf(latest)} is still partial after ${chain.length} agents and ${spent} tokens. Approving allows one more.`;
  });
}

function workflowBudget({ workflow, config }: Scene): Hold | undefined {
  const limit = config.limits.workflow_tokens;
  if (limit === null || tokensOf(workflow, workflow.delegations) < limit) return undefined;
  return {
    rule: 'limit.workflow-tokens',
    reason: `The workflow's agents have spent all of its ${compact(limit)} tokens.`,
    next: 'Tell the person. They can raise limits.workflow_tokens in their settings, or type /agent-swarm:stop.',
  };
}

/** Free slots go first to waiting delegations of a higher priority, and the last one is kept from low ones. */
function noSlot({ workflow, config }: Scene, { priority, description }: Delegation): Hold | undefined {
  const limit = config.limits.concurrent_agents;
  if (limit === null) return undefined;
  const running = workflow.delegations.filter(isLive).length;
  const outranking = workflow.queue.filter((waiting) => {
    const higher = PRIORITIES.indexOf(waiting.priority) > PRIORITIES.indexOf(priority);
    return higher && waiting.description !== description && Date.now() - waiting.at < QUEUE_MS;
  });
  const reserved = Math.max(outranking.length, priority === 'low' && running > 0 ? 1 : 0);
  if (running + reserved < limit) return undefined;
  const first = running < limit && outranking.length > 0;
  return {
    rule: 'limit.agents',
    reason: `${running} of ${limit} agents are running${running < limit ? ', and the rest is kept for a higher priority' : ''}.`,
    next: first
      ? `Delegate "${outranking[0]?.description}" first, or repeat this one with \`Priority: high\`.`
      : 'Delegate it again when one of them has finished.',
  };
}

/** A message to a finished agent resumes it, with its zone and what is left of its budget. */
function resumption(scene: Scene, recipient: string): Hold | undefined {
  const delegation = scene.workflow.delegations.findLast(({ agent_id, name }) => [agent_id, name].includes(recipient));
  if (!delegation || isLive(delegation)) return undefined;
  if (!delegation.refused) return reclaimObjection(scene, delegation) ?? readiness(scene, delegation);
  return {
    rule: 'delegation.spent',
    reason: `${nameOf(delegation)} was stopped at a limit, so its tools would be refused.`,
    next: `Delegate to a fresh agent with a \`Continue: ${delegation.id}\` line.`,
  };
}
