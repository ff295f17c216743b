import { readFileSync, writeFileSync } from 'node:fs';
import { diagnose } from '../src/base/diagnose.ts';
import { formatObjection } from '../src/base/refusal.ts';
import { writeOut } from '../src/base/write-out.ts';
import { toHookEvent } from '../src/client/hook-event.ts';
import { toWire } from '../src/client/hook-reply.ts';
import { handleEvent } from '../src/engine/handle-event.ts';
import { voidReceipt } from '../src/live/receipts.ts';

// The launcher has read the input under its deadline, and decides what a non-zero exit means.
async function main(): Promise<void> {
  const event = toHookEvent(JSON.parse(readFileSync(0, 'utf8')), process.env);
  const wire = toWire(event.hook_event_name, await handleEvent({ ...event, recorded: voidReceipt(event) }));
  if (wire) writeOut(JSON.stringify(wire));
}

main().catch((error) => {
  writeFileSync(2, `${formatObjection(diagnose(error))}\n`);
  process.exitCode = 1;
});
