import type { HookEvent } from './hook-event.ts';
import { textOf } from './transcript.ts';

/** Word of a subagent, from whichever event brought it. */
export interface AgentNews {
  agentId?: string;
  toolUseId?: string;
  state: 'running' | 'finished' | 'interrupted';
  report?: string;
}

interface AgentResponse {
  status?: string;
  agentId?: string;
  content?: unknown;
  task_id?: string;
}

/** From the result of an Agent or a TaskStop call. */
export function newsFromTool({ hook_event_name, tool_name, tool_use_id, tool_response }: HookEvent): AgentNews {
  const { status, agentId, content, task_id } = (tool_response ?? {}) as AgentResponse;
  if (tool_name === 'TaskStop') return { agentId: task_id, state: 'interrupted' };
  if (hook_event_name === 'PostToolUseFailure') return { toolUseId: tool_use_id, state: 'interrupted' };
  const state = status === 'completed' ? 'finished' : 'running';
  return { agentId, toolUseId: tool_use_id, state, report: textOf(content) };
}

export function isNotification(prompt: string): boolean {
  return prompt.includes('<task-notification>');
}

/** From the notifications in a prompt. The fields come before the report, which is the agent's own text. */
export function newsFromPrompt(prompt: string): AgentNews[] {
  return prompt
    .split('<task-notification>')
    .slice(1)
    .map((notification) => {
      const [head = '', ...rest] = notification.split('<result>');
      const field = (name: string): string | undefined => head.match(`<${name}>([^<]*)</${name}>`)?.[1];
      return {
        agentId: field('task-id'),
        toolUseId: field('tool-use-id'),
        state: field('status') === 'completed' ? 'finished' : 'interrupted',
        report: rest.join('<result>').split('</result>')[0],
      };
    });
}
