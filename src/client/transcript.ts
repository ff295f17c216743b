import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ifPresent } from '../base/files.ts';
import { parseJsonLines } from '../base/json-lines.ts';

export interface Usage {
  input: number;
  output: number;
  cache_creation: number;
  cache_read: number;
}

/** One line of a conversation. A response has a row for each content block, and the last has its final usage. */
export interface Row {
  role: 'user' | 'assistant';
  at: number;
  response?: { id: string; model: string; usage: Usage };
  text: string;
  calls: { id: string; name: string; input: unknown }[];
  results: { id: string; error: boolean; text: string }[];
}

interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  is_error?: boolean;
  content?: Content;
}
type Content = string | Block[] | undefined;

interface Line {
  type?: string;
  timestamp?: string;
  isMeta?: boolean;
  message?: { id?: string; model?: string; content?: Content; usage?: Record<string, number | undefined> };
}

/**
 * The rows of a transcript from byte `from`, or of its last bytes if that is negative, and where to carry on.
 * Only lines that hold `mark` are parsed.
 */
export function readRows(path: string, from: number, mark = '"message"'): { rows: Row[]; offset: number } | undefined {
  const file = ifPresent(() => openSync(path, 'r'));
  if (file === undefined) return undefined;
  try {
    const { size } = fstatSync(file);
    const start = from < 0 ? Math.max(0, size + from) : Math.min(from, size);
    const buffer = Buffer.allocUnsafe(size - start);
    const bytes = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, start));
    // A last line with no newline may be half written. It is read again next time, which changes no count.
    const offset = start + bytes.lastIndexOf('\n') + 1;
    const lines = bytes
      .toString()
      .split('\n')
      .filter((line) => line.includes(mark));
    return { rows: lines.flatMap((line) => parseJsonLines<Line>(line)).flatMap(toRow), offset };
  } finally {
    closeSync(file);
  }
}

export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : '';
  return content.flatMap((block: Block) => block.text ?? []).join('\n');
}

export function toUsage(usage: Record<string, number | undefined>): Usage {
  return {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cache_creation: usage.cache_creation_input_tokens ?? 0,
    cache_read: usage.cache_read_input_tokens ?? 0,
  };
}

function toRow({ type, timestamp, message, isMeta }: Line): Row[] {
  if ((type !== 'user' && type !== 'assistant') || !message || isMeta) return [];
  const { id, model = '', content, usage } = message;
  const blocks = Array.isArray(content) ? content : [];
  const billed = usage && toUsage(usage);
  return [
    {
      role: type,
      at: timestamp ? Date.parse(timestamp) : Date.now(),
      // The client writes its own error notes as responses of a model named <synthetic>.
      response: id && billed && model !== '<synthetic>' ? { id, model, usage: billed } : undefined,
      text: textOf(content),
      calls: blocks
        .filter((block) => block.type === 'tool_use')
        .map((block) => ({ id: block.id ?? '', name: block.name ?? '', input: block.input })),
      results: blocks
        .filter((block) => block.type === 'tool_result')
        .map((block) => ({ id: block.tool_use_id ?? '', error: block.is_error === true, text: textOf(block.content) })),
    },
  ];
}
