import { tableExamples } from '../../../test/harness/command-examples.ts';
import { SEARCHES } from './searches.ts';

tableExamples(SEARCHES, [
  ['grep -rn -A 2 TODO src docs', 'search src docs'],
  ['grep TODO README.md', 'search README.md'],
  ['git log | grep -i fix', ''],
  ['git log | rg fix', ''],
  ["rg -g '*.ts' -e TODO", 'search .'],
  ['rg --files docs', 'search docs'],
  ["find -name '*.ts'", 'search .'],
  ['fd guide docs', 'search docs'],
  ['ls -la src', ''],
  ['tree -L 2 -o docs/tree.txt', 'write docs/tree.txt'],
  ["find . -name '*.ts' -newer package.json -exec grep -l TODO {} +", 'search .; search .'],
  ["find . -type f \\( -name '-delete' -o -name a \\) -print0 | xargs -0 ls -l", 'search .'],
  ["find /tmp -name 'x*' -mtime +1 -delete", 'search outside; unnamed outside'],
  ['fd -e ts -x wc -l', 'search .'],
  ["rg 'foo' -r 'bar' src", 'search src'],
  ["grep -rl foo src | xargs sed -i 's/foo/bar/g'", 'search src; unnamed src'],
  ["rg -l foo | xargs -r perl -pi -e 's/foo/bar/'", 'search .; unnamed .'],
  [
    'find src -name \'*.js\' -print0 | while IFS= read -r -d \'\' f; do mv "$f" "${f%.js}.ts"; done',
    'search src; unnamed src; unnamed src',
  ],
  ["find src -name '*.ts' -exec sh -c 'echo x >> \"$1\"' _ {} \\;", 'search src; unnamed src'],
  ['fd -e md . docs -x sd a b', 'search docs; unnamed docs'],
  ['ls src/*.ts | xargs -n1 -I% cp % %.bak', 'write src/app.ts.bak; write src/util.ts.bak'],
  ["find src -name '*.ts' -exec cp {} /tmp/out/ \\;", 'search src; unnamed outside'],
  [
    'ls -d /tmp/box-* | xargs rm -rf',
    'unnamed outside; unnamed outside; unnamed outside; unnamed outside; unnamed outside; unnamed outside',
  ],
  ["grep -o 'a.txt' README.md", 'search README.md'],
  ["find . -name '*.md' -exec sh -c 'mv {} {}.txt' \\;", 'search .; unnamed .; unnamed .'],
  ['find docs -type f -print0 | xargs -0 -P4 -n1 dos2unix', 'search docs; unnamed docs'],
  ["ast-grep run -p 'a($X)' -r 'b($X)' -U src", 'write src'],
]);
