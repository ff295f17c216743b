import * as z from 'zod/mini';
import { defineOperation, described } from './operation.ts';
import panel from './panel.ts';

/** `swarm panel` as a tool. Its caller is a model, which moderates by default. */
export default defineOperation({
  ...panel,
  input: z.extend(panel.input, {
    participate: described(z._default(z.boolean(), true), 'pause between rounds for orchestrate_respond'),
  }),
});
