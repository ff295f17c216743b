import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash } from '../harness/calls.ts';
import { PLUGIN_ROOT, Sandbox, writeFiles } from '../harness/sandbox.ts';
import { NO_TMUX, openClient } from '../harness/terminal.ts';

test.skipIf(NO_TMUX)("the manual's status line shows the phase in the real client", async () => {
  const box = new Sandbox();
  const manual = readFileSync(join(PLUGIN_ROOT, 'docs/metrics.md'), 'utf8');
  const [, recipe] = /```json\n([^`]*"statusLine"[^`]*)```/.exec(manual);
  writeFiles(box.home, { '.claude/settings.json': recipe });
  box.sh(`mkdir -p '${box.pluginHome}/bin' && ln -s '${PLUGIN_ROOT}/bin/swarm' '${box.pluginHome}/bin/swarm'`);
  const scripts = { main: [bash('swarm next --size trivial'), 'Sized.'] };

  const { terminal } = await openClient(box, { scripts, prompt: '/agent-swarm:orchestrate add a limit [[main]]' });

  expect(await terminal.waitFor('swarm implement')).toMatch(/^\s*swarm implement/m);
});
