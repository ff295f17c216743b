import { makeHome } from './sandbox.ts';

// Code under test that runs in this process must never meet the developer's own home, client or keys.
for (const name of Object.keys(process.env)) {
  if (/^(CLAUDE|ANTHROPIC|GIT_(?!SSL)|XDG_)/.test(name)) delete process.env[name];
}
process.env.HOME = makeHome();
