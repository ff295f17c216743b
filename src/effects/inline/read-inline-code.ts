import { HOLE } from '../shell/holes.ts';
import type { Scope } from '../shell/scope.ts';
import { Code } from './code.ts';

type Deed = 'write' | 'remove' | 'copy' | 'move' | 'folder' | 'open' | 'run' | 'chdir';

/** Functions of Python, JavaScript, Ruby, Perl and PHP, by what they do with their first arguments. */
const FUNCTIONS: Record<Deed, string> = {
  write: String.raw`(?:write|append|output)(?:Text)?(?:File|Json)(?:Sync)?|createWriteStream|truncateSync|chmodSync|(?:File|IO|Bun)\.(?:bin)?write|FileUtils\.touch|os\.(?:chmod|truncate)|file_put_contents|to_(?:csv|json|parquet|excel|pickle)|savefig|(?:np|numpy)\.save(?:txt)?`,
  remove: String.raw`(?:rm|unlink|remove)Sync|(?:fs|fsp|promises|Deno)\.(?:rm|unlink|remove)|os\.(?:remove|unlink)|rmtree|File\.(?:delete|unlink)|FileUtils\.(?:rm\w*|remove\w*)|(?<!\.)unlink`,
  copy: String.raw`(?:copyFile|cp|symlink|copy)Sync|copyFile|(?:fs|fsp|promises)\.cp|shutil\.copy\w*|os\.(?:sym)?link|FileUtils\.(?:cp\w*|copy\w*|ln\w*)|urlretrieve`,
  move: String.raw`(?:rename|move)Sync|(?:fs|fsp|promises|os|File|Deno)\.rename|os\.replace|shutil\.move|FileUtils\.(?:mv|move)|(?<!\.)rename`,
  folder: String.raw`(?:mkdir|rmdir)Sync|(?:fs|os|Dir)\.(?:mkdir|makedirs|rmdir)|FileUtils\.mkdir\w*`,
  open: String.raw`(?:File|io|codecs|gzip|tarfile|fs|CSV)\.open|File\.new|openSync|ZipFile|(?<!\.)f?open`,
  run: String.raw`os\.(?:system|popen)|subprocess\.(?:run|call|check_call|check_output|Popen)|(?:exec|execFile|spawn)Sync|shell_exec|(?<!\.)system`,
  chdir: String.raw`(?:os|process|Dir)\.chdir`,
};
const PATH_METHOD = /(\b[\w.]{0,40}\((?:[^()\n]|\([^()\n]*\)){0,200}\)|\((?:[^()\n]|\([^()\n]*\)){0,200}\)|\b\w+)$/;
const METHODS = String.raw`\.(write_text|write_bytes|touch|unlink|rename|open)\(`;

/** Records the writes and commands that a script plainly holds. */
export function readInlineCode(source: string, interpreter: string, args: string[], outer: Scope): void {
  const scope = outer.fork();
  const code = new Code(source, !/^(?:py|perl|ruby)/.test(interpreter), args);
  const functions = Object.entries(FUNCTIONS).map(([deed, names]) => `(?<${deed}>${names})`);
  const calls = new RegExp(`\\b(?:${functions.join('|')})(?:\\(| +(?=["$\\w]))|${METHODS}`, 'g');
  for (const match of code.text.matchAll(calls)) {
    scope.line.step();
    const deed = Object.entries(match.groups ?? {}).find(([, name]) => name)?.[0] as Deed | undefined;
    const expressions = code.listAt(match.index + match[0].length);
    const valuesOf = (expression: string | undefined): string[] => code.values(expression, match.index);
    if (deed) perform(deed, expressions, valuesOf, scope);
    else if (interpreter.startsWith('py')) {
      const owner = PATH_METHOD.exec(code.text.slice(Math.max(0, match.index - 250), match.index))?.[0] ?? '';
      const method = match.at(-1);
      perform(
        method === 'open' ? 'open' : method === 'rename' ? 'move' : 'write',
        [owner, ...expressions],
        valuesOf,
        scope,
      );
    }
  }
}

function perform(deed: Deed, expressions: string[], valuesOf: (expression?: string) => string[], scope: Scope): void {
  if (expressions.length === 0 || /^\w+\s*=/.test(expressions[0] as string)) return;
  const [first, second] = [valuesOf(expressions[0]), valuesOf(expressions[1])];
  const write = (paths: string[], how?: 'entry' | 'folder'): void => {
    for (const path of paths) scope.write(path.replace(/^~(?=\/)/, scope.variable('HOME')?.[0] ?? HOLE), how);
  };
  if (deed === 'write') write(first);
  if (deed === 'folder') write(first, 'folder');
  if (deed === 'remove' || deed === 'move') write(first, 'entry');
  if (deed === 'copy' || deed === 'move') write(second);
  if (deed === 'chdir') scope.changeDirectory(first[0] ?? HOLE);
  if (deed === 'open') write(opened(expressions, valuesOf));
  if (deed === 'run') {
    const words = expressions[1]?.startsWith('[') ? [...first, ...second] : first;
    if (words.length === 1) scope.line.readers.bash(words[0] as string, scope.fork());
    else scope.line.nested(() => scope.line.readers.program(words, scope.fork()));
  }
}

/** The paths that an `open` writes. Perl's has a handle first, and the mode before the path or joined to it. */
function opened(expressions: string[], valuesOf: (expression?: string) => string[]): string[] {
  const [mode = ''] = valuesOf(expressions.find((each) => /^mode\s*=/.test(each)) ?? expressions[1]);
  const [, arrows, joined] = /^(\+?>>?|\+<)(?::\S+)?\s*(.*)$/.exec(mode) ?? [];
  if (arrows) return joined ? [joined] : valuesOf(expressions[2]);
  return /^(?:[bt]?[wax][bt+x]*(?::[\w-]+)?|r[bt]?\+b?)$/.test(mode) ? valuesOf(expressions[0]) : [];
}
