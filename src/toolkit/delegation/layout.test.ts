import { expect, test } from 'vitest';
import { Sandbox } from '../../../test/harness/sandbox.ts';
import { Layout } from './layout.ts';

const paths = [
  'src/auth/login.ts',
  'src/auth/index.ts',
  'src/db/index.ts',
  'test/db/a.ts',
  'app/[id]/my page.tsx',
  'src/ü.ts',
];
const box = new Sandbox(Object.fromEntries(paths.map((path) => [path, ''])));
const layout = new Layout(box.repo);

test.each([
  ['Fix (src/auth/login.ts:12).', ['src/auth/login.ts']],
  ['Fix login.ts, and index.ts', ['src/auth/login.ts']],
  [`Fix ${box.repo}/src/ü.ts and ./src/db/`, ['src/ü.ts', 'src/db/**']],
  ['Fix `app/[id]/my page.tsx`', ['app/[id]/my page.tsx']],
  ['Add src/limit/window.ts and src/**/*.css', ['src/limit/window.ts', 'src/**/*.css']],
  ['Use Node.js and/or https://example.com/a.js, e.g. ../x/y.ts or /etc/a.conf', []],
])('"%s" names %j', (text, named) => {
  expect(layout.namedPaths(text)).toEqual(named);
});

test('a word stands for a folder only where one folder has that name', () => {
  expect(layout.namedFolders('Harden Auth and the db.')).toEqual(['src/auth/**']);
});
