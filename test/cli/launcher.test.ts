import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { receiptFile, writeReceipt } from '../../src/live/receipts.ts';
import { bash, write } from '../harness/calls.ts';
import { builtCopy, swarmAt } from '../harness/plugin-copy.ts';
import { PLUGIN_ROOT, Sandbox, writeFiles } from '../harness/sandbox.ts';

const SESSION = 'one';
const which = (program) => execFileSync('sh', ['-c', `command -v ${program} || true`], { encoding: 'utf8' }).trim();
const tool = ({ name, input }) => ({ hook_event_name: 'PreToolUse', tool_name: name, tool_input: input });
const typed = (name) => ({ hook_event_name: 'UserPromptExpansion', command_name: `agent-swarm:${name}` });

/** A machine whose PATH has the basic programs, and a `node` that is real, missing, or this script. */
function machine({ node = 'real', active = false, timeout = true, shell = 'sh', root = PLUGIN_ROOT } = {}) {
  const box = new Sandbox();
  const path = join(box.root, 'path');
  const state = join(box.pluginHome, '.state');
  mkdirSync(path);
  for (const name of ['cat', 'sleep', 'mkdir', 'rm', 'git', ...(timeout ? ['timeout'] : [])].filter(which)) {
    symlinkSync(which(name), join(path, name));
  }
  if (node === 'real') symlinkSync(process.execPath, join(path, 'node'));
  else if (node !== 'missing') {
    writeFiles(path, { node: `#!/bin/sh\n${node}\n` });
    chmodSync(join(path, 'node'), 0o755);
  }
  if (active) swarmAt(join(PLUGIN_ROOT, 'bin/swarm'), box, ['start', 'a task', '--session', SESSION]);
  async function launch(kind, event, { holdOpen = false, pid = '7', more = {}, ending = '' } = {}) {
    const env = { PATH: path, HOME: box.home, CLAUDE_CODE_SESSION_ID: SESSION, CLAUDE_PID: pid, ...more };
    const child = spawn(which(shell), [join(root, 'hooks/launch.sh'), kind], { cwd: box.repo, env });
    const input = JSON.stringify({ session_id: SESSION, cwd: box.repo, transcript_path: '/git/swarm.jsonl', ...event });
    child.stdin.on('error', () => {})[holdOpen ? 'write' : 'end'](input + ending);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { code, stdout, stderr };
  }
  return { box, state, launch };
}

describe.each(['sh', 'bash'])('under %s, with no workflow', (shell) => {
  const { launch } = machine({ node: 'echo started', shell });
  const startsNode = async (kind, event) => (await launch(kind, event)).stdout === 'started\n';

  test.each([
    'ls',
    'cat .gitignore',
    'rm .gitignore',
    'cd ~/github/app && npm test',
    'ls ~/git/app .git',
    'echo digit legit high swarming',
    'cat ~/agent-swarm/README.md',
  ])('%j starts no Node', async (command) => {
    expect(await startsNode('shell', tool(bash(command)))).toBe(false);
  });

  test.each([
    'git reset --hard',
    'ls\ngit reset --hard',
    'true;\tgit clean -f',
    '/usr/bin/git push -f',
    '"git" push -f',
    'Git.exe push -f',
    'echo $(git stash drop)',
    'git-filter-repo --force',
    'bfg --delete-files x',
    'rm -rf .git',
    'rm -rf .*',
    'chmod -x .git/hooks/pre-commit',
    'echo exit > .git/hooks/pre-commit',
    'npx lefthook uninstall',
    'npm version patch --no-commit-hooks',
    'gh repo delete',
    'glab repo delete',
    'hub push -f',
    'swarm approve',
    'node ~/agent-swarm/bin/swarm approve',
  ])('%j is judged', async (command) => {
    expect(await startsNode('shell', tool(bash(command)))).toBe(true);
  });

  test('discarding a worktree is judged', async () => {
    const input = { action: 'remove', discard_changes: true };
    expect(await startsNode('shell', tool({ name: 'ExitWorktree', input }))).toBe(true);
  });

  test.each(['tool', 'agent', 'event', 'start'])('a hook of kind %s starts no Node', async (kind) => {
    expect(await startsNode(kind, tool(write('git swarm')))).toBe(false);
  });
});

test.concurrent.each([
  ['with', true],
  ['without', false],
])('%s `timeout`, input that is held open is still judged', async (_, timeout) => {
  const { launch } = machine({ active: true, timeout });
  expect((await launch('tool', tool(write('src/a.ts')), { holdOpen: true })).stdout).toContain('"deny"');
  expect((await launch('tool', tool(write('src/a.ts', 'x'.repeat(2_000_000))))).stdout).toContain('"deny"');
});

test('from a client that the mod vouches for, one line is read with no other process', async () => {
  const { box, launch } = machine({ active: true });
  rmSync(join(box.root, 'path/cat'));
  const options = { holdOpen: true, ending: '\n', more: { AGENT_SWARM_LINE_CLIENT: '7' } };
  expect((await launch('tool', tool(write('src/a.ts', 'a\\b\n')), options)).stdout).toContain('"deny"');
});

