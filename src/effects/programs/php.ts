import type { Table } from '../shell/call.ts';
import { changes, generates, nothing, rewrites, runs, scaffolds } from './actions.ts';
import { changesDependencies, changesLockfile, type Ecosystem } from './manifests.ts';
import { runsScript } from './tasks.ts';

const COMPOSER: Ecosystem = { manifest: 'composer.json', lockfiles: ['composer.lock'] };

/** The PHP world. */
export const PHP: Table = {
  composer: {
    chdir: '-d --working-dir',
    dry: '--dry-run',
    does: runsScript,
    sub: {
      'require remove': changesDependencies(COMPOSER),
      update: changesLockfile(COMPOSER),
      init: changes('composer.json'),
      'create-project': scaffolds(1),
      'run run-script': runsScript,
      'show validate outdated why audit': nothing,
    },
  },
  'php-cs-fixer rector': {
    takes: '--config --rules',
    dry: '--dry-run',
    does: nothing,
    sub: { 'fix process': rewrites },
  },
  'pint phpcbf': { dry: '--test', does: rewrites },
  'phpcs phpstan psalm brakeman reek tflint': { when: '--fix --alter', does: rewrites },
  artisan: (call) => (/^(?:make:|vendor:publish)/.test(call.operands[0] ?? '') ? generates : runs)(call),
};
