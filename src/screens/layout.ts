import { Chalk, type ChalkInstance } from 'chalk';
import measure from 'fast-string-truncated-width';
import { oneLine } from '../base/text.ts';

export const WIDTH = 80;
const GAP = '  ';

export type Paint = ChalkInstance;

export function painter(colour: boolean): Paint {
  return new Chalk({ level: colour ? 1 : 0 });
}

/** Plain ASCII is a column a character, which spares most screens the Unicode tables. */
const NARROW = /^[ -~·█░…]*$/;

/** Terminal columns. Colour takes none, and a wide character takes two. */
export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : measure(text).width;
}

/** Someone else's text, made safe and cut to at most `width` columns on one line. */
export function fit(text: string, width: number): string {
  const line = oneLine(text, width * 8);
  if (widthOf(line) <= width) return line;
  if (NARROW.test(line)) return oneLine(line, width);
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    if (widthOf(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Lines of cells in columns. `align` has an `l` or an `r` for each column. */
export function table(align: string, rows: string[][]): string[] {
  const widths = [...align].map((_, column) => Math.max(...rows.map((row) => widthOf(row[column] ?? ''))));
  return rows.map((row) => {
    const cells = row.map((cell, column) => {
      const room = ' '.repeat((widths[column] ?? 0) - widthOf(cell));
      return align[column] === 'r' ? room + cell : cell + room;
    });
    return cells.join(GAP).trimEnd();
  });
}
