import * as z from 'zod/mini';
import { described } from './operation.ts';

function filter(description: string): z.ZodMiniOptional<z.ZodMiniString<string>> {
  return described(z.optional(z.string().check(z.minLength(1))), description);
}

/** The fields that choose which workflows a report covers. */
export const selection = {
  project: filter('only the project that holds this folder, such as .'),
  since: filter('from a date (2026-12-31) or an age (12h, 7d, 4w)'),
  until: filter('up to a date or an age'),
  workflow: filter('one workflow: its id, or "last"'),
};
