import { attempt } from './attempt.ts';
import { replaceFile } from './files.ts';
import { readJsonLines } from './json-lines.ts';

// Loading zod and building the schemas takes longer than judging a call, and the state and the settings seldom change
// between two calls. So a process may remember what a text came to. Any change to the text has it checked again.

type Passed = Record<string, { text: string; json: string }>;

let memory: { passed: Passed; save(): void } | undefined;

/** What `check` makes of a file's text. It must throw for a text that does not pass, and give plain data. */
export function checkOnce<T>(path: string, text: string, check: () => T): T {
  if (!memory) return check();
  const known = memory.passed[path];
  if (known?.text === text) return JSON.parse(known.json);
  const value = check();
  memory.passed[path] = { text, json: JSON.stringify(value) };
  memory.save();
  return value;
}

/** For a process that lives long. */
export function rememberChecks(): void {
  memory = { passed: {}, save() {} };
}

/** For processes that follow one another. Another `build` may have other schemas, so its results do not count. */
export function shareChecks(file: string, build: string): void {
  const passed: Passed = {};
  const save = (): void => replaceFile(file, JSON.stringify({ build, passed }), { durable: false });
  attempt(() => {
    const [stored] = readJsonLines<{ build: string; passed: Passed }>(file);
    if (stored?.build === build) Object.assign(passed, stored.passed);
  });
  memory = { passed, save: () => attempt(save) };
}
