import { expect, test } from 'vitest';
import { replaceFile } from '../base/files.ts';
import { loadPanelConfig, panelConfigPath } from './panel-config.ts';

const MEMBER = { id: 'a', type: 'cli', cliCommand: 'model' };

function load(content) {
  replaceFile(panelConfigPath(), typeof content === 'string' ? content : JSON.stringify(content));
  return loadPanelConfig();
}

test('a file with a BOM, CRLF, a comment and a trailing comma loads like the clean one', () => {
  const saved = `\ufeff{\r\n// mine\r\n"agents": [${JSON.stringify(MEMBER)},]\r\n}`;
  expect(load(saved)).toEqual(load({ agents: [MEMBER] }));
});

test.each([
  ['{"agents": [', 'line 1'],
  ['', 'agents: is required'],
  [{ agents: [] }, 'agents'],
  [{ agents: [MEMBER, MEMBER] }, 'two members have the id "a"'],
  [{ agents: [{ ...MEMBER, id: '../a' }] }, 'agents[0].id'],
  [{ agents: [{ ...MEMBER, type: 'http' }] }, /agents\[0\]\.type.*gemini/],
  [{ agents: [{ ...MEMBER, cliArg: [] }] }, 'did you mean "cliArgs"'],
  [{ agents: [{ ...MEMBER, timeout: 0 }] }, 'agents[0].timeout'],
  [{ agents: [{ id: 'a', type: 'mcp', command: 'x' }] }, 'mcpTool: is required'],
  [{ agents: [MEMBER], synthesizer: 'b' }, 'synthesizer: no member "b"'],
])('%j is refused with its cause', (content, cause) => {
  expect(() => load(content)).toThrow(cause);
});
