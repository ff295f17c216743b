import { appendText, readText } from './files.ts';

/** Adds one record. It starts with its own newline, so a line torn by a crash cannot swallow it. */
export function appendJsonLine(path: string, record: object): void {
  appendText(path, `\n${JSON.stringify(record)}`);
}

/** The whole records of a text. Torn lines are passed over. */
export function parseJsonLines<T>(text: string): T[] {
  return text.split('\n').flatMap((line): T[] => {
    if (!line.startsWith('{')) return [];
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}

export function readJsonLines<T>(path: string): T[] {
  return parseJsonLines(readText(path) ?? '');
}
