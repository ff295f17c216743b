import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PLUGIN_ROOT } from '../harness/sandbox.ts';
import { PanelBox } from './panel-box.ts';
import { serve } from './serve.ts';

const SWARM = `${join(PLUGIN_ROOT, 'bin/swarm')} --session s1`;
const REVIEW = { mode: 'review', topic: 'Check it.' };

async function inWorkflow() {
  const box = new PanelBox();
  box.seat([box.cli('ann', '[high] src/app.ts:1 Wrong constant'), box.cli('bob', '[low] app.ts:1 Wrong constant')]);
  box.sh(`${SWARM} start "Change the constant" --size trivial && echo "THE-PLAN" | ${SWARM} plan set -`);
  box.write({ 'src/app.ts': 'export const a = 2;\n', 'src/new.ts': 'NEW-FILE\n' });
  const state = () => JSON.parse(box.read(join(box.pluginHome, '.state/sessions/s1/session.json')));
  return { box, state, client: await serve(box, { CLAUDE_CODE_SESSION_ID: 's1' }) };
}

test('a review is sent the plan and the diff, and its findings are recorded', async () => {
  const { box, client, state } = await inWorkflow();
  const { workflow } = await client.call('orchestrate', { ...REVIEW, context: 'GIVEN', rounds: 1 });
  expect(box.logged('ann', 'prompt')[0]).toMatch(/GIVEN.*THE-PLAN.*\+export const a = 2;.*\+NEW-FILE/s);
  expect(state().panel).toEqual({
    tree: workflow.tree,
    findings: [{ severity: 'high', text: 'src/app.ts:1 Wrong constant', members: ['ann', 'bob'] }],
  });
});

test('findings stay with the tree that was reviewed, from the first round on', async () => {
  const { box, client, state } = await inWorkflow();
  const { session_id } = await client.call('orchestrate', REVIEW);
  const { tree } = state().panel;
  box.write({ 'src/app.ts': 'export const a = 3;\n' });
  await client.call('orchestrate_respond', { session_id, response: 'Deeper.' });
  expect(state().panel.tree).toBe(tree);
  expect((await client.call('orchestrate', REVIEW)).workflow.tree).not.toBe(tree);
});

test.each(['quick', 'debate'])('a %s panel is sent nothing of the workflow', async (mode) => {
  const { box, client, state } = await inWorkflow();
  await client.call('orchestrate', { mode, topic: 'T', rounds: 1 });
  expect(box.logged('ann', 'prompt')[0]).not.toMatch(/THE-PLAN|NEW-FILE/);
  expect(state().panel).toBeUndefined();
});

test('a review that outlives its workflow still returns its findings', async () => {
  const { box, client } = await inWorkflow();
  const { session_id } = await client.call('orchestrate', REVIEW);
  box.write({ [join(box.pluginHome, '.state/sessions/s1/ended')]: '' });
  const result = await client.call('orchestrate_respond', { session_id, response: 'Deeper.' });
  expect(result).toMatchObject({ findings: [{ severity: 'high' }], workflow: { recorded: false } });
});
