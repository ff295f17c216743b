import { oneLine } from '../base/text.ts';
import type { Answer } from './discussion.ts';
import type { Severity, View } from './findings.ts';

const LONGEST_FINDING = 600;
const SEVERITY_WORDS: Record<string, Severity> = {
  critical: 'critical',
  blocker: 'critical',
  high: 'high',
  major: 'high',
  medium: 'medium',
  moderate: 'medium',
  low: 'low',
  minor: 'low',
  nit: 'low',
  info: 'info',
};

const RATING = `(?:severity:? )?(${Object.keys(SEVERITY_WORDS).join('|')})(?: severity)?`;
/** "[high] …", "(High) …" or "HIGH: …", but not "High availability is …". */
const FINDING = new RegExp(`^(?:[[(]${RATING}[\\])]|${RATING}(?= ?:| [-–—|] |$))[ :|–—-]*(.*)`, 'i');
const LIST_MARK = /^(?:[-*•]|\d+[.)]) /;
const NOTHING = /^(?:none|no (?:new |further |other )?(?:findings|issues|problems)(?: found)?)(?:\.|$)/i;

/** The findings in a review, however its model dressed them in Markdown. A review that rates nothing is one finding. */
export function readFindings({ agent: member, answer }: Answer): View[] {
  const views: View[] = [];
  let heading: Severity | undefined;
  let open: View | undefined;
  let inCode = false;
  let clean = false;
  for (const raw of answer.split('\n')) {
    if (raw.trimStart().startsWith('```')) inCode = !inCode;
    const line = raw.trim().replace(/^#+ |\*\*|^`{3}.*/g, '');
    const item = line.replace(LIST_MARK, '');
    const [, bracketed, bare, text = ''] = FINDING.exec(item) ?? [];
    const severity = inCode && !bracketed ? undefined : SEVERITY_WORDS[(bracketed ?? bare ?? '').toLowerCase()];
    if (NOTHING.test(severity ? text : item)) clean = true;
    else if (severity && !text) [heading, open] = [severity, undefined];
    else if (severity) {
      [heading, open] = [undefined, { member, severity, text }];
      views.push(open);
    } else if (raw.startsWith('#') && !inCode) [heading, open] = [undefined, undefined];
    else if (heading && line && (!open || LIST_MARK.test(raw))) {
      open = { member, severity: heading, text: item };
      views.push(open);
    } else if (open && line) open.text += ` ${line}`;
    else if (!heading && !raw.trim()) open = undefined;
  }
  if (views.length === 0 && !clean) views.push({ member, severity: 'unrated', text: answer });
  return views.map((view) => ({ ...view, text: oneLine(view.text, LONGEST_FINDING) }));
}
