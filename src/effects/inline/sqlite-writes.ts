import { CHANGES_DATA } from '../programs/databases.ts';
import type { Code } from './code.ts';

const CONNECT = /\bsqlite3\.connect\(/g;
const EXECUTE = /\.execute(?:many|script)?\(/g;
/** After one of these, a statement may change something other than the file. */
const ELSEWHERE = /\b(?:attach|create\s+temp(?:orary)?)\s/i;

/** The database that a Python script plainly changes. With several open, the text does not show which that is. */
export function sqliteWrites(code: Code): string[] {
  const firstArgument = ({ 0: opening, index }: RegExpExecArray): string[] =>
    code.values(code.listAt(index + opening.length)[0], index);
  const [connection, another] = code.text.matchAll(CONNECT);
  if (!connection || another) return [];
  const statements = [...code.text.matchAll(EXECUTE)].flatMap(firstArgument);
  if (!statements.some((sql) => CHANGES_DATA.test(sql)) || statements.some((sql) => ELSEWHERE.test(sql))) return [];
  return firstArgument(connection).filter((database) => !/^(?::memory:$|file:)/.test(database));
}
