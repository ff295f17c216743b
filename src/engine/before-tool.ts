import { type HookEvent, isAgentTool } from '../client/hook-event.ts';
import type { HookReply } from '../client/hook-reply.ts';
import { standingOf } from '../delegation/limits.ts';
import { judge } from '../rules/judge.ts';
import { deny, type Situation } from '../rules/situation.ts';
import { recordCallOrigin } from '../state/call-origin.ts';
import { enforcedWorkflow } from '../state/read-workflow.ts';
import { sceneOf } from '../workflow/scene.ts';
import { claimSession } from './claim-session.ts';
import { identifyAgent } from './identify-agent.ts';
import { recordCall } from './record-call.ts';
import { ownTool, situate, understand } from './situate.ts';

/** The longest that the Bash tool lets a command run. */
const LONGEST_COMMAND_MS = 600_000;

/** event → effects → rules → verdict → reply */
export async function beforeTool(event: HookEvent): Promise<HookReply> {
  const { session_id, agent_id: agentId, tool_name: tool, tool_input: input, tool_use_id: id, cwd } = event;
  // An agent reports through this tool, so nothing may stand in its way.
  if (tool === 'SubagentHandback') return {};
  if (ownTool(event) && id) recordCallOrigin(id, { sessionId: session_id, cwd });
  const workflow = enforcedWorkflow(session_id);
  const understanding = await understand(event);
  if (understanding.requests.some(({ access }) => access === 'steer')) claimSession(event);
  if (!workflow) return decide(situate(event, understanding, { agentId }, undefined));

  const { scene, delegation, hold } = agentId
    ? await identifyAgent(event, agentId, sceneOf(workflow))
    : { scene: sceneOf(workflow), delegation: undefined, hold: undefined };
  const active = workflow.status === 'active';
  const standing =
    delegation && active ? standingOf(scene.workflow, scene.config, delegation, { id, tool, input }) : undefined;
  const situation = { ...situate(event, understanding, { agentId, delegation }, scene), standing };
  if (hold) return recordCall(situation, { verdict: deny(hold), warnings: [] });
  if (active && isAgentTool(tool)) return (await import('./delegate.ts')).delegate(event, situation);
  const question = active && tool === 'AskUserQuestion' ? await import('./checkpoint-question.ts') : undefined;
  const reply = await decide(situation);
  return question && !reply.permission ? { ...reply, ...(await question.beforeQuestion(event, workflow)) } : reply;
}

async function decide(situation: Situation): Promise<HookReply> {
  const reply = await recordCall(situation, judge(situation));
  const { tool, input, requests } = situation;
  // Gates often outlast the tool's default timeout of two minutes.
  const slow = tool === 'Bash' && input.timeout === undefined && requests.some(({ runsGates }) => runsGates);
  return slow && reply.permission?.decision !== 'deny'
    ? { ...reply, input: { ...input, timeout: LONGEST_COMMAND_MS } }
    : reply;
}
