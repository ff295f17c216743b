import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { TOOLS } from '../../src/mcp/tools.ts';
import { firstRequest, TOOL_SEARCH, withServers } from '../harness/first-request.ts';
import { PLUGIN_ROOT, Sandbox } from '../harness/sandbox.ts';
import { NO_TMUX, openClient } from '../harness/terminal.ts';

test("with every agent and tool in it, an idle session's first request grows by at most 2,600 characters", async () => {
  const box = new Sandbox();
  const [bare, { json }] = [await firstRequest(box, []), await firstRequest(box, [PLUGIN_ROOT])];
  for (const tool of Object.keys(TOOLS)) expect(json).toContain(`_swarm__${tool}`);
  for (const file of readdirSync(join(PLUGIN_ROOT, 'agents'))) expect(json).toContain(`:${basename(file, '.md')}:`);
  expect(json.length - bare.json.length).toBeLessThanOrEqual(2600);
});

test.skipIf(NO_TMUX)('the first prompt is answered while the server has yet to start', async () => {
  const silent = withServers({ swarm: { command: 'node', args: ['-e', 'process.stdin.resume()'] } });
  const env = { ...TOOL_SEARCH, MCP_TIMEOUT: '600000' };
  const scripts = { main: ['Here already.'] };
  const { terminal, model } = await openClient(new Sandbox(), { plugins: [silent], env, scripts, prompt: '[[main]]' });
  await terminal.waitFor('Here already.');
  expect(model.seen()).not.toContain('forceDelegation');
});