describe.each([
  ['is missing', 'missing'],
  ['exits with 2', 'exit 2'],
  ['is killed', 'kill -9 $$'],
])('when Node %s', (_, node) => {
  test('nothing is blocked outside a workflow', async () => {
    expect((await machine({ node }).launch('shell', tool(bash('git status')))).code).toBe(1);
  });

  test('inside one, calls are blocked, but not a report or the end of a turn, and stop lifts the rules', async () => {
    const { launch } = machine({ node, active: true });
    for (const kind of ['shell', 'tool', 'agent', 'own']) {
      const blocked = await launch(kind, tool(write('a', '"tool_name":"SubagentHandback"')));
      expect(blocked).toMatchObject({ code: 2, stderr: expect.stringContaining('/agent-swarm:stop') });
    }
    expect((await launch('tool', tool({ name: 'SubagentHandback', input: {} }))).code).toBe(1);
    expect((await launch('event', { hook_event_name: 'Stop' })).code).toBe(1);
    expect((await launch('command', typed('stop'))).stderr).toContain('The workflow is stopped');
    expect((await launch('tool', tool(write('a')))).code).toBe(0);
  });
});

describe.each(['sh', 'bash'])('under %s, a receipt', (shell) => {
  const { box, launch } = machine({ node: 'echo started', active: true, shell });
  const call = { permission_mode: 'default', agent_id: undefined, ...tool(bash('ls *')), tool_use_id: 'toolu_1' };
  function leave() {
    box.enter();
    const event = { ...call, session_id: SESSION, cwd: box.repo, client_pid: 7 };
    writeReceipt(receiptFile(event), event, { systemMessage: '100%s \\ "é"' });
  }

  test('answers its call, once', async () => {
    leave();
    expect(JSON.parse((await launch('shell', call)).stdout)).toEqual({ systemMessage: '100%s \\ "é"' });
    expect((await launch('shell', call)).stdout).toBe('started\n');
  });

  test.each([
    ['input', { tool_input: { command: 'ls > a' } }],
    ['field', { tool_input: { command: 'ls *', run_in_background: true } }],
    ['tool', { tool_name: 'Monitor' }],
    ['call', { tool_use_id: 'toolu_12' }],
    ['folder', { cwd: '/' }],
    ['permission mode', { permission_mode: 'plan' }],
    ['agent', { agent_id: 'a1' }],
  ])('does not answer for another %s', async (_, change) => {
    leave();
    expect((await launch('shell', { ...call, ...change })).stdout).toBe('started\n');
  });

  test('does not answer in a nested client', async () => {
    leave();
    expect((await launch('shell', call, { pid: '8' })).stdout).toBe('started\n');
  });
});

test('a copy that was never built says how to finish, and blocks nothing', async () => {
  const root = builtCopy();
  rmSync(join(root, 'dist'), { recursive: true });
  const { launch } = machine({ active: true, root });
  expect(await launch('tool', tool(write('src/a.ts')))).toEqual({ code: 0, stdout: '', stderr: '' });
  expect((await launch('start', {})).stdout).toContain('npm run setup');
});

test('each run touches last-hook', async () => {
  const { launch, state } = machine();
  await launch('start', {});
  await launch('tool', {});
  utimesSync(join(state, 'last-hook'), 0, 0);
  await launch('tool', {});
  expect(statSync(join(state, 'last-hook')).mtimeMs).toBeGreaterThan(0);
});

describe('compiled code', () => {
  const refuses = async ({ launch }) => (await launch('tool', tool(write('src/a.ts')))).stdout.includes('"deny"');
  const cached = ({ state }) =>
    readdirSync(join(state, 'compiled'), { recursive: true }).filter((name) => name.includes('/hook-'));

  test('is saved once by first runs that race', async () => {
    const setup = machine({ active: true });
    expect(await Promise.all([setup, setup, setup].map(refuses))).toEqual([true, true, true]);
    expect(cached(setup)).toHaveLength(1);
  });

  test('is replaced where V8 rejects it', async () => {
    const setup = machine({ active: true });
    await refuses(setup);
    const file = join(setup.state, 'compiled', cached(setup)[0]);
    writeFiles('/', { [file]: 'from another Node' });
    expect(await refuses(setup)).toBe(true);
    expect(statSync(file).size).toBeGreaterThan(1000);
  });

  test('is done without where it cannot be saved', async () => {
    const setup = machine({ active: true });
    rmSync(join(setup.state, 'compiled'), { recursive: true, force: true });
    writeFiles(setup.state, { compiled: 'not a folder' });
    expect(await refuses(setup)).toBe(true);
  });

  test('is dropped after a crash', async () => {
    const { launch, state } = machine({ active: true, node: 'kill -SEGV $$' });
    writeFiles(state, { 'compiled/build/hook': 'damaged' });
    await launch('tool', tool(write('a')));
    expect(existsSync(join(state, 'compiled'))).toBe(false);
  });
});
