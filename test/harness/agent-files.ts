export function agentFile(name: string, header = 'description: Does a job'): string {
  return `---\nname: ${name}\n${header}\n---\nDo the job.\n`;
}

/** Agent files as people save them, by file name. The client loads each under that name. */
export const LOADED_AGENTS: Record<string, string> = {
  crlf: agentFile('crlf', 'description: Saved on Windows\ntools: Read, Bash').replaceAll('\n', '\r\n'),
  bom: `\ufeff${agentFile('bom')}`,
  colon: agentFile('colon', 'description: Use when: a test fails. Example: user: "why?"\ntools: [Read, Bash]'),
  'crlf-colon': agentFile('crlf-colon', 'description: Use when: late\nmodel: haiku').replaceAll('\n', '\r\n'),
  list: agentFile('list', 'description: Lists tools\ntools:\n  - Read\n  - Bash'),
  tabs: agentFile('tabs', 'description: Indents with tabs\ntools:\n\t- Read\n\t- Bash'),
  spaces: agentFile('spaces', 'description: Parts tools by spaces\ntools: Read Bash(git log, x)'),
  star: agentFile('star', 'description: Has every tool\ntools: *'),
  brackets: agentFile('brackets', 'description: [beta] Reviews `code` @ speed'),
  comment: agentFile('comment', 'description: The #1 reviewer'),
  twice: agentFile('twice', 'description: First\ndescription: Second'),
  dashes: agentFile('dashes', 'description: Before --- after\ntools: Read'),
  padded: '--- \nname: padded\ndescription: Has spaces after its fences\n--- \nDo the job.',
  'Zoë Two': agentFile('Zoë Two'),
};

/** Files that the client passes over. */
export const SKIPPED_AGENTS: Record<string, string | Uint8Array> = {
  'blank-first': `\n${agentFile('blank-first')}`,
  unclosed: '---\nname: unclosed\ndescription: Never ends\n',
  undescribed: agentFile('undescribed', 'model: haiku'),
  prose: agentFile('prose', 'description: Use when: late\n\nExamples:\n<example>\nuser: "hi"\n</example>'),
  'open-quote': agentFile('open-quote', 'description: "Never closed'),
  scoped: agentFile('a:b'),
  numbered: agentFile('123'),
  utf16: Buffer.from(`\ufeff${agentFile('utf16')}`, 'utf16le'),
  huge: agentFile('huge') + 'x'.repeat(1_100_000),
};

/** Files by name, as `<folder>/<name>.md`. */
export function inFolder<T>(folder: string, files: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}.md`, content]));
}
