import { expect, test } from 'vitest';
import { bash } from '../harness/calls.ts';
import { runClient } from '../harness/run-client.ts';
import { Sandbox } from '../harness/sandbox.ts';

test('the client runs in a scratch home and gives Bash the session id', async () => {
  const box = new Sandbox();
  const run = await runClient(box, { scripts: { main: [bash('echo "$HOME $CLAUDE_CODE_SESSION_ID $CLAUDECODE"')] } });
  expect(run.model.results()[0].text).toContain(`${box.home} ${run.session} 1`);
});
