import { beforeWildcard, HOLE, SOME_FILE } from '../shell/holes.ts';

const STRING = String.raw`'''[^]*?'''|"""[^]*?"""|'(?:\\[^]|[^'\\\n])*'|"(?:\\[^]|[^"\\\n])*"|\x60(?:\\[^]|[^\x60\\])*\x60`;
const ASSIGNMENT = /(?<![\w.$])(\$?[a-z_]\w{0,60})[ \t]*=(?![=>~])|\bfor\s*\(?(?:const |let |var )?(\w+) (?:in|of) /gi;
const SAME_PATH =
  /^(?:new )?(?:[\w$]+\.)*(?:Path|Pathname|new|str|String|join|resolve|abspath|realpath|normpath|expand_path|expanduser|sorted|list)\(/;
const LISTING = /^(?:(.+)\.)?(?:r?glob|iglob|globSync|iterdir|readdirSync|listdir)\((.*)\)$/;
const MOST_ARGUMENT_CHARACTERS = 2000;

/** A script with its strings and comments set aside, so that a pattern matches only what would run. */
export class Code {
  /** Each string stands here as its number in quotes. */
  readonly text: string;
  private readonly strings: string[] = [];
  private assignments: Map<string, number[]> | undefined;

  constructor(
    source: string,
    isJavaScript: boolean,
    private readonly args: string[],
  ) {
    const comment = isJavaScript
      ? String.raw`(?<![\\:])//.*|/\*[^]*?\*/|(?<=[(,=]\s?)/(?:\\.|[^/\\\n])+/`
      : String.raw`(?<=^|\s)#.*`;
    this.text = source.replace(
      new RegExp(`(?:\\b([rbf]{1,2}))?(${STRING})|${comment}`, 'gm'),
      (_, prefix = '', quoted?: string) => {
        if (quoted === undefined) return '';
        const body = quoted.slice(...(/^(?:'''|""")/.test(quoted) ? [3, -3] : [1, -1]));
        const slots = prefix.includes('f') ? /\{[^}]*\}/g : quoted[0] === "'" ? undefined : /[$#]\{[^}]*\}|\$\w+/g;
        return `"${this.strings.push(slots ? body.replace(slots, HOLE) : body) - 1}"`;
      },
    );
  }

  /** The comma-separated expressions from a position to the end of their call or statement. */
  listAt(start: number, text = this.text): string[] {
    const list = [''];
    let depth = 0;
    const isCall = /[([]/.test(text[start - 1] ?? '');
    for (const character of text.slice(start, start + MOST_ARGUMENT_CHARACTERS)) {
      if ('([{'.includes(character)) depth++;
      else if (')]}'.includes(character) && --depth < 0) break;
      else if (depth === 0 && !isCall && /[;\n]/.test(character)) break;
      if (depth === 0 && character === ',') list.push('');
      else list[list.length - 1] += character;
    }
    return list.map((item) => item.trim()).filter(Boolean);
  }

  /** The texts that an expression at a position may stand for, with holes where the script does not show them. */
  values(expression: string | undefined, at: number, depth = 0): string[] {
    const text = expression?.replace(/^\w+\s*=\s*|:(?:\s.*)?$/gs, '').trim() ?? '';
    if (depth > 6 || text === '') return [HOLE];
    const inner = (part: string | undefined): string[] => this.values(part, at, depth + 1);
    const first = (part: string | undefined): string => inner(part)[0] ?? HOLE;
    if (/^"\d+"$/.test(text)) return [this.strings[Number(text.slice(1, -1))] ?? HOLE];
    if (/^\$?\w+$/.test(text)) return this.variable(text, at, depth);
    if (/^(?:process\.cwd|os\.getcwd|Path\.cwd)\(\)$/.test(text)) return ['.'];
    const argument = /^(?:sys\.argv|process\.argv|(ARGV))\[(\d)\]$/.exec(text);
    if (argument) return [this.args[Number(argument[2]) - (argument[1] ? 0 : 1)] ?? HOLE];
    if (/^[[(]/.test(text) && /[\])]$/.test(text)) return this.listAt(1, text).flatMap(inner);
    const [listing, owner = '', pattern] = LISTING.exec(text) ?? [];
    if (listing && /(?:listdir|readdirSync)\(/.test(listing)) return [SOME_FILE];
    if (listing && /^(?:|glob|fs|Dir)$/.test(owner)) return [beforeWildcard(first(this.listAt(0, pattern)[0]))];
    if (listing) return [`${first(owner)}/${HOLE}`];
    const [, left, operator, right] = /^(.+?)\s*([+/])\s*((?:[^()]|\([^()]*\))+)$/.exec(text) ?? [];
    if (operator) return [first(left) + (operator === '/' ? '/' : '') + first(right)];
    const call = SAME_PATH.exec(text)?.[0];
    const parts = call && text.endsWith(')') ? this.listAt(call.length, text) : [];
    return parts.length === 1 ? inner(parts[0]) : [parts.map(first).join('/') || HOLE];
  }

  /** The value last given before this position. */
  private variable(name: string, at: number, depth: number): string[] {
    if (!this.assignments) {
      this.assignments = new Map();
      for (const { 0: whole, 1: assigned, 2: looped, index } of this.text.matchAll(ASSIGNMENT)) {
        const key = (assigned ?? looped) as string;
        if (!this.assignments.get(key)?.push(index + whole.length)) this.assignments.set(key, [index + whole.length]);
      }
    }
    const start = this.assignments.get(name)?.findLast((position) => position < at);
    return start === undefined ? [HOLE] : this.values(this.listAt(start)[0], start - 1, depth + 1);
  }
}
