import { tmpdir } from 'node:os';
import { expect, test, vi } from 'vitest';
import { runProcess } from './run-process.ts';

const sh = (command: string, more = {}) =>
  runProcess({ command, args: [], shell: true, cwd: tmpdir(), env: process.env, timeoutMs: 20_000, ...more });
const ends = (pid: string) =>
  vi.waitFor(async () => expect((await sh(`ps -o stat= -p ${Number(pid)}`)).stdout).toMatch(/^(Z|$)/), 5000);

test('gives the code and both streams, and passes the input', async () => {
  const result = await sh('cat; echo no >&2; exit 3', { input: 'é' });
  expect(result).toMatchObject({ outcome: 'exited', code: 3, stdout: 'é', stderr: 'no\n' });
});

test('a program that reads no input, or is given none, still ends', async () => {
  expect(await sh('true', { input: 'x'.repeat(1e6) })).toMatchObject({ outcome: 'exited', code: 0 });
  expect(await sh('cat')).toMatchObject({ outcome: 'exited', code: 0 });
});

test('a program that is not there is missing', async () => {
  expect(await sh('no-such-program', { shell: false })).toMatchObject({ outcome: 'missing', code: null });
});

test('a timeout ends the grandchildren too', async () => {
  const result = await sh('sleep 30 & echo $!; wait', { timeoutMs: 500 });
  expect(result.outcome).toBe('timeout');
  await ends(result.stdout);
});

test('cancelling ends a descendant that has a session of its own', async () => {
  const controller = new AbortController();
  const script = `console.log('' + require('child_process').spawn('sleep', ['30'], { detached: true }).pid)`;
  const result = await sh(`node -e "${script}"`, { signal: controller.signal, onOutput: () => controller.abort() });
  expect(result.outcome).toBe('cancelled');
  await ends(result.stdout);
});

test('endless output is a flood', async () => {
  expect((await sh('yes', { maxBytes: 100_000 })).outcome).toBe('flooded');
});

test('a background process that holds the pipes does not hold the result', async () => {
  const result = await sh('sleep 30 & echo $!');
  process.kill(Number(result.stdout));
  expect(result).toMatchObject({ outcome: 'exited', code: 0 });
});
