import type { Effect, Reading, ToolCall } from './effect.ts';
import { readTool } from './read-tool.ts';

const UNKNOWN: Effect[] = [{ kind: 'unknown' }];

/** What a tool call would do. What cannot be read is unknown, so this never throws. */
export async function readCall(call: ToolCall): Promise<Reading> {
  try {
    return { effects: readTool(call) ?? UNKNOWN, plain: false };
  } catch {
    return { effects: UNKNOWN, plain: false };
  }
}
