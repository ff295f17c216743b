import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(import.meta.dirname, 'client');
const PINNED = join(FOLDER, `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);

/** The client under test. `SWARM_TEST_CLIENT` names another build of it. */
export const CLIENT_BINARY: string = process.env.SWARM_TEST_CLIENT ?? PINNED;

export function fetchClient(): void {
  if (existsSync(CLIENT_BINARY)) return;
  execFileSync('npm', ['install', '--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund'], {
    cwd: FOLDER,
    stdio: 'inherit',
  });
}
