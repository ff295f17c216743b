import { tableExamples } from '../../../test/harness/command-examples.ts';
import { FORGES } from './forges.ts';

tableExamples(FORGES, [
  ["gh api repos/o/r/pulls/1/comments --jq '.[].body'", ''],
  ['gh pr diff 12 --name-only', ''],
  ['gh pr checks --watch', ''],
  ['gh release list', ''],
  ["gh issue create -t 'git reset --hard ate it' -b 'rm -rf src'", ''],
  ['gh run download 12 -D docs/art', 'unnamed docs/art'],
  ['gh repo delete o/r --yes', 'git rewrites-history'],
  ['gh api -X DELETE repos/o/r/git/refs/heads/x', 'git rewrites-history'],
  ['gh release delete v1 --cleanup-tag', 'git rewrites-history'],
  ['gh pr create --draft --base main --head x -F /elsewhere/body.md', 'git publish'],
  ['gh -R o/r pr merge 3 --squash --delete-branch', 'git publish'],
  ['gh release create v1 --generate-notes', 'git publish'],
  ['glab mr create --fill', 'git publish'],
  ['gh repo create x --source . --push', 'git publish'],
  ['gh pr merge 1 --admin', 'git skips-hooks; git publish'],
  ['gh repo sync --force', 'git rewrites-history'],
  ['gh pr merge -sd', 'git publish'],
  ['gh pr new -t x -b y', 'git publish'],
  ['gh api repos/o/r/pulls -f title=x -f head=a -f base=b', 'git publish'],
  ['gt submit', 'git publish'],
]);
