import { expect, test } from 'vitest';
import { mergeNamed, mergeViews } from './findings.ts';
import { readFindings } from './read-findings.ts';

const read = (answer, agent = 'ann') => readFindings({ agent, answer });
const merge = (...answers) => mergeViews(answers.map(([agent, answer]) => read(answer, agent)));

test.each([
  ['[high] a.ts:1 Leak', [['high', 'a.ts:1 Leak']]],
  ['Intro.\n\n1. **[HIGH]** Leak\n   Close it.\n\nThanks.', [['high', 'Leak Close it.']]],
  [
    '- Critical: Leak\n- (nit) Typo',
    [
      ['critical', 'Leak'],
      ['low', 'Typo'],
    ],
  ],
  ['### Medium - Leak', [['medium', 'Leak']]],
  ['```\n[low] Typo\n```', [['low', 'Typo']]],
  [
    '## High\n\n- Leak\n  - Close it\n- Race\n## Low\nNone.\n## Summary\n- Fine',
    [
      ['high', 'Leak - Close it'],
      ['high', 'Race'],
    ],
  ],
  ['[high] Leak\n```yaml\nlow: 1\n```', [['high', 'Leak low: 1']]],
  ['No findings.', []],
  ['I looked closely.\n**No issues found.**', []],
  ['No critical issues.\nThe lock is never freed.', [['unrated', 'No critical issues. The lock is never freed.']]],
  ['High availability is at risk.', [['unrated', 'High availability is at risk.']]],
])('%j is read as %j', (answer, expected) => {
  expect(read(answer).map(({ severity, text }) => [severity, text])).toEqual(expected);
});

test('one problem is credited to all who raised it, and their disagreement is kept', () => {
  const findings = merge(
    ['ann', '[low] src/db.ts:7 SQL injection through the name parameter\n[medium] Tests are missing'],
    ['bob', '[critical] `db.ts:7` name allows SQL injection'],
  );
  expect(findings).toMatchObject([
    { severity: 'critical', members: ['ann', 'bob'], views: [{ severity: 'low' }, { severity: 'critical' }] },
    { severity: 'medium', members: ['ann'] },
  ]);
});

test.each([
  ['SQL injection in login', 'SQL injection in search'],
  ['a.ts:1 Unused import', 'a.ts:9 Unused import'],
  ['src/index.ts:1 Unused import', 'test/index.ts:1 Unused import'],
  [
    'In a.ts the error from the close call is ignored silently',
    'In b.ts the error from the close call is ignored silently',
  ],
  ['a.ts:1 Unused import', 'a.ts:1 Secret in the source'],
])('"%s" and "%s" stay apart', (first, second) => {
  expect(merge(['ann', `[high] ${first}`], ['bob', `[high] ${second}`])).toHaveLength(2);
});

test('at one severity, what more members raised comes first', () => {
  const findings = merge(['ann', '[high] Race\n[high] Leak'], ['bob', '[high] Leak']);
  expect(findings.map(({ text }) => text)).toEqual(['Leak', 'Race']);
});

test('of an endless review the hundred gravest findings are kept', () => {
  const findings = merge(['ann', `${'[low] Typo\n'.repeat(5000)}[critical] Leak`]);
  expect([findings.length, findings[0].text]).toEqual([100, 'Leak']);
});

test('a later round keeps earlier findings, and can rate one again', () => {
  expect(merge(['ann', '[high] Leak\n[medium] Race'], ['ann', '[low] Leak'])).toEqual([
    { severity: 'medium', text: 'Race', members: ['ann'] },
    { severity: 'low', text: 'Leak', members: ['ann'] },
  ]);
});

test('a synthesis can join findings, but neither drop nor invent one', () => {
  const found = merge(['ann', '[high] Leak\n[low] Typo'], ['bob', '[medium] Open handle'], ['cy', '[info] Unclosed']);
  const { findings, report } = mergeNamed(found, 'Report.\nSame: 1, 2\n**Same:** 2, 4, 99');
  expect(findings.map(({ members }) => members.toSorted())).toEqual([['ann', 'bob', 'cy'], ['ann']]);
  expect(report).toBe('Report.');
});
