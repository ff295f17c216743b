// A command-line program that stands in for a model. It logs its prompt to the file that LOG names.
import { appendFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

const [answer, argument] = process.argv.slice(2);
const prompt = argument ?? (await text(process.stdin));
appendFileSync(process.env.LOG, `${JSON.stringify({ prompt })}\n`);
console.log(answer);
