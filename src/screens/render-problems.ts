import { lines, oneLine } from '../base/text.ts';
import type { Paint } from './layout.ts';

const MOST_SHOWN = 3;

/** What a report could not read or save. */
export function renderProblems(problems: string[], paint: Paint): string {
  return lines(
    ...problems.slice(0, MOST_SHOWN).map((problem) => paint.yellow(`! ${oneLine(problem, 500)}`)),
    problems.length > MOST_SHOWN && `--json has ${problems.length - MOST_SHOWN} more.`,
  );
}
