import { lookUp, type Program, readProgram, type Table } from '../shell/call.ts';
import { HOLE, isShown } from '../shell/holes.ts';
import type { Input, Scope } from '../shell/scope.ts';
import { ARCHIVES } from './archives.ts';
import { BUILTINS } from './builtins.ts';
import { COMPILED } from './compiled.ts';
import { FILES } from './files.ts';
import { FORGES } from './forges.ts';
import { GIT } from './git.ts';
import { INTERPRETERS } from './interpreters.ts';
import { NODE } from './node.ts';
import { OTHERS } from './others.ts';
import { PYTHON } from './python.ts';
import { SEARCHES } from './searches.ts';
import { STRANGER } from './stranger.ts';
import { TASKS } from './tasks.ts';
import { TEXT } from './text.ts';
import { WRAPPERS } from './wrappers.ts';

/** The most used come first. */
const FAMILIES: Table[] = [
  GIT,
  BUILTINS,
  TEXT,
  SEARCHES,
  FILES,
  NODE,
  WRAPPERS,
  INTERPRETERS,
  PYTHON,
  COMPILED,
  TASKS,
  ARCHIVES,
  FORGES,
  OTHERS,
];

const SWARM = /(?:^|\/)(?:(?:agent-)?swarm|swarm\.(?:cjs|ts))$/;
const CLIENT = /(?:^|\/)claude(?:-code)?$|\/claude-code\/cli(?:-wrapper)?\.c?js$|\/claude\/versions\/[^/]+$/;
/** Any other path is a script of the project's, whatever its name: `./install` is not install(1). */
const INSTALLED = /^[^/]*$|(?:^|\/)(?:\.?s?bin|Scripts|cmd)\/[^/]+$|\/(?:gradlew|mvnw|manage\.py|artisan)$/;

/** Records the effects of one command, given as its expanded words, and gives what it prints. */
export function runProgram([word, ...args]: string[], scope: Scope, input?: Input): string {
  if (word === undefined) return '';

  const path = word.replaceAll('\\', '/').replace(/\.(?:exe|cmd|bat)$/i, '');
  const own = SWARM.test(path) ? 'swarm' : CLIENT.test(path) ? 'claude' : undefined;
  const name = path.slice(path.lastIndexOf('/') + 1);
  const known = INSTALLED.test(path) ? findProgram(name) : undefined;
  const onlyAsks = args.length === 1 && /^(?:--version|-version|--help)$/.test(args[0] as string);
  if (own) {
    scope.emit({ kind: 'own', program: own, args: args.map((arg) => (isShown(arg) ? arg : null)) });
    if (own === 'claude' && !onlyAsks) scope.unknown();
  } else if (path.includes('/') && scope.content(path) !== HOLE)
    readScript(scope.content(path), [path, ...args], scope);
  else if (known && (onlyAsks || isVersionFlag(known.name, args))) return HOLE;
  else if (known) return readProgram(known.name, known.program, args, scope, input);
  else if (!isShown(name)) scope.unknown();
  else if (!onlyAsks || path.includes('/'))
    readProgram(
      INSTALLED.test(path) ? name : path,
      STRANGER,
      args.filter((arg) => arg !== '--help'),
      scope,
      input,
    );
  return HOLE;
}

/** Also finds `python3.12`, `clang-format-18`, Homebrew's `gsed`, and `Git` where case does not matter. */
function findProgram(given: string): { name: string; program: Program } | undefined {
  const usual = given
    .toLowerCase()
    .replace(/-?\d[\d.]*$/, '')
    .replace(/^g(?=(?:sed|awk|tar|make|find|grep|timeout|xargs|cp|mv|rm)$)/, '');
  for (const name of new Set([given, usual])) {
    for (const family of name ? FAMILIES : []) {
      const program = lookUp(family, name);
      if (program) return { name, program };
    }
  }
  return undefined;
}

function isVersionFlag(name: string, args: string[]): boolean {
  return (
    args.length === 1 &&
    /^-[vV]$/.test(args[0] as string) &&
    /^(?:node|npm|pnpm|yarn|bun|python|ruby|perl|php|cargo|rustc|mvn)$/.test(name)
  );
}

/** A script that an earlier command of the line wrote. */
function readScript(text: string, words: string[], scope: Scope): void {
  const interpreter = /^#!\s*(?:\S*\/env\s+)?(\S+)/.exec(text)?.[1] ?? 'sh';
  scope.line.nested(() => runProgram([interpreter, ...words], scope.fork()));
}
