import { expect, test } from 'vitest';
import { scratchFolder, writeFiles } from '../../../test/harness/sandbox.ts';
import { detectGates } from './detect-gates.ts';

const manifest = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });

function detect(files) {
  const root = scratchFolder();
  writeFiles(root, files);
  return detectGates(root);
}

test.each([
  ['nothing', {}, []],
  [
    'npm',
    manifest({ test: 'vitest', lint: 'eslint .', typecheck: 'tsc', dev: 'vite' }),
    ['npm run typecheck', 'npm run lint', 'npm test'],
  ],
  ['pnpm', { ...manifest({ test: 'jest' }), 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ['a declared manager', manifest({ 'type-check': 'tsc' }, { packageManager: 'yarn@4.1.0' }), ['yarn run type-check']],
  ['bun', { ...manifest({ test: 'vitest' }), 'bun.lock': '' }, ['bun run test']],
  ["npm's placeholder", manifest({ test: 'echo "Error: no test specified" && exit 1', lint: 'echo todo' }), []],
  [
    'watch modes',
    manifest({ test: 'jest --watch', 'test:ci': 'jest --watchAll=false', tsc: 'tsc -w' }),
    ['npm run test:ci'],
  ],
  ['a fix mode one call away', manifest({ lint: 'npm run fix', fix: 'eslint --fix .' }), []],
  ['a script that runs another', manifest({ test: 'yarn lint && jest', lint: 'eslint .' }), ['npm test']],
  ['a pre-script', manifest({ pretest: 'run-s lint:*', test: 'ava', 'lint:types': 'tsc' }), ['npm test']],
  ['a check of everything', manifest({ check: 'npm run tsc && npm test', tsc: 'tsc', test: 'ava' }), ['npm run check']],
  ['a manifest with a BOM', { 'package.json': '\uFEFF{"scripts":{"test":"ava"}}\r\n' }, ['npm test']],
  ['a broken manifest', { 'package.json': '{"scripts":' }, ['npm test']],
  ['pytest', { 'tests/test_a.py': '' }, ['python3 -m pytest']],
  ['a virtual environment', { 'pytest.ini': '', '.venv/bin/python': '' }, ['.venv/bin/python -m pytest']],
  ['uv', { 'pyproject.toml': 'dev = ["pytest"]', 'uv.lock': '' }, ['uv run pytest']],
  ['poetry', { 'pyproject.toml': '[tool.poetry]\n[tool.pytest.ini_options]' }, ['poetry run pytest']],
  ['Python without tests', { 'pyproject.toml': '[project]' }, []],
  ['a cargo workspace', { 'Cargo.toml': '[workspace]' }, ['cargo test --workspace']],
  ['go', { 'go.mod': '' }, ['go vet ./...', 'go test ./...']],
  [
    'make',
    { Makefile: 'test := 1\r\nlint:\r\n\tshellcheck *\r\ncheck: all\r\n\t./run\r\n' },
    ['make lint', 'make check'],
  ],
  [
    'make around go',
    { 'go.mod': '', Makefile: 'test: vet\n\t$(GO) test -race ./...\nvet:\n\tgo vet ./...' },
    ['make test'],
  ],
  ['make around a script', { 'Cargo.toml': '', Makefile: 'test:\n\t./ci.sh' }, ['cargo test']],
  ['npm around make', { ...manifest({ test: 'make test' }), Makefile: 'test:\n\tmocha' }, ['npm test']],
  ['a make target that rewrites', { Makefile: 'lint:\n\tblack .\n' }, []],
])('%s', (_, files, commands) => {
  expect(detect(files).map(({ command }) => command)).toEqual(commands);
});

test('gates of one kind get different names', () => {
  const gates = detect({ ...manifest({ test: 'jest', lint: 'eslint .' }), 'Cargo.toml': '' });
  expect(gates.map(({ name }) => name)).toEqual(['lint', 'test-npm', 'test-cargo']);
});
