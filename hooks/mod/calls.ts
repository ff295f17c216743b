import type { CallRequest } from '../../src/live/protocol.ts';
import { ask } from './child.ts';
import type { Host, Next } from './host.ts';
import { usageIsIn } from './steps.ts';

/** The tool's own arguments stand beside these. */
type ToolCall = { tool: string; tool_use_id: string; agentId?: string };

/** The agent behind each call in progress. Only `tool.call` names it. */
const callers = new Map<string, string>();
const agentTypes = new Map<string, string>();
let transcript = { session: '', path: '' };

export async function noteCaller(_: Host, event: ToolCall, next: Next<ToolCall>): Promise<unknown> {
  if (event.agentId) callers.set(event.tool_use_id, event.agentId);
  try {
    return await next(event);
  } finally {
    callers.delete(event.tool_use_id);
  }
}

/** Has the child judge a call just before the settings hooks run. It never answers itself, so every one of them runs. */
export async function handOver($: Host, event: ToolCall, next: Next<ToolCall>): Promise<unknown> {
  const agentId = callers.get(event.tool_use_id);
  if (agentId) await usageIsIn(agentId);
  await ask($, (session) => describe($, session, event, agentId), next.signal);
  return next(event);
}

async function describe($: Host, session: string, event: ToolCall, agentId: string | undefined): Promise<CallRequest> {
  const { tool, tool_use_id: id, ...input } = event;
  if (transcript.session !== session) transcript = { session, path: (await $.session.info()).transcriptPath };
  if (agentId && !agentTypes.has(agentId)) {
    for (const agent of await $.agent.list()) agentTypes.set(agent.id, agent.type);
  }
  const agent = agentId ? { id: agentId, type: agentTypes.get(agentId) ?? '' } : undefined;
  return { kind: 'call', tool, input, id, cwd: await $.session.cwd(), transcript: transcript.path, agent };
}
