import type { Reading, ToolCall } from './effect.ts';
import { readTool } from './read-tool.ts';

const DIALECTS = new Map<string, 'bash' | 'powershell'>([
  ['Bash', 'bash'],
  ['Monitor', 'bash'],
  ['PowerShell', 'powershell'],
]);

/** What a tool call would do. What cannot be read is unknown, so this never throws. */
export async function readCall(call: ToolCall): Promise<Reading> {
  try {
    const dialect = DIALECTS.get(call.tool);
    const { command } = call.input;
    if (dialect && typeof command === 'string') {
      const { readCommand } = await import('./read-command.ts');
      return readCommand(command, dialect, call.cwd);
    }
    return { effects: readTool(call) ?? [{ kind: 'unknown' }], plain: false };
  } catch {
    return { effects: [{ kind: 'unknown' }], plain: false };
  }
}
