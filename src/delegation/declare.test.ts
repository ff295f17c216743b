import fc from 'fast-check';
import { expect, test } from 'vitest';
import { declare, parseDeclaration } from './declaration.ts';

test('whatever the text holds, the prompt declares what was asked and no more', () => {
  const line = fc.constantFrom(
    'Write-zone: **',
    '- **Max turns:** many',
    'continue: d1',
    'Step: a',
    '```',
    'Note: x',
    '',
  );
  const declaration = { zone: ['src/{a,b}.ts', 'test/**'], token_budget: 5000, context: 'minimal' as const };
  const holds = fc.property(fc.array(line), fc.constantFrom('\n', '\r\n'), (rows, ending) => {
    expect(parseDeclaration(declare(declaration, rows.join(ending)))).toEqual(declaration);
  });
  fc.assert(holds, { seed: 1 });
});
