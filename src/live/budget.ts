import { compact } from '../base/text.ts';
import { toUsage } from '../client/transcript.ts';
import { CAUSES } from '../delegation/limits.ts';
import { addLiveResponse, tokensSpent } from '../delegation/meter.ts';
import { delegationByAgentId, nameOf } from '../state/queries.ts';
import type { Workflow } from '../state/schema.ts';
import type { Answer, StepRequest, UsageRequest } from './protocol.ts';

/** From this share of its budget, an agent's calls wait for the usage of the response that made them. */
const NEAR = 0.5;

/** The turns whose agent has had its response to report in. Should the child die, the hook still ends that agent. */
const reprieved = new Set<string>();

/** An agent whose tools have been refused gets one more response, and then no request is sent for it. */
export function beforeStep(workflow: Workflow, { agentId, turnId }: StepRequest): Answer {
  const delegation = delegationByAgentId(workflow, agentId);
  if (!delegation || workflow.status !== 'active') return {};
  const { refused, cause, token_budget } = delegation;
  const spent = tokensSpent(workflow, delegation);
  if (!refused || !cause) return { nearBudget: spent >= token_budget * NEAR };
  if (!reprieved.delete(turnId)) {
    reprieved.add(turnId);
    return {};
  }
  const usage = `${compact(spent)} of ${compact(token_budget)} tokens`;
  return {
    report: `[agent-swarm] ${nameOf(delegation)} was ended before it reported: ${CAUSES[cause]} (${usage}). Its work is partial.`,
  };
}

export function hearUsage(workflow: Workflow, { agentId, responseId, callIds, usage }: UsageRequest): Answer {
  addLiveResponse(workflow, agentId, { id: responseId, model: '', usage: toUsage(usage) }, callIds);
  return {};
}
