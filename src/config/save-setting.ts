import { realpathSync } from 'node:fs';
import { applyEdits, modify } from 'jsonc-parser';
import { ifPresent, readText, replaceFile } from '../base/files.ts';
import { personalConfigPath, readSettings } from './load-config.ts';

/** Sets one key in the person's settings, keeping their comments and layout, and a link to the file. */
export function saveSetting(key: string[], value: unknown): void {
  const path = ifPresent(() => realpathSync(personalConfigPath())) ?? personalConfigPath();
  readSettings(path);
  const text = readText(path) ?? '{}\n';
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  replaceFile(path, applyEdits(text, modify(text, key, value, { formattingOptions })));
}
