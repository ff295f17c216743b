import { expect, test } from 'vitest';
import { follow, gated, toGit } from '../../test/harness/real-work.ts';

test('autopilot turned on in the middle of a merge makes its branch afterwards', async () => {
  const driver = gated();
  driver.box.sh('git switch -qc theirs && echo theirs > src/app.ts && git commit -qam theirs && git switch -q main');
  await driver.toImplement();
  await driver.implement({ 'src/app.ts': 'ours\n' });
  await toGit(driver);
  driver.box.sh('git commit -qam ours; git merge theirs || true');
  expect((await driver.type('autopilot', 'on')).text).toContain('Autopilot is on');
  driver.box.sh('git merge --abort');
  expect((await driver.swarm('status')).data.blocked.rule).toBe('git.branch');
  expect((await driver.swarm('next')).text).toContain('Created the branch swarm/add-rate-limiting.');
  expect((await follow(driver)).decision).toBe('allow');
});

test('restating the task with --autopilot does all that turning it on does', async () => {
  const driver = gated();
  driver.box.sh('git push -q origin main:topic');
  await driver.type('orchestrate', 'add a limit');
  driver.box.sh('git switch -q topic');
  expect((await driver.type('orchestrate', 'add rate limiting --autopilot')).text).toContain('these need no prompt');
  expect(driver.workflow).toMatchObject({ task: 'add rate limiting', autopilot: true, branch: 'topic' });
  expect((await driver.swarm('log')).text).toMatch(/autopilot.*on/);
});
