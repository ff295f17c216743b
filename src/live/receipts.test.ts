import { join } from 'node:path';
import { expect, test } from 'vitest';
import { read } from '../../test/harness/calls.ts';
import { Driver } from '../../test/harness/driver.ts';
import { toHookEvent } from '../client/hook-event.ts';
import { readCounter } from '../state/counters.ts';
import { answer } from './answer.ts';
import { likelyMode, voidReceipt } from './receipts.ts';

test('after a switch of permission mode, a call is judged again but counted once, and the new mode is learned', async () => {
  const driver = await new Driver().toImplement();
  const { session, box, transcript, workflow } = driver;
  const call = read(join(box.repo, 'src/app.ts'));
  process.env.CLAUDE_PID = '7';
  await answer(session, { kind: 'call', tool: call.name, input: call.input, id: 't1', cwd: box.repo, transcript });

  const sent = { session_id: session, cwd: box.repo, tool_name: call.name, tool_input: call.input, tool_use_id: 't1' };
  const event = toHookEvent({ ...sent, hook_event_name: 'PreToolUse', permission_mode: 'plan' }, process.env);
  const recorded = voidReceipt(event);
  await driver.call(call, { tool_use_id: 't1', permission_mode: 'plan', recorded });

  expect([recorded, readCounter(workflow.id, `${workflow.epoch}-reads`)]).toEqual(['all', 1]);
  expect([likelyMode(session, undefined), voidReceipt(event)]).toEqual(['plan', undefined]);
});
