import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseJsonLines } from '../../src/base/json-lines.ts';
import { TOOLS } from '../../src/mcp/tools.ts';
import { MCP_SERVER, McpClient } from '../harness/mcp-client.ts';
import { runClient } from '../harness/run-client.ts';
import { PLUGIN_ROOT, Sandbox } from '../harness/sandbox.ts';

const box = new Sandbox();

function feed(server, input) {
  return spawnSync(process.execPath, [server], { input, env: box.env, encoding: 'utf8', timeout: 60_000 });
}

test('the server lists every tool and sends no instructions', async () => {
  const client = await McpClient.start(box);
  onTestFinished(() => client.close());
  expect((await client.sdk.listTools()).tools.map(({ name }) => name)).toEqual(Object.keys(TOOLS));
  expect(client.sdk.getInstructions()).toBeUndefined();
});

test('the server lives through lines that are no requests, and ends with its input', () => {
  const rubbish = ['not json', '{}', '[', '\0', 'x'.repeat(12_000_000)];
  const { stdout, status } = feed(MCP_SERVER, `${rubbish.join('\n')}\n{"jsonrpc":"2.0","id":7,"method":"ping"}\n`);
  expect(parseJsonLines(stdout)).toEqual([{ jsonrpc: '2.0', id: 7, result: {} }]);
  expect(status).toBe(0);
});

test('a copy that was never built says how to finish', () => {
  cpSync(join(PLUGIN_ROOT, 'bin'), join(box.root, 'copy/bin'), { recursive: true });
  expect(feed(join(box.root, 'copy/bin/swarm-mcp'), '')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('npm run setup'),
  });
});

test('the real client connects to the server', async () => {
  const { events } = await runClient(box);
  const { mcp_servers } = events.find(({ subtype }) => subtype === 'init');
  expect(mcp_servers).toMatchObject([{ name: 'plugin:agent-swarm:swarm', status: 'connected' }]);
});
