import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fetchClient } from './client-binary.ts';

/** Builds the plugin, fetches the client, and gives the whole run one scratch folder that is removed afterwards. */
export default function setup(): () => Promise<void> {
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
  fetchClient();
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'run-')));
  process.env.TMPDIR = scratch;
  // A blocking removal would keep Vitest from seeing its last worker exit, which it reports as a timeout.
  return () => rm(scratch, { recursive: true, force: true, maxRetries: 3 });
}
