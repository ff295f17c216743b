import { readFileSync } from 'node:fs';

const spec = JSON.parse(readFileSync('spec/library.json', 'utf8'));

/** Each file that the spec calls for, with the fields that it must name. */
export const outputs = Object.entries(spec).flatMap(([entity, types]) => {
  const paths = [
    'api/db/schema.sql',
    `api/src/routes/${entity}.mjs`,
    `web/src/screens/${entity}.mjs`,
    'web/src/client.mjs',
  ];
  return paths.map((path) => ({ path, fields: Object.keys(types) }));
});
