import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { CLIENT_BINARY, fetchClient } from '../test/harness/client-binary.ts';
import { scratchFolder } from '../test/harness/sandbox.ts';

fetchClient();
const HOME = scratchFolder();
try {
  for (const manifest of ['.claude-plugin/plugin.json', '.claude-plugin/marketplace.json']) {
    execFileSync(CLIENT_BINARY, ['plugin', 'validate', '--strict', manifest], {
      env: { HOME, PATH: process.env.PATH, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
      stdio: 'inherit',
    });
  }
} finally {
  rmSync(HOME, { recursive: true, force: true });
}
