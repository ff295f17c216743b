import { expect, test } from 'vitest';
import { readLine, smallProject } from '../../../test/harness/command-examples.ts';
import { Sandbox } from '../../../test/harness/sandbox.ts';
import { readCommand } from '../read-command.ts';

function withMessage(body: string): string {
  return `git commit -m "$(cat <<'EOF'\n${body}\nEOF\n)"`;
}

test.each([
  'swarm status --json',
  'swarm accept --all && swarm next 2>&1',
  'swarm next 2>&1 | tail -20',
  'swarm diff | head -n 100 && swarm status | tail',
  "swarm start 'Fix the `x` (y)'",
  "swarm plan set - <<'PLAN'\n$(not run)\nPLAN",
  'git status -sb; git diff --stat HEAD~1\ngit log --oneline -10 main..HEAD',
  "git add -A && git commit -qm 'a; b' && git push -u origin HEAD",
  "git add 'app/[id]/page.tsx'",
  withMessage('fix(auth): don\'t drop `$token` (#12)\n\nIt said "no".'),
  withMessage('Steps:\n1) one\n2) two'),
  "git commit -F - <<'E'\na\nE",
])('%j is plain', async (command) => {
  expect((await readLine(command)).plain).toBe(/(^|&& |; ?|\n)git /.test(command) ? 'with-git' : 'swarm');
});

test.each([
  '',
  'swarm status; ls',
  'swarm status || git status',
  'swarm status | cat',
  'swarm status &',
  '(swarm status)',
  'time swarm status',
  './swarm status',
  'PATH=. swarm status',
  'swarm() { true; }; swarm status',
  'cd src',
  'swarm status | tail a',
  'swarm status | tail -f',
  'swarm status | head -5 > a',
  'swarm status | head -5 | sh',
  'ls | head -5',
  '! swarm status | head',
  'swarm status > a',
  'swarm plan set - < a',
  'swarm status 2>&a',
  'swarm start "$A"',
  'swarm start `a`',
  'swarm start $=A',
  'swarm start ~/a',
  'swarm start "unclosed',
  'swarm status\rls',
  'swarm plan set - <<E\n$(a)\nE',
  "swarm plan set - <<'E'\nnever closed",
  'git add *',
  'git add {a,b}',
  'git add -f .env',
  'git -C src status',
  'git -c core.pager=a log',
  'git checkout main',
  'git diff --output=a',
  'git diff --outp=a',
  'git diff --ext-diff',
  'git diff --no-index a b',
  'git diff /etc/hosts README.md',
  'git diff ../a README.md',
  `git diff -${'s'.repeat(70)}Oa`,
  "git log '--format=%G?'",
  'git commit -F notes.txt',
  'git commit -aFnotes.txt',
  'git commit -nm a',
  'git push --receive-pack=a',
  'git push https://example.com/a.git',
  'git push ../other',
  'git diff "$(cat <<\'E\'\n--output=a\nE\n)"',
  'git commit -m "$(cat a <<\'E\'\nb\nE\n)"',
  'git commit -m "$(cat <<\'E\'\nb\nE\nls\n)"',
  'git commit -m "$(cat <<\'E\' > a\nb\nE\n)"',
  'git commit -m "$(cat <<E\n`a`\nE\n)"',
  withMessage('EOF)"; ls; echo "$(cat <<\'EOF\''),
  withMessage('a)"; ls; echo "(b'),
])('%j is not plain', async (command) => {
  expect((await readLine(command)).plain).toBe(false);
});

test('a PowerShell line is never plain', async () => {
  expect((await readLine('swarm status', smallProject(), 'PowerShell')).plain).toBe(false);
});

test('a line may open with a cd that stays in its checkout', () => {
  const box = new Sandbox();
  box.sh('ln -s ../home out && mkdir src/deep && ln -s src/deep link && git init -q nested');
  const isPlain = (folder) => readCommand(`cd ${folder} && swarm next`, 'bash', `${box.repo}/src`).plain === 'swarm';
  const inside = [box.repo, '..', 'deep', '../src'];
  const others = [box.home, '../..', '../out', '../nested', '../link/../..', '-', '~', '$A', ''];
  expect([...inside, ...others].filter(isPlain)).toEqual(inside);
});
