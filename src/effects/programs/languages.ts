import type { Table } from '../shell/call.ts';
import { changes, edits, generates, nothing, rewrites, runs, scaffolds } from './actions.ts';
import { changesDependencies, changesLockfile, type Ecosystem } from './manifests.ts';

const PUB: Ecosystem = { manifest: 'pubspec.yaml', lockfiles: ['pubspec.lock'] };

/** Smaller languages, and linters and generators that behave alike in several. */
export const LANGUAGES: Table = {
  'staticcheck govulncheck revive cppcheck cpplint shellcheck hadolint actionlint checkstyle': nothing,
  'stringer wire mockery cobra-cli gqlgen autoreconf autoconf automake': generates,
  'diesel sqlx goose migrate dbmate': (call) =>
    (call.operands.some((word) => /^(?:generate|add|create|new|prepare)$/.test(word)) &&
      !call.operands.includes('database')
      ? generates
      : runs)(call),
  'protoc grpc_tools.protoc': ({ scope, given }) => {
    for (const { name, value } of given)
      if (name.endsWith('_out') && value) scope.write(value.replace(/^.*:/, ''), 'unnamed');
  },
  'scalafmt swiftformat stylua yamlfmt csharpier nixfmt alejandra fantomas': {
    whole: true,
    takes: '--config -conf',
    dry: '--check --test --list --lint -lint -dry',
    does: rewrites,
    sub: { format: rewrites, check: nothing },
  },
  perltidy: { whole: true, output: '-o', when: '-b --backup-and-modify-in-place', does: edits },
  'ormolu fourmolu stylish-haskell': {
    takes: '-m --mode -c --config -o',
    does: (call) => (call.has('-i --inplace') || call.value('-m --mode') === 'inplace') && edits(call),
  },
  addlicense: { whole: true, takes: '-c -f -l -y -ignore', dry: '-check --check', does: edits },
  swiftlint: { when: '--fix --autocorrect', does: rewrites },
  swift: {
    sub: {
      package: { sub: { init: generates, update: changes('Package.resolved') } },
      format: { when: '-i --in-place', does: edits },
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
  mix: {
    does: (call) => (/\.gen\./.test(call.operands[0] ?? '') ? generates : runs)(call),
    sub: {
      format: { dry: '--check-formatted --dry-run', does: rewrites },
      new: scaffolds(),
      'deps.update': changes('mix.lock'),
    },
  },
};
