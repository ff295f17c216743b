import type { Call, Table } from '../shell/call.ts';
import { changes, edits, generates, nothing, rewrites, runs, scaffolds } from './actions.ts';
import { changesDependencies, changesLockfile, type Ecosystem } from './manifests.ts';
import { runsScript } from './tasks.ts';
import { WRAPPER } from './wrappers.ts';

const BUNDLER: Ecosystem = { manifest: 'Gemfile', lockfiles: ['Gemfile.lock'], elsewhere: '' };
const COMPOSER: Ecosystem = { manifest: 'composer.json', lockfiles: ['composer.lock'] };

/** Ruby, PHP, Elixir, and the tools of infrastructure. */
export const OTHERS: Table = {
  'bundle bundler': {
    sub: {
      exec: WRAPPER,
      'add remove': changesDependencies(BUNDLER),
      'update lock': changesLockfile(BUNDLER),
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
  rufo: { dry: '-c --check', does: edits },
  rails: {
    dry: '-p --pretend',
    does: rails,
    sub: { 'generate g destroy d': generates, new: scaffolds(), 'routes about': nothing },
  },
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
  mix: {
    does: (call) => (/\.gen\./.test(call.operands[0] ?? '') ? generates : runs)(call),
    sub: {
      format: { dry: '--check-formatted --dry-run', does: rewrites },
      new: scaffolds(),
      'deps.update': changes('mix.lock'),
    },
  },
  'terraform tofu terragrunt packer': {
    whole: true,
    chdir: '-chdir',
    sub: {
      fmt: { dry: '-check', does: (call) => call.value('-write') !== 'false' && rewrites(call) },
      init: changes('.terraform.lock.hcl'),
      plan: { output: '-out' },
      'validate show output version providers graph': nothing,
    },
  },
  taplo: { does: nothing, sub: { 'fmt format': { dry: '--check', does: rewrites } } },
  typos: { when: '-w --write-changes', does: rewrites },
  semgrep: {
    takes: '-c --config -e -l',
    output: '-o --output',
    when: '-a --autofix',
    unless: '--dryrun',
    does: generates,
  },
  helm: {
    sub: {
      create: scaffolds(),
      'package pull': generates,
      'dependency dep': { sub: { 'update up build': generates } },
      'list lint status show get': nothing,
      template: { fills: '--output-dir', does: nothing },
    },
  },
  'docker podman kubectl': {
    takes: '-n --namespace --context',
    sub: {
      'ps images logs inspect get describe version info top': nothing,
      cp: copiesOut,
      'save export': { output: '-o --output' },
    },
  },
  'pg_dump mysqldump': { output: '-f --file --result-file', does: nothing },
  buildifier: {
    whole: true,
    takes: '-mode --mode',
    does: (call) => (call.value('-mode --mode') ?? 'fix') === 'fix' && edits(call),
  },
  'openapi-generator openapi-generator-cli swagger-codegen': {
    sub: { generate: { takes: '-i -g', fills: '-o --output', unless: '-o --output', does: generates } },
  },
  'hugo jekyll mkdocs mdbook': { sub: { 'new init': generates } },
  kustomize: { sub: { 'edit create': changes('kustomization.yaml'), build: { output: '-o --output', does: nothing } } },
  sops: { when: '-i --in-place', does: edits, output: '--output' },
  dot: { joins: '-T', output: '-o', does: nothing },
  'ssh apt apt-get brew dnf yum apk gcloud az psql mysql': runs,
};

function rails(call: Call): void {
  if (/^db:(?:migrate|rollback|schema:dump)(?!:status)/.test(call.operands[0] ?? '')) changes('db/')(call);
  runsScript(call);
}

function copiesOut({ scope, operands: [, target = ':'] }: Call): void {
  if (!target.includes(':')) scope.write(target, scope.isFolder(target) ? 'unnamed' : 'named');
}
