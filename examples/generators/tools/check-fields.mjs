import { existsSync, readFileSync } from 'node:fs';
import { outputs } from './outputs.mjs';

for (const { path, fields } of outputs.filter(({ path }) => existsSync(path))) {
  const words = readFileSync(path, 'utf8').split(/\W+/);
  for (const field of fields.filter((name) => !words.includes(name))) {
    console.error(`${path} lacks the field ${field}`);
    process.exitCode = 1;
  }
}
