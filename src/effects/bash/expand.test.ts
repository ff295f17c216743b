import { expect, onTestFinished, test, vi } from 'vitest';
import { examples, readLine, summary } from '../../../test/harness/command-examples.ts';

const MAP = 'declare -A m=([src/app.ts]=src/a.ts ["b c"]="docs/y z");';

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: these are Bash's
examples([
  ['g\\it reset --hard', 'git loses-work'],
  ['\\rm README.md', 'write README.md'],
  [`${MAP} touch "\${m[@]}"`, 'write src/a.ts; write docs/y z'],
  [`${MAP} touch "\${!m[@]}"`, 'write src/app.ts; write b c'],
  [`${MAP} touch "\${m["b c"]}"`, 'write docs/y z'],
  [`${MAP} for k in "\${!m[@]}"; do echo "$k" >"\${m[$k]}"; done`, 'write src/a.ts; write docs/y z'],
  [`${MAP} cat "\${m[@]}"`, 'read src/a.ts docs/y z'],
  [`${MAP} touch "\${m[$OTHER]}"`, 'unknown'],
  [`${MAP} m[$OTHER]=x; touch "\${m[src/app.ts]}"`, 'unknown'],
  [`${MAP} if true; then m[src/app.ts]=x; fi; touch "\${m[src/app.ts]}"`, 'unknown'],
  [`${MAP} unset m; touch "\${m[src/app.ts]}"`, 'unknown'],
  ['declare -A m; m[a]=x; m[b]=y; m[a]=z; touch "${m[@]}"', 'write z; write y'],
  ['declare -A m=([a]=x); m+=([b]=y); touch "${m[@]}"', 'write x; write y'],
  ['a=(x y); a[1]=z; touch "${a[@]}"', 'unknown'],
  ['touch "$CLAUDE_PROJECT_DIR/a"', 'unknown'],
]);

test('a variable that only hooks are given takes its default in Bash', async () => {
  vi.stubEnv('CLAUDE_PROJECT_DIR', '/project');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(summary(await readLine('touch "${CLAUDE_PROJECT_DIR:-.}/src/a.ts"'))).toBe('write src/a.ts');
});
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: these are Bash's
