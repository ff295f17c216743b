import { readFileSync } from 'node:fs';
import { ifPresent } from '../base/files.ts';
import { parseJsonLines } from '../base/json-lines.ts';
import type { Billed, Tariff } from './record.ts';

/** One response of a model. `at` is when its first block was written. */
export interface Response extends Billed, Tariff {
  id: string;
  at: number;
}

export interface Exchange {
  responses: Response[];
  /** The moments from which a response belongs to a later turn. */
  turn_ends: number[];
}

interface Line {
  type?: string;
  timestamp?: string;
  isMeta?: boolean;
  message?: {
    id?: string;
    model?: string;
    stop_reason?: string | null;
    usage?: {
      input_tokens?: number;
      output_tokens?: number;
      cache_creation_input_tokens?: number;
      cache_read_input_tokens?: number;
      cache_creation?: { ephemeral_1h_input_tokens?: number };
      speed?: string;
    };
  };
}

const LONG_PROMPT = 100_000;

/** What a transcript says was billed from `since` on. It holds none of the conversation's text. */
export function readResponses(path: string, since: number): Exchange {
  const responses = new Map<string, Response>();
  const turn_ends: number[] = [];
  for (const { type, timestamp = '', isMeta, message } of messageLines(path)) {
    const at = Date.parse(timestamp);
    if (!message || Number.isNaN(at)) continue;
    if (type === 'user' && !isMeta) turn_ends.push(at);
    const response = type === 'assistant' ? toResponse(message, at) : undefined;
    if (!response) continue;
    // A response has a line for each content block, and the last has its final usage.
    responses.set(response.id, { ...response, at: responses.get(response.id)?.at ?? at });
    if (message.stop_reason === 'end_turn') turn_ends.push(at + 1);
  }
  return {
    responses: [...responses.values()].filter(({ at }) => at >= since),
    turn_ends: turn_ends.filter((at) => at >= since),
  };
}

/** Tool results are most of a transcript's bytes, and are never decoded. A whole file may not fit in one string. */
function* messageLines(path: string): Generator<Line> {
  const bytes = ifPresent(() => readFileSync(path)) ?? Buffer.alloc(0);
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf('\n', start) + 1 || bytes.length;
    const line = bytes.subarray(start, end);
    start = end;
    const isResult = line.includes('"type":"tool_result"') && !line.includes('"type":"assistant"');
    if (!isResult) yield* parseJsonLines<Line>(line.toString());
  }
}

function toResponse({ id, model = 'unknown', usage }: NonNullable<Line['message']>, at: number): Response | undefined {
  // The client writes its own error notes as responses of a model named <synthetic>.
  if (!id || !usage || model === '<synthetic>') return undefined;
  const input = usage.input_tokens ?? 0;
  const cache_creation = usage.cache_creation_input_tokens ?? 0;
  const cache_read = usage.cache_read_input_tokens ?? 0;
  return {
    id,
    at,
    model,
    fast: usage.speed === 'fast' || undefined,
    over_100k: input + cache_creation + cache_read > LONG_PROMPT || undefined,
    input,
    output: usage.output_tokens ?? 0,
    cache_creation,
    cache_read,
    cache_1h: Math.min(cache_creation, usage.cache_creation?.ephemeral_1h_input_tokens ?? 0),
  };
}
