import { writeSync } from 'node:fs';
import { errorCode } from './refusal.ts';

/** Writes to standard output. `process.stdout` loads the stream and socket modules, so it takes only what is left over. */
export function writeOut(text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    while (written < bytes.length) written += writeSync(1, bytes, written);
  } catch (error) {
    // A reader such as `head` has had enough.
    if (errorCode(error) === 'EPIPE') return;
    if (errorCode(error) !== 'EAGAIN') throw error;
    process.stdout.on('error', () => {}).write(bytes.subarray(written));
  }
}
