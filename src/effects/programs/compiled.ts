import { posix } from 'node:path';
import type { Call, Program, Table } from '../shell/call.ts';
import { expandGlob } from '../shell/glob.ts';
import { isShown } from '../shell/holes.ts';
import { changes, edits, generates, nothing, rewrites, runs, scaffolds } from './actions.ts';
import { changesDependencies, changesLockfile, changesManifest, type Ecosystem } from './manifests.ts';
import { unlisted } from './stranger.ts';
import { testRunner } from './tasks.ts';

const GO: Ecosystem = { manifest: 'go.mod', lockfiles: ['go.sum'] };
const CARGO: Ecosystem = { manifest: 'Cargo.toml', lockfiles: ['Cargo.lock'], member: '-p --package' };
const PUB: Ecosystem = { manifest: 'pubspec.yaml', lockfiles: ['pubspec.lock'] };
const PROJECT_FILE: Program = { takes: '--project -v --version -f -s', does: changesProjectFile };

/** Go, Rust, C, the JVM, .NET and their neighbours. */
export const COMPILED: Table = {
  go: {
    whole: true,
    chdir: '-C',
    dry: '-n',
    sub: {
      'fmt fix': rewrites,
      generate: ({ scope, paths }) => scope.write(paths[0]?.replace(/\.\.\.$|[^/]*\.go$/, '') || '.', 'unnamed'),
      get: changesDependencies(GO),
      mod: {
        sub: {
          tidy: { dry: '-diff', does: changesDependencies(GO) },
          init: changes('go.mod'),
          edit: { dry: '-json -print', does: changesManifest(GO) },
          vendor: changes('vendor/'),
          'graph why verify': nothing,
        },
      },
      work: changes('go.work'),
      build: { output: '-o' },
      test: testRunner('-update', { output: '-o -coverprofile -cpuprofile -memprofile' }),
      'run tool': { stops: true, does: runsGoProgram },
      'vet list env version doc help': nothing,
    },
  },
  'gofmt goimports gofumpt golines shfmt jsonnetfmt': { takes: '-r -local -i -m -ln', when: '-w --write', does: edits },
  'golangci-lint': {
    takes: '-c --config -E -D',
    when: '--fix',
    does: rewrites,
    sub: { run: { when: '--fix', does: rewrites }, fmt: { dry: '-d --diff', does: rewrites } },
  },
  'gomodifytags fieldalignment gopls': { whole: true, when: '-w -fix', does: generates },
  'staticcheck govulncheck revive cppcheck cpplint shellcheck hadolint actionlint checkstyle': nothing,
  mockgen: { whole: true, output: '-destination', does: nothing },
  'stringer wire mockery cobra-cli gqlgen autoreconf autoconf automake': generates,
  'diesel sqlx goose migrate dbmate': (call) =>
    (call.operands.some((word) => /^(?:generate|add|create|new|prepare)$/.test(word)) &&
      !call.operands.includes('database')
      ? generates
      : runs)(call),
  'sqlc swag templ buf': {
    does: nothing,
    sub: { 'generate init': generates, fmt: rewrites, format: { when: '-w --write', does: rewrites } },
  },
  'protoc grpc_tools.protoc': ({ scope, given }) => {
    for (const { name, value } of given)
      if (name.endsWith('_out') && value) scope.write(value.replace(/^.*:/, ''), 'unnamed');
  },
  cargo: {
    whole: true,
    does: (call) =>
      call.readAs(
        CARGO_COMMANDS,
        call.args.filter((word, at) => at > 0 || !word.startsWith('+')),
      ),
  },
  rustfmt: {
    takes: '--edition --config --config-path --emit',
    dry: '--check --print-config',
    does: (call) => call.value('--emit') !== 'stdout' && edits(call),
  },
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
  'clang-format cmake-format google-java-format swift-format fourmolu': {
    whole: true,
    dry: '-n --dry-run',
    when: '-i -r --in-place --replace',
    does: edits,
  },
  'clang-tidy': {
    whole: true,
    takes: '-p',
    when: '-fix --fix -fix-errors --fix-errors',
    does: ({ scope, paths, dashes }) => paths.slice(0, dashes).map((path) => scope.write(path)),
  },
  uncrustify: { takes: '-c -l', output: '-o', when: '--replace --no-backup', does: edits },
  'astyle indent ktfmt': { whole: true, dry: '--dry-run -st', does: edits },
  gci: { takes: '-s', does: nothing, sub: { write: edits } },
  'ctags etags': {
    takes: '-f -o',
    does: (call) => call.value('-f -o') !== '-' && call.scope.write(call.value('-f -o') ?? 'tags'),
  },
  'javac kotlinc javadoc': { whole: true, fills: '-d' },
  java: { whole: true, stops: true, takes: '-jar -cp -classpath', does: java },
  ktlint: { when: '-F --format', does: rewrites },
  'scalafmt swiftformat stylua yamlfmt csharpier nixfmt alejandra fantomas': {
    whole: true,
    takes: '--config -conf',
    dry: '--check --test --list --lint -lint -dry',
    does: rewrites,
    sub: { format: rewrites, check: nothing },
  },
  swiftlint: { when: '--fix --autocorrect', does: rewrites },
  swift: {
    sub: {
      package: { sub: { init: generates, update: changes('Package.resolved') } },
      format: { when: '-i --in-place', does: edits },
    },
  },
  dotnet: {
    whole: true,
    does: unlisted,
    dry: '--dry-run',
    sub: {
      'add remove': PROJECT_FILE,
      package: { does: nothing, sub: { 'add remove update': PROJECT_FILE } },
      new: {
        takes: '-n --name -o --output',
        dry: '-l --list',
        does: (call) => call.scope.write(call.value('-o --output') ?? call.value('-n --name') ?? '.', 'unnamed'),
        sub: { 'list search': nothing },
      },
      sln: (call) =>
        /^(?:add|remove)$/.test(call.operands.find((word) => !/\.slnx?$/.test(word)) ?? '') &&
        writesFound(call, '*.sln*', /\.slnx?$/),
      format: { dry: '--verify-no-changes --check', does: generates },
      csharpier: { stops: true, does: (call) => call.run(['csharpier', ...call.args]) },
      ef: {
        sub: {
          migrations: { sub: { 'add remove': generates, script: { output: '-o --output' } } },
          dbcontext: { sub: { scaffold: generates } },
        },
      },
      tool: {
        sub: { 'install update uninstall': { unless: '-g --global', does: changes('.config/dotnet-tools.json') } },
      },
      outdated: { when: '-u --upgrade', does: generates },
      'run test': runs,
      'build publish pack': { fills: '-o --output' },
      list: nothing,
    },
  },
  'dart flutter': {
    dry: '--dry-run -n',
    sub: {
      format: {
        takes: '-o --output -l',
        does: (call) => (call.value('-o --output') ?? 'write') === 'write' && edits(call),
      },
      fix: { when: '--apply', does: rewrites },
      pub: { sub: { 'add remove': changesDependencies(PUB), upgrade: changesLockfile(PUB) } },
      create: scaffolds(),
      analyze: nothing,
    },
  },
  'zig gleam crystal': { sub: { 'fmt format': { dry: '--check', does: rewrites }, 'init new': scaffolds() } },
};

