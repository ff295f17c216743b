import * as z from 'zod/mini';
import { counted, paragraphs } from '../base/text.ts';
import { loadConfig } from '../config/load-config.ts';
import { keepHistory } from '../metrics/keep-history.ts';
import type { WorkflowRecord } from '../metrics/record.ts';
import { selectRecords } from '../metrics/select-records.ts';
import { MEASURES, type Measure, trendOf } from '../metrics/trend.ts';
import { updateHistory } from '../metrics/update-history.ts';
import { type Paint, painter } from '../screens/layout.ts';
import { renderProblems } from '../screens/render-problems.ts';
import { renderTimeline } from '../screens/render-timeline.ts';
import { renderTrends } from '../screens/render-trends.ts';
import { defineOperation, described, type Reply } from './operation.ts';
import { selection } from './selection.ts';

export default defineOperation({
  summary: "Draw trends over finished workflows, or one workflow's timeline",
  input: z.strictObject({
    view: described(
      z.optional(z.enum([...MEASURES, 'timeline', 'snapshot'])),
      'one trend, a timeline, or a snapshot into the history now',
    ),
    ...selection,
  }),
  positionals: ['view'],
  access: () => 'read',
  bookkeeping: () => true,
  async run({ view, ...filters }, caller) {
    const paint = painter(caller.colour);
    const { records, problems } = view === 'snapshot' ? await keepHistory() : updateHistory();
    function draw(): Reply<object> {
      if (view === 'snapshot') {
        const text = `The history has ${counted(records.length, 'workflow')}.`;
        return { data: { workflows: records.length }, text, failed: problems.length > 0 };
      }
      if (view === 'timeline' || (!view && filters.workflow)) {
        return timeline(selectRecords(records, { workflow: 'last', ...filters }, caller)[0], paint);
      }
      return trends(selectRecords(records, filters, caller), view ? [view] : MEASURES, paint);
    }
    const { data, text, failed } = draw();
    return { data: { ...data, problems }, text: paragraphs(text, renderProblems(problems, paint)), failed };
  },
});

function timeline(record: WorkflowRecord | undefined, paint: Paint): Reply<object> {
  const text = record ? renderTimeline(record, paint) : 'There is no workflow to draw.';
  return { data: { workflow: record ?? null }, text };
}

function trends(records: WorkflowRecord[], measures: readonly Measure[], paint: Paint): Reply<object> {
  const points = trendOf(records, loadConfig().prices);
  return { data: { points }, text: renderTrends(points, measures, paint) };
}
