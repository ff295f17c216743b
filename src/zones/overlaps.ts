import { patternsOf, WILDCARD, type Zone } from './covers.ts';

/** Whether some path lies in both zones. */
export function overlaps(one: Zone, other: Zone): boolean {
  const others = patternsOf(other).map(withStart);
  return patternsOf(one)
    .map(withStart)
    .some(([pattern, start]) =>
      others.some(([rival, its]) => (start.startsWith(its) || its.startsWith(start)) && patternsMeet(pattern, rival)),
    );
}

/** Most patterns part before their first wildcard, which is quick to see. */
function withStart(pattern: string): [pattern: string, start: string] {
  return [pattern, pattern.split(WILDCARD, 1)[0] ?? ''];
}

function patternsMeet(one: string, other: string): boolean {
  if (one.startsWith(`${other}/`) || other.startsWith(`${one}/`)) return true;
  return sequencesMeet(segmentsOf(one), segmentsOf(other), '**', (a, b) =>
    sequencesMeet([...a], [...b], '*', (x, y) => x === y || x === '?' || y === '?'),
  );
}

/** A plain path with no extension may be a folder. */
function segmentsOf(pattern: string): string[] {
  const segments = pattern.split('/');
  return WILDCARD.test(pattern) || /.\.[^.]+$/.test(segments.at(-1) ?? '') ? segments : [...segments, '**'];
}

/** Whether two sequences can match the same thing, where `any` stands for any run of items. */
function sequencesMeet(a: string[], b: string[], any: string, itemsMeet: (x: string, y: string) => boolean): boolean {
  const tried = new Set<number>();
  function meet(i: number, j: number): boolean {
    const position = i * (b.length + 1) + j;
    if (i > a.length || j > b.length || tried.has(position)) return false;
    tried.add(position);
    const [x, y] = [a[i], b[j]];
    if (x === any || y === any) return meet(i + 1, j) || meet(i, j + 1);
    if (x === undefined || y === undefined) return x === y;
    return itemsMeet(x, y) && meet(i + 1, j + 1);
  }
  return meet(0, 0);
}
