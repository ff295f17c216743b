import { expect, test } from 'vitest';
import { pastRecord } from '../../test/harness/records.ts';
import { Sandbox } from '../../test/harness/sandbox.ts';
import { selectRecords } from './select-records.ts';

const box = new Sandbox().enter();
const records = [pastRecord(0), pastRecord(1, { project: box.repo }), pastRecord(2, { last_at: Date.now() })];
const select = (selection) => selectRecords(records, selection, { cwd: box.repo, sessionId: undefined });

test.each([
  [{}, 'w0 w1 w2'],
  [{ project: 'src' }, 'w1'],
  [{ project: '/projects/shop' }, 'w0 w2'],
  [{ since: '2026-01-02', until: '2026-01-02' }, 'w1'],
  [{ since: '1h' }, 'w2'],
  [{ workflow: 'w0' }, 'w0'],
  [{ workflow: 'last' }, 'w1'],
])('%j selects %s', (selection, ids) => {
  expect(select(selection).map(({ id }) => id)).toEqual(ids.split(' '));
});

test.each([
  [{ since: 'lately' }, 'input.invalid'],
  [{ until: '2026-02-30' }, 'input.invalid'],
  [{ workflow: 'w9' }, 'workflow.none'],
])('%j is refused as %s', (selection, rule) => {
  expect(() => select(selection)).toThrow(rule);
});
