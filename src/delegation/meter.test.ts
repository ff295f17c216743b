import { expect, test } from 'vitest';
import { bash } from '../../test/harness/calls.ts';
import { Driver } from '../../test/harness/driver.ts';

test.each([
  ['is still arriving', null, undefined],
  ['is whole', 'tool_use', 'limit.turns'],
])('a call that is not on disk, after a last allowed response that %s', async (_, stop_reason, rule) => {
  const driver = await new Driver().toImplement();
  const explorer = await driver.delegate('explorer', 'Max-turns: 1');
  const content = [{ type: 'tool_use', id: 'first', ...bash('ls a') }];
  explorer.record('assistant', { id: 'm1', model: 'scripted', usage: { output_tokens: 1 }, stop_reason, content });
  expect((await driver.call(bash('ls b'), explorer.fields)).rule).toBe(rule);
});
