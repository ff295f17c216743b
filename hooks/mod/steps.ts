import type { UsageRequest } from '../../src/live/protocol.ts';
import { ask } from './child.ts';
import type { Host, Next } from './host.ts';

interface Step {
  agentId: string;
  turnId: string;
  index: number;
}

type Chunk =
  | { kind: 'text'; index: number; text: string }
  | { kind: 'tool'; id: string }
  | { kind: 'stop'; stopReason: string; usage: UsageRequest['usage'] | null };

type Response = AsyncGenerator<Chunk> & { result: Promise<unknown> };

/** By agent: a response that may pass the budget, and whose usage is not in yet. */
const awaited = new Map<string, Promise<void>>();

export function usageIsIn(agentId: string): Promise<void> | undefined {
  return awaited.get(agentId);
}

/** One request of an agent: it is sent and its usage passed on, or the agent ends here. */
export async function* step($: Host, event: Step, next: Next<Step, Response>): AsyncGenerator<Chunk, unknown> {
  const { agentId, turnId, index } = event;
  const { report, nearBudget } = await ask($, async () => ({ kind: 'step', agentId, turnId }), next.signal);
  if (report) {
    yield { kind: 'text', index: 0, text: report };
    yield { kind: 'stop', stopReason: 'end_turn', usage: null };
    return { turnId, index, answer: report, toolUses: [], stopReason: 'end_turn', usage: null };
  }
  let release = (): void => {};
  if (nearBudget) awaited.set(agentId, new Promise((resolve) => (release = resolve)));
  try {
    const callIds: string[] = [];
    const response = next(event);
    for await (const chunk of response) {
      if (chunk.kind === 'tool') callIds.push(chunk.id);
      if (chunk.kind === 'stop' && chunk.usage) {
        const { usage } = chunk;
        void ask($, async () => ({ kind: 'usage', agentId, responseId: `${turnId}:${index}`, callIds, usage }));
        release();
      }
      yield chunk;
    }
    return await response.result;
  } finally {
    release();
    awaited.delete(agentId);
  }
}
