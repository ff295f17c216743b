import { median } from '../src/metrics/statistics.ts';
import { firstRequest, withServers } from '../test/harness/first-request.ts';
import { McpClient } from '../test/harness/mcp-client.ts';
import { PLUGIN_ROOT, Sandbox } from '../test/harness/sandbox.ts';
import { afterRejection, TOOL_CALLS } from '../test/harness/tool-calls.ts';

const RUNS = 5;
const LARGE_PROJECT = 20_000;

/** What the plugin adds to an idle session's first request, and how long each tool takes. */
export async function benchContext(): Promise<string> {
  return `${await firstRequests()}\n\n${await toolTimes()}`;
}

async function firstRequests(): Promise<string> {
  const box = new Sandbox();
  const setups = [
    { name: 'No plugin', plugins: [] },
    { name: 'The plugin without its server', plugins: [withServers({})] },
    { name: 'The plugin', plugins: [PLUGIN_ROOT] },
  ].map((setup) => ({ ...setup, characters: 0, times: [] as number[] }));
  for (let run = 0; run < RUNS; run++) {
    for (const setup of setups) {
      const { json, ms } = await firstRequest(box, setup.plugins);
      setup.characters = json.length;
      setup.times.push(ms);
    }
  }
  const bare = setups[0]?.characters ?? 0;
  return [
    '| Idle session, tool search on | Characters added to the first request | From `claude -p` to that request, ms |',
    '|---|---|---|',
    ...setups.map(({ name, characters, times }) => `| ${name} | ${characters - bare} | ${median(times).toFixed(0)} |`),
  ].join('\n');
}

async function toolTimes(): Promise<string> {
  const home = process.env.HOME;
  try {
    const [small, large] = [await timesIn(0), await timesIn(LARGE_PROJECT)];
    return [
      `| Tool | 1 file, ms | ${LARGE_PROJECT.toLocaleString('en')} files, ms |`,
      '|---|---|---|',
      ...Object.keys(TOOL_CALLS).map((tool) => `| \`${tool}\` | ${small.get(tool)} | ${large.get(tool)} |`),
    ].join('\n');
  } finally {
    // The driver points this process at its sandbox.
    process.env.HOME = home;
  }
}

async function timesIn(files: number): Promise<Map<string, string>> {
  const paths = ['src/app.ts', ...Array.from({ length: files }, (_, index) => `src/m${index % 400}/f${index}.ts`)];
  const box = new Sandbox(Object.fromEntries(paths.map((path) => [path, 'export {};\n'])));
  const client = await McpClient.start(box, { CLAUDE_CODE_SESSION_ID: (await afterRejection(box)).session });
  const medians = new Map<string, string>();
  try {
    for (const [tool, input] of Object.entries(TOOL_CALLS)) {
      const times: number[] = [];
      for (let run = 0; run < RUNS; run++) {
        const started = performance.now();
        const { error } = await client.call(tool, input);
        if (error) throw new Error(`${tool} failed: ${error.message}`);
        times.push(performance.now() - started);
      }
      medians.set(tool, median(times).toFixed(1));
    }
  } finally {
    await client.close();
  }
  return medians;
}
