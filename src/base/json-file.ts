import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import type * as z from 'zod/mini';
import { readText } from './files.ts';
import { errorMessage } from './refusal.ts';
import { type Checked, validate } from './validate.ts';

const MOST_CHARACTERS = 16 * 1024 * 1024;

/** Parses JSON as people write it, with comments and trailing commas. An empty text is an empty object. */
export function parseJson(text: string): Checked<unknown> {
  if (text.length > MOST_CHARACTERS) return { problem: 'it is larger than 16 MiB' };
  try {
    return { value: JSON.parse(text) };
  } catch {
    if (text.includes('\0')) return { problem: 'it is not UTF-8 text; save it as UTF-8' };
    const errors: ParseError[] = [];
    const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return { value: value ?? {} };
    const before = text.slice(0, first.offset).split('\n');
    const cause = printParseErrorCode(first.error).replace(/(?<=.)[A-Z]/g, ' $&');
    return { problem: `line ${before.length}, column ${(before.at(-1)?.length ?? 0) + 1}: ${cause.toLowerCase()}` };
  }
}

/** Reads and validates a JSON file that a person may edit. `undefined` when there is none. */
export function readJsonFile<S extends z.ZodMiniType>(path: string, schema: S): Checked<z.output<S>> | undefined {
  try {
    const text = readText(path);
    if (text === undefined) return undefined;
    const parsed = parseJson(text);
    return parsed.problem === undefined ? validate(schema, parsed.value) : parsed;
  } catch (error) {
    return { problem: errorMessage(error) };
  }
}
