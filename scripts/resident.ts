import { createInterface } from 'node:readline';
import { writeOut } from '../src/base/write-out.ts';
import { answer } from '../src/live/answer.ts';
import { dropReceipts } from '../src/live/receipts.ts';

// The mod's long-lived child. It serves one session, and ends when the client closes its input.
async function serve(sessionId: string): Promise<void> {
  process.on('exit', () => dropReceipts(sessionId));
  process.on('SIGTERM', () => process.exit());
  for await (const line of createInterface({ input: process.stdin })) {
    // With no answer there is no receipt, so the executable meets the same fault and explains it.
    const reply = await answer(sessionId, JSON.parse(line)).catch(() => ({}));
    writeOut(`${JSON.stringify(reply)}\n`);
  }
}

void serve(process.env.CLAUDE_CODE_SESSION_ID ?? '');
