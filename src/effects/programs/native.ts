import { posix } from 'node:path';
import type { Call, Table } from '../shell/call.ts';
import { changes, edits, generates, runs, writesOperand } from './actions.ts';

/** Compilers and the tools of C and C++. */
export const NATIVE: Table = {
  'gcc g++ cc c++ clang clang++': {
    whole: true,
    output: '-o',
    dry: '-fsyntax-only',
    unless: '-o -E -M -MM -v',
    does: compiles,
    otherwise: runs,
  },
  'ld as rustc swiftc bindgen cbindgen bison flex msgfmt': { output: '-o --output --output-file' },
  objcopy: { takes: '-O -I -j -R', does: ({ scope, paths }) => scope.write(paths.at(-1) ?? '') },
  doxygen: { when: '-g', does: ({ scope, paths }) => scope.write(paths[0] ?? 'Doxyfile'), otherwise: runs },
  vcpkg: { sub: { 'add new x-update-baseline format-manifest': changes('vcpkg.json') } },
  'clang-format cmake-format google-java-format swift-format': {
    whole: true,
    dry: '-n --dry-run',
    when: '-i -r --in-place --replace',
    does: edits,
  },
  'run-clang-tidy': { whole: true, when: '-fix', does: generates },
  'patchelf install_name_tool': {
    whole: true,
    does: (call) => !call.args.some((word) => word.startsWith('--print')) && writesOperand(-1)(call),
  },
  'clang-tidy': {
    whole: true,
    takes: '-p',
    when: '-fix --fix -fix-errors --fix-errors',
    does: ({ scope, paths, dashes }) => paths.slice(0, dashes).map((path) => scope.write(path)),
  },
  uncrustify: { takes: '-c -l', output: '-o', when: '--replace --no-backup', does: edits },
  'astyle indent ktfmt': { whole: true, dry: '--dry-run -st', does: edits },
  'ctags etags': {
    takes: '-f -o',
    dry: '-x',
    does: (call) => call.value('-f -o') !== '-' && call.scope.write(call.value('-f -o') ?? 'tags'),
  },
};

/** With no `-o`, the output lands in the working directory. */
function compiles(call: Call): void {
  const sources = call.paths.filter((path) => /\.(?:c|cc|cpp|cxx|m|s)$/i.test(path));
  const outputs = sources.map((path) =>
    call.has('-c -S') ? posix.parse(path).name + (call.has('-S') ? '.s' : '.o') : 'a.out',
  );
  changes(...new Set(outputs))(call);
  runs(call);
}
