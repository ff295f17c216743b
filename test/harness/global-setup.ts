import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fetchClient } from './client-binary.ts';

/** Builds the plugin, fetches the client, and gives the whole run one scratch folder that is removed afterwards. */
export default function setup(): () => void {
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
  fetchClient();
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'run-')));
  process.env.TMPDIR = scratch;
  return () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
