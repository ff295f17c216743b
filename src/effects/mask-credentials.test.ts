import { expect, test } from 'vitest';
import { loggable } from './mask-credentials.ts';

test.each([
  'API_TOKEN=hunter2 npm publish',
  'export DB_PASSWORD="a hunter2"',
  'PGPASSWORD=hunter2 psql',
  "$env:OPENAI_API_KEY = 'hunter2'",
  'git clone https://me:hunter2@example.com/a.git',
  "curl -H 'Authorization: Basic hunter2' example.com",
  'curl -H "X-Api-Key: hunter2" example.com',
  'curl -su me:hunter2 example.com',
  "curl 'https://example.com/?a=1&access_token=hunter2'",
  `curl -d '{"password": "hunter2"}' example.com`,
  'deploy --token hunter2',
  'deploy --client-secret=hunter2',
  'mysql -u root -phunter2',
  'docker login -p hunter2',
  'npm config set //example.com/:_authToken hunter2',
  'aws configure set aws_secret_access_key hunter2',
  'gh secret set NAME --body hunter2',
  `deploy ghp_hunter2${'a'.repeat(30)}`,
  "cat > a <<'E'\nhunter2\nE",
  'cat > a <<-E\n\tone\n\thunter2',
  'cat <<A <<B > a\none\nA\nhunter2\nB',
  'echo "hunter2" > a',
  "printf '%s\\n' one hunter2 | tee a",
  'tee a <<< hunter2',
  `python3 -c "open('a', 'w').write('hunter2')"`,
  `node --input-type=module -e 'f("hunter2")'`,
  "sed -i -e 's/a/b/' -e 's/c/hunter2/' a",
  "perl -pi -e 's/a/hunter2/' a",
  "Set-Content a.txt 'hunter2'",
  "'hunter2' > a.txt",
  `echo '${'a '.repeat(100)}hunter2${' a'.repeat(5000)}' > a`,
])('the log does not keep the secret of %j', (command) => {
  expect(loggable(command)).not.toContain('hunter2');
});

test.each([
  'git commit -m "Count tokens" && git push -u origin main',
  'mkdir -p src/auth',
  'rg -n password src',
  'cat "$PWD/a" > b',
])('%j is kept as it is', (command) => {
  expect(loggable(command)).toBe(command);
});

test.each([
  ["cat > a <<'E'\nbody\nE\nnpm test", "cat > a <<'E' … npm test"],
  ["sed -i 's/a/b/' src/app.ts", 'sed -i … src/app.ts'],
  ['echo a > b', 'echo … > b'],
])('%j keeps its targets and later commands', (command, kept) => {
  expect(loggable(command)).toBe(kept);
});

test('a long command becomes one short line without escape sequences', () => {
  expect(loggable(`ls \x1b[31m${'a\n'.repeat(100_000)}`)).toMatch(/^ls (?:a ){100,200}a?…$/);
});
