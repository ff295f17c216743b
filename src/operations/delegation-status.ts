import * as z from 'zod/mini';
import { lines, printable } from '../base/text.ts';
import { delegationStatus } from '../toolkit/delegation/delegation-status.ts';
import { recordFor } from '../toolkit/delegation/find-record.ts';
import { name } from './delegation-fields.ts';
import { defineOperation, described } from './operation.ts';

export default defineOperation({
  summary: "Show a delegation's state and, once it has finished, its report and the files that it changed",
  input: z.strictObject({
    sessionId: described(z.optional(name()), "forceDelegation's id, or one such as d3; by default, the latest"),
  }),
  positionals: ['sessionId'],
  access: () => 'read',
  bookkeeping: () => true,
  run({ sessionId }, caller) {
    const data = delegationStatus(recordFor(caller), sessionId);
    return { data, text: printable(lines(`${data.sessionId}, ${data.agentId}: ${data.state}.`, data.returnDisplay)) };
  },
});
