import { tableExamples } from '../../../test/harness/command-examples.ts';
import { LANGUAGES } from './languages.ts';

tableExamples(LANGUAGES, [
  ['staticcheck ./...', ''],
  ['stringer -type=Kind', 'unnamed .'],
  ['diesel migration generate users', 'unnamed .'],
  ['scalafmt --test', ''],
  ['swiftlint --fix', 'write .'],
  ['shellcheck scripts/*.sh', ''],
  ['protoc --go_out=gen --go_opt=paths=source_relative a.proto', 'unnamed gen'],
  ['dart format lib', 'write lib'],
  ['swiftformat .', 'write .'],
  ['zig fmt --check .', ''],
  ['dart analyze', ''],
  ['python -m grpc_tools.protoc -I. --python_out=gen a.proto', 'unnamed gen'],
  ['swift package init', 'unnamed .'],
  ['mix format --check-formatted', ''],
  ['mix format', 'write .'],
  ['perltidy -b a.pl', 'write a.pl'],
  ['perltidy -st a.pl', ''],
  ['ormolu -m inplace A.hs', 'write A.hs'],
  ['fourmolu --mode check A.hs', ''],
  ['addlicense -l mit src', 'write src'],
  ['addlicense -check src', ''],
]);
