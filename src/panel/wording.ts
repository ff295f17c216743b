/** What a finding is about, for telling whether two say the same. */
export interface Wording {
  /** The first file that it names, with a slash in front. */
  file: string | undefined;
  line: string | undefined;
  words: Set<string>;
}

const PLACE = /(?<![\w./-])(?:\.\/)?([\w./-]*\w\.[a-z]\w*)(?::(\d+))?/;
const FILLER = new Set('the and for are this that with from which its has have should can'.split(' '));

export function wordingOf(text: string): Wording {
  const plain = text.toLowerCase();
  const [, file, line] = PLACE.exec(plain) ?? [];
  const words = plain.replace(PLACE, '').match(/[\p{L}_]{3,}|\d+/gu) ?? [plain];
  return { file: file && `/${file}`, line, words: new Set(words.filter((word) => !FILLER.has(word))) };
}

/** The candidate that says the same, if one does. */
export function closest<T extends { wording: Wording }>(wording: Wording, candidates: Iterable<T>): T | undefined {
  let best: { candidate: T; score: number } | undefined;
  for (const candidate of candidates) {
    const score = likeness(wording, candidate.wording);
    if (score > (best?.score ?? 0)) best = { candidate, score };
  }
  return best?.candidate;
}

/** A wrong merge gives false credit and a missed one only repeats, so the bar is high unless the line is the same. */
function likeness(a: Wording, b: Wording): number {
  if (a.line && b.line && a.line !== b.line) return 0;
  if (a.file && b.file && !a.file.endsWith(b.file) && !b.file.endsWith(a.file)) return 0;
  let shared = 0;
  for (const word of a.words) if (b.words.has(word)) shared++;
  const overlap = shared / (a.words.size + b.words.size - shared);
  return overlap >= (a.line && b.line ? 0.3 : 0.7) ? overlap : 0;
}
