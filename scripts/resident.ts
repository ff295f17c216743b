import { createInterface } from 'node:readline';
import { rememberChecks } from '../src/base/checked-texts.ts';
import { writeOut } from '../src/base/write-out.ts';
import { answerLauncher, answerMod } from '../src/live/answer.ts';
import { Desk } from '../src/live/desk.ts';

function openDesk(sessionId: string): Desk | undefined {
  try {
    return new Desk(sessionId, process.env.CLAUDE_PID ?? '', (input) => answerLauncher(sessionId, input));
  } catch {
    // Windows has no such pipes. The executable judges every call then, and usage and the pane stay live.
    return undefined;
  }
}

// The mod's long-lived child. It serves one session, and ends when the client closes its input.
async function serve(sessionId: string): Promise<void> {
  const requests = createInterface({ input: process.stdin });
  process.on('SIGTERM', () => requests.close());
  rememberChecks();
  const desk = openDesk(sessionId);
  for await (const line of requests) {
    // The mod starts another child, with a new desk.
    if (desk?.isLost) break;
    writeOut(`${JSON.stringify(answerMod(sessionId, JSON.parse(line)))}\n`);
    void desk?.look();
  }
  await desk?.close();
  process.exit();
}

void serve(process.env.CLAUDE_CODE_SESSION_ID ?? '');
