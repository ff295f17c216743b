import * as z from 'zod/mini';
import { counted, lines, printable } from '../base/text.ts';
import { loadConfig } from '../config/load-config.ts';
import { delegationMetrics } from '../toolkit/delegation/delegation-metrics.ts';
import { recordFor } from '../toolkit/delegation/find-record.ts';
import { projectRoot } from '../workflow/project-root.ts';
import { defineOperation } from './operation.ts';

export default defineOperation({
  summary: "Count this session's delegations: how they ended, how long they took, and which were forced",
  input: z.strictObject({}),
  access: () => 'read',
  bookkeeping: () => true,
  run(_, caller) {
    const record = recordFor(caller);
    const data = delegationMetrics(record, loadConfig(record?.project ?? projectRoot(caller.cwd)).enforcement);
    const { router, interceptor, health, summary } = data;
    const text = lines(
      `${counted(summary.totalDelegations, 'delegation')}: ${router.successfulDelegations} succeeded, ${router.failedDelegations} failed, ${router.activeAgents} running.`,
      `Forced: ${interceptor.totalInterceptions}, of which ${interceptor.activeInterceptions} waiting; ${counted(interceptor.heldCalls, 'call')} held.`,
      ...Object.entries(health).map(
        ([agent, { executionCount, status }]) => `  ${agent}: ${counted(executionCount, 'run')}; latest ${status}`,
      ),
    );
    return { data, text: printable(text) };
  },
});
