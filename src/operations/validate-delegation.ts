import * as z from 'zod/mini';
import { lines, printable } from '../base/text.ts';
import { recordFor } from '../toolkit/delegation/find-record.ts';
import { validateDelegation } from '../toolkit/delegation/validate-delegation.ts';
import { name } from './delegation-fields.ts';
import { defineOperation, described } from './operation.ts';

export default defineOperation({
  summary: 'Say from the record whether an agent really ran a task, and what changed',
  input: z.strictObject({
    originalRequest: described(z.optional(z.unknown()), 'the task, or the request that held it'),
    response: described(z.optional(z.unknown()), "forceDelegation's result; only its sessionId is read"),
    expectedAgent: name(),
  }),
  positionals: ['expectedAgent'],
  access: () => 'read',
  bookkeeping: () => true,
  run(claim, caller) {
    const data = validateDelegation(recordFor(caller), claim);
    const text = lines(data.delegationOccurred ? 'It was delegated.' : 'It was not delegated.', ...data.evidence);
    return { data, text: printable(text), failed: !data.delegationOccurred };
  },
});
