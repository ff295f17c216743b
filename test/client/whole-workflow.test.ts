import { expect, test } from 'vitest';
import { agent, bash, write } from '../harness/calls.ts';
import { runClient } from '../harness/run-client.ts';
import { Sandbox } from '../harness/sandbox.ts';

test('a task goes from intake to done, and its commit reaches the remote', async () => {
  const box = new Sandbox().withRemote().configure({ gates: [{ name: 'test', command: 'test -f src/limit.ts' }] });
  const scripts = {
    main: [
      bash('swarm next --size simple'),
      agent('explorer', 'Find the app. [[explorer]]'),
      bash('swarm next'),
      bash("swarm plan set - <<'EOF'\nAdd src/limit.ts.\nEOF"),
      bash('swarm next'),
      'The plan waits for you.',
    ],
    explorer: [bash('grep -rn export src'), 'src/app.ts:1 is the entry.'],
    build: [
      bash('swarm next'),
      agent('implementer', 'Write-zone: src/limit.ts\n[[implementer]]', { model: 'opus' }),
      bash('swarm accept --all && swarm next'),
      agent('reviewer', '[[reviewer]]'),
      bash('swarm next'),
      bash('git add -A && git commit -m "Add rate limiting"'),
      bash('git push -u origin main'),
      'The push waits for you.',
    ],
    implementer: [write(`${box.repo}/src/limit.ts`, 'export const limit = 10;\n'), 'Added it.'],
    reviewer: [bash('swarm diff'), 'No findings.\nVerdict: approve'],
    ship: [bash('git push -u origin main'), bash('swarm next'), bash('swarm status --json')],
  };

  const design = await runClient(box, { scripts, prompt: '/agent-swarm:orchestrate add rate limiting [[main]]' });
  expect(design.model.results().map(({ error }) => error)).toEqual([false, false, false, false, true]);
  expect(design.model.results()[4].text).toContain('[checkpoint.pending]');

  const resume = design.session;
  const build = await runClient(box, { scripts, resume, prompt: '/agent-swarm:approve [[build]]' });
  expect(build.model.results('build').map(({ error }) => error)).toEqual([...Array(6).fill(false), true]);
  expect(build.model.results('build')[6].text).toMatch(/checkpoint\.pending[\s\S]*Add rate limiting[\s\S]*test passed/);
  expect(build.model.requests.find(({ script }) => script === 'implementer').body.model).toContain('sonnet');
  expect(build.model.seen('implementer')).toMatch(/Add src\/limit\.ts\.[\s\S]*src\/app\.ts:1 is the entry/);
  expect(build.model.results('reviewer')[0].text).toContain('+export const limit = 10;');
  expect(box.sh('git -C ../origin log --format=%s main')).toBe('init');

  const ship = await runClient(box, { scripts, resume, prompt: '/agent-swarm:approve [[ship]]' });
  expect(JSON.parse(ship.model.results('ship')[2].text).phase).toBe('done');
  expect(box.sh('git -C ../origin show main:src/limit.ts')).toBe('export const limit = 10;');
});
