import type { Action, Call, Table } from '../shell/call.ts';
import { both, generates, nothing } from './actions.ts';
import { CLONE, swaps } from './git-files.ts';
import { harmful, harms } from './git-harms.ts';

const TEXTS = '-R --repo -t --title -b --body -F --body-file --description --notes';

/** The command lines of GitHub and GitLab. */
export const FORGES: Table = {
  gt: {
    dry: '--dry-run',
    sub: { 'submit ss': publishes('request'), merge: publishes('merge'), 'log ls info': nothing },
  },
  'gh glab': {
    takes: TEXTS,
    dry: '--dry-run',
    sub: {
      'pr mr': {
        does: nothing,
        sub: {
          'create new': publishes('request'),
          'merge accept': both(
            (call) => call.has('--admin') && harms(call, 'hooks', 'gh pr merge --admin'),
            publishes('merge'),
          ),
          'checkout co': both(
            (call) => call.has('-f --force') && harms(call, 'switch', 'gh pr checkout --force'),
            swaps('switch'),
          ),
          close: { when: '-d --delete-branch', does: harmful('remote', 'gh pr close --delete-branch') },
        },
      },
      release: {
        does: nothing,
        sub: {
          'create new upload': publishes('release'),
          delete: harmful('remote', 'gh release delete'),
          download: {
            takes: '-p --pattern',
            output: '-O --output',
            fills: '-D --dir',
            unless: '-O --output -D --dir',
            does: generates,
          },
        },
      },
      repo: {
        does: nothing,
        sub: {
          delete: harmful('remote', 'gh repo delete'),
          sync: {
            when: '--force',
            does: harmful('force', 'gh repo sync --force'),
            otherwise: ({ scope }) => scope.git({ action: 'integrate', verb: 'pull', onto: undefined }),
          },
          create: { when: '--push', does: publishes('release') },
          clone: CLONE,
        },
      },
      run: { does: nothing, sub: { download: { fills: '-D --dir', unless: '-D --dir', does: generates } } },
      api: { takes: '-X --method -f --field --raw-field -H --header -q --jq --input', does: api },
      'issue auth search status workflow label browse gist ci cache secret variable project config ruleset org help version':
        nothing,
    },
  },
};

function publishes(verb: 'request' | 'merge' | 'release'): Action {
  return ({ scope }) => scope.git({ action: 'publish', verb });
}

function api(call: Call): void {
  const [endpoint = ''] = call.operands;
  const fields = call.values('-f -F --field --raw-field --input');
  const method = call.value('-X --method')?.toUpperCase() ?? (fields.length > 0 ? 'POST' : 'GET');
  if (method === 'GET') return;
  if (method === 'DELETE' && /\/git\/refs\/|^\/?repos\/[^/]+\/[^/]+$/.test(endpoint))
    harms(call, 'remote', 'gh api -X DELETE');
  else if (endpoint.includes('/git/refs/') && fields.includes('force=true'))
    harms(call, 'force', 'gh api with force=true');
  else if (/\/merges?$/.test(endpoint)) publishes('merge')(call);
  else if (endpoint.endsWith('/pulls')) publishes('request')(call);
  else if (endpoint.endsWith('/releases')) publishes('release')(call);
}
