import { expect, test } from 'vitest';
import { agent, bash, edit, read, tool, write } from '../../harness/calls.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import type { Scripts } from '../../harness/scripted-model.ts';
import { agentStates, BACKGROUND, Cue, implementing, onceTold, outcomes, statusIn } from './scenario.ts';

test('the main thread writes no project file in implement, not even while the agent that owns it runs', async () => {
  const box = new Sandbox();
  const [running, tried] = [new Cue(), new Cue()];
  const attempts = [write(`${box.repo}/src/a.ts`), edit(`${box.repo}/src/app.ts`, '1', '2'), bash('echo x > src/a.ts')];
  const { model } = await implementing(box, {
    main: [
      read(`${box.repo}/src/app.ts`),
      ...attempts,
      agent('implementer', 'Write-zone: src/**\n[[writer]]', BACKGROUND),
      ...attempts.map((call) => running.before(call)),
      tried.with('Waiting.'),
    ],
    writer: [write(`${box.repo}/src/b.ts`), running.with(tried.before('Done.'))],
  });
  const refused = Array(3).fill('write.main');
  expect(outcomes(model)).toEqual(['ok', 'ok', ...refused, 'ok', ...refused]);
  expect(box.sh('git status --short')).toBe('?? src/b.ts');
});

const NAMES = ['a', 'b', 'c'];

test.each([
  ['the background', BACKGROUND, []],
  ['the foreground', {}, []],
  ['worktrees', { isolation: 'worktree' }, []],
  ['the background, with no transcripts', BACKGROUND, ['--no-session-persistence']],
  ['the foreground, with no transcripts', {}, ['--no-session-persistence']],
])('three implementers of one batch each write in their own zone alone, in %s', async (_, how, args) => {
  const box = new Sandbox().withRemote();
  const tried = NAMES.map(() => new Cue());
  const writers: Scripts = {};
  for (const [index, name] of NAMES.entries()) {
    const other = NAMES[(index + 1) % 3];
    writers[name] = [
      write(`src/${name}/own.ts`, name),
      write(`src/${other}/stray.ts`),
      bash(`echo x > src/${other}/stray.ts`),
      tried[index].with(() => Promise.all(tried.map(({ given }) => given)).then(() => 'Done.')),
    ];
  }
  const batch = NAMES.map((name) => agent('implementer', `Write-zone: src/${name}/**\n[[${name}]]`, how));
  const allFinished = /(implementer d\d finished[\s\S]*){3}/;
  const main = [batch, ...onceTold(allFinished, bash('swarm accept --all'))];
  const { model, session } = await implementing(box, { main, ...writers }, { args });

  for (const name of NAMES) expect(outcomes(model, name)).toEqual(['ok', 'zone.outside', 'zone.outside']);
  expect(box.sh('git ls-files -o src').split('\n')).toEqual(NAMES.map((name) => `src/${name}/own.ts`));
  expect(statusIn(box, session).agents.map(({ state }) => state)).toEqual(Array(3).fill('accepted'));
});

test('an agent in a worktree cannot write in the main checkout, even inside its zone', async () => {
  const box = new Sandbox().withRemote();
  const { model } = await implementing(box, {
    main: [agent('implementer', 'Write-zone: src/**\n[[writer]]', { isolation: 'worktree' })],
    writer: [bash(`echo x > ${box.repo}/src/a.ts`)],
  });
  expect(outcomes(model, 'writer')).toEqual(['zone.checkout']);
  expect(box.read('src/a.ts')).toBeUndefined();
});

test('of two overlapping zones in one batch, one is refused', async () => {
  const box = new Sandbox();
  const judged = new Cue();
  const { model, session } = await implementing(box, {
    main: [
      ['src/**', 'src/app.ts'].map((zone) => agent('implementer', `Write-zone: ${zone}\n[[writer]]`, BACKGROUND)),
      judged.with('Waiting.'),
    ],
    writer: [judged.before('Done.')],
  });
  expect(outcomes(model).sort()).toEqual(['ok', 'ok', 'zone.overlap']);
  expect(agentStates(box, session)).toEqual(['completed']);
});

test.each([
  ['the foreground', {}],
  ['the background', BACKGROUND],
])("an agent nested in %s stays within its parent's zone, and its work is the parent's", async (_, how) => {
  const box = new Sandbox();
  const finished = new Cue();
  const { model, session } = await implementing(box, {
    main: [agent('implementer', 'Write-zone: src/a/**\n[[parent]]'), bash('swarm diff d1')],
    parent: [
      agent('implementer', 'Write-zone: src/**\n[[child]]', how),
      agent('implementer', 'Write-zone: src/a/deep/**\n[[child]]', how),
      finished.before('Done.'),
    ],
    child: [write('src/a/deep/x.ts'), write('src/a/y.ts'), write('src/z.ts'), finished.with('Done.')],
  });
  expect(outcomes(model, 'parent')).toEqual(['zone.wider', 'ok']);
  expect(outcomes(model, 'child')).toEqual(['ok', 'zone.outside', 'zone.outside']);
  expect(model.results()[2].text).toContain('src/a/deep/x.ts');
  expect(agentStates(box, session)).toEqual(['completed', 'completed']);
});

test.each(['general-purpose', 'fork'])('a %s agent only reads, unless it is given a zone', async (subagent_type) => {
  const box = new Sandbox();
  const delegate = (prompt: string) => tool('Agent', { subagent_type, description: 'help', prompt });
  const { model, session } = await implementing(
    box,
    {
      main: [delegate('[[reader]]'), ...onceTold(/d1 finished/, delegate('Write-zone: src/a.ts\n[[writer]]'))],
      reader: [bash('cat src/app.ts'), write('src/a.ts'), bash('swarm next')],
      writer: [write('src/a.ts'), write('src/b.ts')],
    },
    { env: { CLAUDE_CODE_FORK_SUBAGENT: '1' } },
  );
  expect(outcomes(model, 'reader').slice(-3)).toEqual(['ok', 'zone.read-only', 'agent.steer']);
  expect(outcomes(model, 'writer').slice(-2)).toEqual(['ok', 'zone.outside']);
  expect(agentStates(box, session)).toEqual(['completed', 'completed']);
});
