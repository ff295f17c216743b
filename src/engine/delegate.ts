import { lines } from '../base/text.ts';
import type { HookEvent } from '../client/hook-event.ts';
import type { HookReply } from '../client/hook-reply.ts';
import { offeredAgents } from '../client/transcript.ts';
import { AGENT_PREFIX } from '../config/agent-settings.ts';
import { briefing } from '../delegation/briefing.ts';
import { fulfilForced } from '../delegation/forced.ts';
import { endDelegation } from '../delegation/lifecycle.ts';
import { propose } from '../delegation/propose.ts';
import { isOwnAgent } from '../delegation/roles.ts';
import { noteConflicts, setOthersAside } from '../evidence/baseline.ts';
import { toolHint } from '../inventory/hints.ts';
import { sandboxHint } from '../operations/sandbox-hint.ts';
import { QUEUE_MS } from '../rules/delegations.ts';
import { judge } from '../rules/judge.ts';
import type { WorkflowSituation } from '../rules/situation.ts';
import { noteTranscript } from '../state/note-transcript.ts';
import { delegationByCall, delegationById } from '../state/queries.ts';
import { changeScene } from '../workflow/scene.ts';
import { recordCall } from './record-call.ts';

/** Judges an Agent call and records it in one step under the lock, so that two calls of a batch cannot share a zone. */
export async function delegate(event: HookEvent, outside: WorkflowSituation): Promise<HookReply> {
  const { tool_input: input, tool_use_id: toolUseId, transcript_path: transcript } = event;
  const { situation, judgement, admitted } = await changeScene(outside.scene.workflow, (scene) => {
    const { workflow, evidence, log } = scene;
    // The resident child may have admitted this very call, and died before it could say so.
    const unanswered = delegationByCall(workflow, toolUseId);
    if (unanswered?.status === 'starting') endDelegation(workflow, unanswered, true, log);
    const parent = delegationById(workflow, outside.actor.delegation?.id);
    const proposal = propose(workflow, scene.config, { input, toolUseId, transcript, parent });
    const situation = { ...outside, scene, proposal };
    const judgement = judge(situation);
    const { delegation } = proposal;
    const { id, agent, zone, token_budget, description, priority } = delegation;
    workflow.queue = workflow.queue.filter(
      (waiting) => waiting.description !== description && Date.now() - waiting.at < QUEUE_MS,
    );
    if (judgement.verdict?.decision === 'deny') {
      if (judgement.verdict.rule === 'limit.agents') workflow.queue.push({ description, priority, at: Date.now() });
      return { situation, judgement };
    }
    if (zone.length > 0) {
      setOthersAside(workflow, evidence);
      noteConflicts(workflow, evidence, id);
    }
    if (zone.length > 0 || agent === 'reviewer') delegation.before = evidence.tree();
    const hints = lines(toolHint(event.project_dir, agent), agent === 'reviewer' && sandboxHint(event.project_dir));
    const text = briefing({ ...scene, ...proposal, toolHint: hints });
    workflow.delegations.push(delegation);
    noteTranscript(workflow, transcript);
    log({ event: 'delegated', delegation: id, agent, zone, token_budget });
    const prompt = fulfilForced(workflow, delegation, String(input.prompt ?? ''));
    return { situation, judgement, admitted: { ...proposal, text: `${text}\n\n${prompt}` } };
  });
  const reply = await recordCall(situation, judgement);
  if (!admitted) return reply;
  const { delegation, lowered, text } = admitted;
  return {
    ...reply,
    input: {
      ...input,
      ...(lacksPrefix(event) && { subagent_type: AGENT_PREFIX + delegation.agent }),
      prompt: text,
      ...(delegation.model && { model: delegation.model }),
    },
    context: lines(reply.context, lowered.length > 0 && `For ${delegation.id}: ${lowered.join('; ')}.`),
  };
}

/** The call names one of the plugin's agents by its bare name, and the session has no other agent that it could mean. */
function lacksPrefix({ tool_input: input, transcript_path: transcript }: HookEvent): boolean {
  const name = String(input.subagent_type);
  if (!isOwnAgent(name)) return false;
  const offered = offeredAgents(transcript).map((type) => type.toLowerCase());
  const meant = offered.filter((type) => type === name || type.endsWith(`:${name}`));
  return meant.length > 0 && meant.every((type) => type === AGENT_PREFIX + name);
}
