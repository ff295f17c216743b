import * as z from 'zod/mini';
import { lines, printable } from '../base/text.ts';
import { agentPrompt } from '../toolkit/delegation/agent-prompt.ts';
import { settingOf } from '../toolkit/delegation/setting.ts';
import { facts, name, task, writeZone } from './delegation-fields.ts';
import { defineOperation } from './operation.ts';

export default defineOperation({
  summary: 'Write the prompt for an agent, with its zone, and say whether the rules would admit it now',
  input: z.strictObject({
    agentName: name(),
    task,
    context: facts,
    additionalConstraints: z.optional(
      z.array(z.string().check(z.minLength(1), z.maxLength(2000))).check(z.maxLength(50)),
    ),
    writeZone,
  }),
  positionals: ['agentName', 'task'],
  access: () => 'read',
  bookkeeping: () => true,
  run({ agentName, task, context, additionalConstraints, writeZone }, caller) {
    const job = { task, facts: context, constraints: additionalConstraints, declaration: { zone: writeZone } };
    const data = agentPrompt(settingOf(caller), agentName, job);
    return { data, text: printable(lines(`${data.prompt}\n`, ...data.recommendations.map((line) => `Note: ${line}`))) };
  },
});
