import { existsSync } from 'node:fs';
import { outputs } from './outputs.mjs';

for (const { path } of outputs.filter(({ path }) => !existsSync(path))) {
  console.error(`${path} is missing`);
  process.exitCode = 1;
}