const CARGO_COMMANDS: Program = {
  does: unlisted,
  chdir: '-C',
  takes: '-p --package -Z --manifest-path',
  dry: '--dry-run',
  sub: {
    'add remove rm upgrade set-version': inCrate(changesDependencies(CARGO)),
    machete: { when: '--fix', does: generates },
    'update generate-lockfile': inCrate(changesLockfile(CARGO)),
    'fmt sort': inCrate(
      (call) => !call.args.includes('--check') && call.scope.write(call.scope.nearest('Cargo.toml') ?? '.'),
    ),
    fix: inCrate(generates),
    clippy: { when: '--fix', does: generates, otherwise: runs },
    'new init': { takes: '--name --edition --vcs', does: scaffolds() },
    vendor: changes('vendor/'),
    'run r test t bench nextest': runs,
    insta: { when: '--accept', does: generates, otherwise: runs, sub: { 'accept review approve': generates } },
    'tree metadata search version help audit outdated info locate-project pkgid': nothing,
  },
};

function inCrate(action: (call: Call) => void): (call: Call) => void {
  return (call) => {
    call.scope = call.scope.fork();
    call.scope.changeDirectory(posix.dirname(call.value('--manifest-path') ?? '.'));
    action(call);
  };
}

/** `go run example.com/cmd/tool@v1` is that tool; a local package is a script. */
function runsGoProgram(call: Call): void {
  const [path = '', ...args] = call.operands;
  if (path.startsWith('.') || path.endsWith('.go')) runs(call);
  else call.run([posix.basename(path.replace(/(?:\/v\d+)?(?:@.*)?$/, '')), ...args]);
}

/** With no `-o`, the output lands in the working directory. */
function compiles(call: Call): void {
  const sources = call.paths.filter((path) => /\.(?:c|cc|cpp|cxx|m|s)$/i.test(path));
  const outputs = sources.map((path) =>
    call.has('-c -S') ? posix.parse(path).name + (call.has('-S') ? '.s' : '.o') : 'a.out',
  );
  changes(...new Set(outputs))(call);
  runs(call);
}

function java(call: Call): void {
  const jar = call.args.indexOf('-jar');
  const name = posix.basename(call.value('-jar') ?? '').replace(/(?:-\d.*)?\.jar$/, '');
  if (jar >= 0 && name) call.run([name, ...call.args.slice(jar + 2)]);
  else runs(call);
}

function changesProjectFile(call: Call): void {
  const [first = ''] = call.operands;
  const named =
    call.value('--project') ??
    (call.name !== 'update' && /^(?:package|reference)$/.test(call.operands[1] ?? '') ? first : '.');
  if (/proj$/.test(named)) call.scope.write(named);
  else writesFound(call, `${named}/*proj`);
  runs(call);
}

/** Writes the operand that matches, or else the one file on disk that does. */
function writesFound({ scope, operands }: Call, pattern: string, operand?: RegExp): void {
  const [found = ''] = [...operands.filter((word) => operand?.test(word)), ...expandGlob(pattern, scope)];
  if (isShown(found) && !found.includes('*')) scope.write(found);
  else scope.write(posix.dirname(pattern), 'unnamed');
}
