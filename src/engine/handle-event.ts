import { diagnose } from '../base/diagnose.ts';
import { formatObjection } from '../base/refusal.ts';
import { newsFromTool } from '../client/agent-news.ts';
import type { HookEvent } from '../client/hook-event.ts';
import type { HookReply } from '../client/hook-reply.ts';
import { enforcedWorkflow, isEnforced } from '../state/read-workflow.ts';

/** What still runs while the state or the settings cannot be read. */
const DIAGNOSIS = /^\s*swarm (status|doctor)( --json)?\s*$/;

/** The engine's one entrance. It never throws. */
export async function handleEvent(event: HookEvent): Promise<HookReply> {
  try {
    return await dispatch(event);
  } catch (error) {
    return failure(event, error);
  }
}

/** Each handler is loaded only for its own event. */
async function dispatch(event: HookEvent): Promise<HookReply> {
  const { hook_event_name: name, agent_id: agentId } = event;
  if (name === 'PreToolUse') return (await import('./before-tool.ts')).beforeTool(event);
  if (name === 'UserPromptExpansion') return (await import('./typed-command.ts')).onTypedCommand(event);
  if (name === 'SessionStart') return (await import('./on-session.ts')).onSessionStart(event);
  if (name === 'SessionEnd') return (await import('./on-session.ts')).onSessionEnd(event);
  const workflow = enforcedWorkflow(event.session_id);
  if (!workflow) return {};
  if (name === 'UserPromptSubmit') return (await import('./on-prompt.ts')).onPrompt(event, workflow);
  if (name === 'Stop') return (await import('./on-stop.ts')).onStop(event, workflow);
  if (workflow.guarded) return {};
  if (event.tool_name === 'AskUserQuestion') {
    return name === 'PostToolUse' ? (await import('./checkpoint-question.ts')).afterQuestion(event, workflow) : {};
  }
  const { hearNews } = await import('./hear-news.ts');
  if (name === 'SubagentStop') {
    return hearNews(event, workflow, [{ agentId, state: 'finished', report: event.last_assistant_message }]);
  }
  return name.startsWith('PostToolUse') ? hearNews(event, workflow, [newsFromTool(event)]) : {};
}

/** Inside a workflow a failure blocks the call. It never blocks outside one, and never keeps a turn from ending. */
function failure(event: HookEvent, error: unknown): HookReply {
  const objection = diagnose(error);
  const unexpected = /^(internal|disk)\./.test(objection.rule);
  const text =
    formatObjection(objection) + (unexpected ? ' The person can end the workflow with /agent-swarm:stop.' : '');
  if (event.hook_event_name === 'UserPromptExpansion') return { block: formatObjection(objection) };
  if (!inWorkflow(event)) return { notice: formatObjection(objection) };
  if (event.hook_event_name !== 'PreToolUse') return { notice: text };
  return DIAGNOSIS.test(String(event.tool_input.command)) ? {} : { permission: { decision: 'deny', reason: text } };
}

function inWorkflow({ session_id }: HookEvent): boolean {
  try {
    return isEnforced(session_id);
  } catch {
    return false;
  }
}
