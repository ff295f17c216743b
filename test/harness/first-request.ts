import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtCopy } from './plugin-copy.ts';
import { runClient } from './run-client.ts';
import { type Sandbox, writeFiles } from './sandbox.ts';

export const TOOL_SEARCH = { ENABLE_TOOL_SEARCH: 'true' };

/** The first request of an idle session with tool search on, as JSON, and how long after the start it came. */
export async function firstRequest(box: Sandbox, plugins: string[]): Promise<{ json: string; ms: number }> {
  const started = performance.now();
  const { model, stderr } = await runClient(box, { plugins, env: TOOL_SEARCH, scripts: { main: ['Hello.'] } });
  const request = model.requests.find(({ script }) => script === 'main');
  if (!request) throw new Error(`The client sent no request: ${stderr}`);
  return { json: JSON.stringify(request.body), ms: request.at - started };
}

/** A copy of the plugin with other MCP servers in the place of its own. */
export function withServers(mcpServers: object): string {
  const folder = builtCopy();
  const path = join(folder, '.claude-plugin/plugin.json');
  writeFiles(folder, { [path]: JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), mcpServers }) });
  return folder;
}
