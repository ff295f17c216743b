import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Plugin } from 'esbuild';

/** Node ends with this code on an option that it does not know. The launcher then runs the whole hook, with none. */
const USE_WHOLE_HOOK = 9;

/**
 * Leaves out what the source imports on demand, but for these files. The engine asks for such code before it records
 * anything, so a call that needs it can start over.
 */
export function onlyOnDemand(kept: string[]): Plugin {
  return {
    name: 'only-on-demand',
    setup({ onResolve, onLoad }): void {
      onResolve({ filter: /^\./ }, ({ path, kind }) =>
        kind === 'dynamic-import' && !kept.includes(basename(path)) ? { path: 'out', namespace: 'left' } : undefined,
      );
      onLoad({ filter: /./, namespace: 'left' }, () => ({ contents: `process.exit(${USE_WHOLE_HOOK});` }));
    },
  };
}

/** Runs each of these modules, and all that it imports, only once one of its functions is called. It exports no more. */
export function atFirstCall(files: string[]): Plugin {
  const late = new Set(files.map((file) => resolve(file)));
  return {
    name: 'at-first-call',
    setup({ onResolve, onLoad }): void {
      onResolve({ filter: /^\./ }, ({ path, resolveDir, namespace }) => {
        const file = resolve(resolveDir, path);
        return late.has(file) && namespace === 'file' ? { path: file, namespace: 'first-call' } : undefined;
      });
      onLoad({ filter: /./, namespace: 'first-call' }, ({ path }) => {
        const functions = [...readFileSync(path, 'utf8').matchAll(/^export function (\w+)/gm)].map(
          ([, name]) =>
            `export function ${name}(...args) { return require(${JSON.stringify(path)}).${name}(...args); }`,
        );
        return { contents: functions.join('\n'), resolveDir: '.' };
      });
    },
  };
}
