import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PLUGIN_ROOT } from '../harness/sandbox.ts';
import { PanelBox } from './panel-box.ts';

const SWARM = join(PLUGIN_ROOT, 'bin/swarm');

function panel() {
  const box = new PanelBox();
  return box.seat([box.cli('ann', '[low] a.ts:1 Unused import'), box.cli('bob', '[high] b.ts:2 \x1b[2JLeak')]);
}

test('a review runs to its end, with progress on stderr and ranked findings on stdout', () => {
  const box = panel();
  const output = box.sh(`echo PIPED | ${SWARM} panel review Check --context - 2> progress`);
  expect(output).toContain('1. high, raised by bob\n> b.ts:2 Leak\n2. low, raised by ann\n> a.ts:1 Unused import');
  expect(box.read('progress')).toMatch(/Round 2 of 2: asking 2 members\n\w+: answered in/);
  expect(box.logged('ann', 'prompt')[0]).toContain('PIPED');
});

test('a discussion carries on in a later command', () => {
  const box = panel();
  const [, id] = /swarm panel-respond (\S+)/.exec(box.sh(`${SWARM} panel debate T --participate`));
  expect(JSON.parse(box.sh(`${SWARM} panel-respond ${id} STEER --json`)).status).toBe('complete');
  expect(box.logged('bob', 'prompt')[1]).toContain('STEER');
});

test('the members are listed with no argument or env value', () => {
  const box = new PanelBox();
  const secret = { env: { KEY: 'SECRET' }, cliArgs: ['SECRET'] };
  box.seat([box.shell('here', '', secret), box.shell('gone', '', { ...secret, cliCommand: 'no-such-model' })]);
  const output = box.sh(`${SWARM} panel-members --json`);
  expect(JSON.parse(output).agents.map(({ status }) => status)).toEqual(['ready', 'unavailable']);
  expect(output).not.toContain('SECRET');
});

test("a project's files add no member", () => {
  const config = JSON.stringify({ agents: [{ id: 'planted', type: 'cli', cliCommand: 'sh' }] });
  const paths = ['agents.config.json', 'config/agents.config.json', '.claude/agents.config.json'];
  const box = new PanelBox(Object.fromEntries(paths.map((path) => [path, config])));
  expect(JSON.parse(box.sh(`${SWARM} panel-members --json`)).agents.map(({ id }) => id)).toEqual(['sonnet', 'haiku']);
});
