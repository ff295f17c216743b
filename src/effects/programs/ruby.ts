import type { Table } from '../shell/call.ts';
import { both, changes, edits, generates, nothing, rewrites, scaffolds } from './actions.ts';
import { interprets } from './interpreters.ts';
import { changesDependencies, changesLockfile, type Ecosystem } from './manifests.ts';
import { runsScript, writesSchema } from './tasks.ts';
import { WRAPPER } from './wrappers.ts';

const BUNDLER: Ecosystem = { manifest: 'Gemfile', lockfiles: ['Gemfile.lock'], elsewhere: '' };

/** The Ruby world. */
export const RUBY: Table = {
  'bundle bundler': {
    sub: {
      exec: WRAPPER,
      'add remove': changesDependencies(BUNDLER),
      'update lock': { dry: '--print', does: changesLockfile(BUNDLER) },
      init: changes('Gemfile'),
      gem: scaffolds(),
      binstubs: changes('bin/'),
      'list show info outdated check': nothing,
    },
  },
  gem: { sub: { 'build unpack': generates, 'list search info which env': nothing } },
  'rubocop standardrb erblint': {
    takes: '-c --config --only --except -r --require -f --format',
    output: '-o --out',
    when: '-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all --fix --fix-layout --auto-gen-config',
    does: rewrites,
  },
  pod: { sub: { 'install update': changes('Podfile.lock', 'Pods/'), init: changes('Podfile') } },
  'annotate annotaterb': generates,
  tapioca: { dry: '--verify', sub: { 'init gem gems dsl annotations todo': changes('sorbet/') } },
  rufo: { dry: '-c --check', does: edits },
  rails: {
    dry: '-p --pretend',
    does: both(writesSchema, runsScript),
    sub: {
      'generate g destroy d': generates,
      new: scaffolds(),
      'routes about': nothing,
      'runner r': (call) => interprets(call, call.operands[0]),
    },
  },
};
