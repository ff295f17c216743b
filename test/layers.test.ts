import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { PLUGIN_ROOT } from './harness/sandbox.ts';

/** A folder may import from those before it. Biome finds cycles between files. */
const LAYERS = `base git client config state effects zones evidence delegation workflow inventory metrics screens rules
  panel toolkit setup operations mcp engine live`.split(/\s+/);

const SOURCE = join(PLUGIN_ROOT, 'src');
const layerOf = (path) => LAYERS.indexOf(relative(SOURCE, path).split('/')[0]);

test('imports go one way between the folders of src', () => {
  const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts') && !name.endsWith('.test.ts'))
    .map((name) => join(SOURCE, name));
  const upward = files.flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)]
      .filter(([, target]) => layerOf(join(dirname(file), target)) > layerOf(file))
      .map(([, target]) => `${relative(SOURCE, file)} imports ${target}`),
  );
  expect(files.filter((file) => layerOf(file) === -1)).toEqual([]);
  expect(upward).toEqual([]);
});
