import { writeFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { settingsSchema } from '../src/config/schema.ts';

writeFileSync('config/workflow.schema.json', `${JSON.stringify(z.toJSONSchema(settingsSchema), null, 2)}\n`);
