import { expect, test, vi } from 'vitest';
import { launchOf } from './launch.ts';

const envOf = (type) => launchOf({ id: 'a', type, env: {} }, '/project').env;

test.each(['CLAUDE_CODE_SESSION_ID', 'CLAUDE_CODE_MESSAGING_TOKEN', 'CLAUDE_PID', 'CLAUDE_PROJECT_DIR'])(
  "a member does not inherit the session's %s",
  (name) => {
    vi.stubEnv(name, 'x');
    expect(envOf('claude')).not.toHaveProperty(name);
  },
);

test("other vendors' presets do not inherit Claude's key", () => {
  vi.stubEnv('ANTHROPIC_API_KEY', 'x');
  expect(['claude', 'codex', 'gemini'].map((type) => envOf(type).ANTHROPIC_API_KEY)).toEqual([
    'x',
    undefined,
    undefined,
  ]);
});
