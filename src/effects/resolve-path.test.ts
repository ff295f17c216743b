import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { makeProject } from '../../test/harness/command-examples.ts';
import { resolvePath, respell } from './resolve-path.ts';

const root = makeProject({ 'src/deep/a.ts': '' });
symlinkSync('src/deep', `${root}/link`);
symlinkSync('src/new/b.ts', `${root}/dangling`);
symlinkSync('loop', `${root}/loop`);

test.each([
  ['./src//deep/', 'src/deep'],
  ['link/a.ts', 'src/deep/a.ts'],
  ['link/new/b.ts', 'src/deep/new/b.ts'],
  ['link/../b.ts', 'src/b.ts'],
  ['missing/../link/b.ts', 'src/deep/b.ts'],
  ['dangling', 'src/new/b.ts'],
  ['loop/a', 'loop/a'],
  ['src/deep/a.ts/b', 'src/deep/a.ts/b'],
])('%j leads to %j', (path, real) => {
  expect(resolvePath(path, root)).toBe(`${root}/${real}`);
});

test('a tilde is the home folder', () => {
  expect(resolvePath('~/a', root)).toBe(`${respell(realpathSync(homedir()))}/a`);
});

test.runIf(existsSync(`${root}/SRC`))('letter case is that on disk where the file system ignores it', () => {
  expect(resolvePath('SRC/Deep/new.ts', root)).toBe(`${root}/src/deep/new.ts`);
});

test('a drive letter and its POSIX spelling are one path', () => {
  expect(resolvePath('C:\\work\\app\\src\\a.ts', root)).toBe(resolvePath('src/a.ts', '/c/work/app'));
  expect(resolvePath('..\\b.ts', 'c:\\work\\app\\src')).toBe(resolvePath('/c/work/app/b.ts', root));
});

test.each(['c:\\work\\app', 'C:/work/app', '/c/work/app', '/cygdrive/c/work/app', '\\\\?\\C:\\work\\app'])(
  'on Windows %j is C:/work/app',
  (path) => {
    expect(respell(path, 'win32')).toBe('C:/work/app');
  },
);
