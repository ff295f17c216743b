import { type Action, type Call, lookUp, type Program, type Table } from '../shell/call.ts';
import { changes, edits, generates, nothing, rewrites, runs, scaffolds, writesOperand } from './actions.ts';
import { copies } from './files.ts';
import { interprets } from './interpreters.ts';
import { changesDependencies, changesLockfile, changesManifest, type Ecosystem, inMember } from './manifests.ts';
import { runsScript, tasks, testRunner } from './tasks.ts';

const NPM: Ecosystem = {
  manifest: 'package.json',
  lockfiles: ['package-lock.json', 'npm-shrinkwrap.json'],
  member: '-w --workspace',
  everyMember: '--workspaces',
};
const PNPM: Ecosystem = {
  manifest: 'package.json',
  lockfiles: ['pnpm-lock.yaml'],
  member: '-F --filter',
  everyMember: '-r --recursive',
  root: '-w --workspace-root',
};
const YARN: Ecosystem = { manifest: 'package.json', lockfiles: ['yarn.lock'], member: '--workspace' };
const BUN: Ecosystem = { manifest: 'package.json', lockfiles: ['bun.lock', 'bun.lockb'], member: '--filter' };
const DENO: Ecosystem = { manifest: 'deno.json', lockfiles: ['deno.lock'] };

const CONFIG = '-c --config --ignore-path --ignore-pattern --cache-location --plugin';
const PACKAGE_RUNNER: Program = { stops: true, takes: '-p --package -c --call', does: runsPackage };

/** The JavaScript world: package managers, formatters, test runners and generators. */
export const NODE: Table = {
  'npx pnpx bunx': PACKAGE_RUNNER,
  corepack: { ...PACKAGE_RUNNER, sub: { 'use up': changes('package.json') } },
  npm: packageManager(NPM, '--prefix -C', runs),
  pnpm: packageManager(PNPM, '-C --dir', runsScriptOrBinary),
  yarn: packageManager(YARN, '--cwd', runsScriptOrBinary, {
    set: { sub: { version: changesManifest(YARN) } },
    workspace: { stops: true, does: (call) => call.run(['yarn', '--workspace', ...call.operands]) },
  }),
  bun: { ...packageManager(BUN, '--cwd', bun), stops: true, takes: '--filter -e --eval -p --print' },
  deno: {
    sub: {
      fmt: { unless: '--check', does: rewrites },
      lint: { when: '--fix', does: rewrites },
      'check info doc': nothing,
      'add remove': changesDependencies(DENO),
      init: scaffolds(),
      task: runsScript,
      eval: (call) => interprets(call, call.operands[0]),
    },
  },
  'prettier oxfmt': { takes: `${CONFIG} --parser --log-level`, when: '-w --write', does: edits },
  'eslint eslint_d': {
    takes: `${CONFIG} -f --format --ext --rule --rulesdir`,
    output: '-o --output-file',
    when: '--fix',
    does: rewrites,
    otherwise: (call) => call.has('--init') && generates(call),
  },
  'oxlint stylelint standard xo tslint markdownlint markdownlint-cli2 textlint knip': {
    takes: `${CONFIG} -p --project --ignore`,
    when: '--fix',
    does: rewrites,
  },
  'biome rome': {
    takes: '--config-path',
    does: nothing,
    sub: {
      'check lint format': { when: '--write --fix --apply --apply-unsafe', does: rewrites },
      'init migrate': changes('biome.json'),
    },
  },
  dprint: { takes: CONFIG, does: nothing, sub: { fmt: rewrites, init: changes('dprint.json') } },
  'sort-package-json': {
    unless: '-c --check',
    does: (call) => (call.paths.length > 0 ? edits : changes('package.json'))(call),
  },
  'doctoc svgo': { takes: '--config', output: '-o --output', unless: '-o --output', does: edits },
  jscodeshift: { takes: '-t --transform --parser --extensions', dry: '-d --dry', does: edits },
  'ncu npm-check-updates': { when: '-u --upgrade', does: changesManifest(NPM) },
  'tsc vue-tsc tsgo': {
    whole: true,
    dry: '--noEmit --showConfig --listFilesOnly -v',
    output: '--outFile',
    fills: '--outDir --declarationDir',
    when: '--init',
    does: changes('tsconfig.json'),
    otherwise: runs,
  },
  'madge depcheck publint cspell commitlint svelte-check': nothing,
  'jest vitest ava': testRunner('-u --update', { takes: '-t -c --config', output: '--outputFile' }),
  playwright: testRunner('-u', {
    takes: '-g -c --config',
    sub: { codegen: { output: '-o --output' }, 'screenshot pdf': writesOperand(-1) },
  }),
  'esbuild rollup webpack babel swc terser postcss tailwindcss ncc tsup typedoc': {
    sub: { init: generates },
    takes: '-c --config -i',
    output: '-o --outfile --out-file --file --output',
    fills: '-d --outdir --out-dir --dir --out --output-path',
  },
  'sass lessc': (call) => call.scope.write(call.paths[1] ?? ''),
  'ng nest nx': {
    dry: '-d --dry-run',
    does: (call) => tasks(call, call.operands),
    sub: { 'generate g add update migrate': generates, 'new n': scaffolds() },
  },
  'next astro expo': { does: (call) => tasks(call, []), sub: { 'add install prebuild': generates } },
  prisma: {
    sub: {
      format: changes('prisma/schema.prisma'),
      init: changes('prisma/'),
      migrate: { sub: { dev: changes('prisma/') } },
      db: { sub: { pull: { dry: '--print', does: changes('prisma/schema.prisma') } } },
      validate: nothing,
    },
  },
  'drizzle-kit knex sequelize sequelize-cli typeorm': (call) =>
    (/generate|make|create$|^init|^pull/.test(call.operands[0] ?? '') && !/^db:/.test(call.operands[0] ?? '')
      ? generates
      : runs)(call),
  'shadcn shadcn-ui storybook changeset changesets': {
    does: (call) => call.operands.length === 0 && generates(call),
    sub: { 'add init version upgrade': generates, 'dev build publish': runs },
  },
  'typesync gitignore ts-migrate ts-migrate-full organize-imports-cli graphql-codegen orval plop hygen yo standard-version commit-and-tag-version patch-package':
    {
      dry: '--dry-run --check',
      does: generates,
    },
  'create-vite create-next-app create-react-app create-vue create-astro express-generator': scaffolds(),
  'degit tiged giget': scaffolds(1),
  json: { takes: '-f -e', when: '-I --in-place', does: (call) => call.scope.write(call.value('-f') ?? '') },
  'syncpack manypkg': {
    does: nothing,
    sub: { 'fix fix-mismatches format update set-semver-ranges': { dry: '--check --dry-run', does: generates } },
  },
  'nuxi nuxt sv vue gatsby': { sub: { 'add module migrate': generates, 'init create new': scaffolds() } },
  supabase: { sub: { init: changes('supabase/'), 'migration functions': { sub: { new: changes('supabase/') } } } },
  'conventional-changelog': {
    takes: '-p -i --infile',
    output: '-o --outfile',
    when: '-s --same-file',
    does: (call) => call.scope.write(call.value('-i --infile') ?? ''),
  },
  'cpy ncp copyfiles': { takes: '-u', does: copies },
  'gh-pages': ({ scope }) =>
    scope.git({ action: 'push', remote: undefined, refspecs: ['gh-pages'], lease: false, bulk: false }),
  shx: { stops: true, does: (call) => call.run(call.operands) },
};

function packageManager(ecosystem: Ecosystem, chdir: string, does: Action, more: Table = {}): Program {
  const changesBoth = changesDependencies(ecosystem);
  const sub: Table = {
    'install i add': (call) =>
      (call.operands.length > 0
        ? changesBoth
        : call.has('--package-lock-only --lockfile-only')
          ? changesLockfile(ecosystem)
          : runs)(call),
    'uninstall remove rm un r': changesBoth,
    'update up upgrade upgrade-interactive': (call) =>
      (ecosystem === NPM && !call.has('--save -S') ? changesLockfile(ecosystem) : changesBoth)(call),
    'dedupe shrinkwrap import': { dry: '--check', does: changesLockfile(ecosystem) },
    audit: { when: '--fix', does: changesBoth, sub: { fix: changesBoth } },
    version: (call) =>
      (call.operands.length > 0 || call.has('--patch --minor --major --new-version')) && bumps(call, ecosystem),
    pkg: { does: nothing, sub: { 'set delete fix': changesManifest(ecosystem) } },
    'init create': (call) => (call.operands.length > 0 ? scaffolds(1) : changes('package.json'))(call),
    pack: { fills: '--pack-destination', unless: '--pack-destination', does: generates },
    'run run-script': {
      does: inMember(ecosystem, ecosystem === NPM ? runsScript : runsScriptOrBinary),
      stops: ecosystem !== NPM,
    },
    'test t': inMember(ecosystem, (call) => tasks(call, ['test'])),
    'patch-commit patch-remove': generates,
    link: { when: '--save', does: changesBoth, otherwise: runs },
    'exec x dlx': { ...PACKAGE_RUNNER, does: inMember(ecosystem, runsPackage) },
    'ls list ll view info show outdated why explain search help root prefix bin whoami ping fund query licenses doctor get':
      nothing,
    config: { sub: { 'get list ls': nothing } },
    ...more,
  };
  return {
    chdir,
    takes: `${ecosystem.member} --registry --tag --omit --include --loglevel --cache --cache-folder --store-dir --reporter --network-timeout --mode --mutex --install-strategy --userconfig --before --cpu --os`,
    dry: '--dry-run',
    stops: ecosystem !== NPM,
    does: inMember(ecosystem, does),
    sub,
  };
}

/** Without `--no-git-tag-version`, a new version is also committed and tagged. */
function bumps(call: Call, ecosystem: Ecosystem): void {
  (ecosystem === NPM ? changesDependencies : changesManifest)(ecosystem)(call);
  const commits = !call.has('--no-git-tag-version') && call.value('--git-tag-version') !== 'false';
  if (commits) call.scope.git({ action: 'commit', pathspecs: [], all: false, amend: false });
}

/** `@scope/name@version` runs the program `name`, or `scope` where the name is only `cli`. */
function runsPackage(call: Call): void {
  const line = call.value('-c --call');
  const [spec = '', ...args] = call.operands;
  const name = spec
    .replace(/(?<=.)@[^/]*$/, '')
    .replace(/^@([^/]+)\/cli$/, '$1')
    .replace(/^@[^/]+\//, '');
  const programs: Record<string, string> = {
    typescript: 'tsc',
    angular: 'ng',
    nestjs: 'nest',
    'markdownlint-cli': 'markdownlint',
  };
  if (line !== undefined) call.runBash(line);
  else
    call.run([
      Object.hasOwn(programs, name) ? (programs[name] as string) : name,
      ...(args[0] === '--' ? args.slice(1) : args),
    ]);
}

/** `yarn eslint --fix src` runs a binary, and `yarn lint` a script. */
function runsScriptOrBinary(call: Call): void {
  const [name = '', ...args] = call.operands;
  const isBinary = lookUp(NODE, name) !== undefined || /^(?:node|tsx|rimraf|swarm|claude)$/.test(name);
  if (!isBinary) tasks(call, [name]);
  else if (args.length > 0) call.run([name, ...args]);
  else runs(call);
}

function bun(call: Call): void {
  const code = call.value('-e --eval -p --print');
  if (code !== undefined) interprets(call, code);
  else if (/\.[cm]?[jt]sx?$|\//.test(call.operands[0] ?? '')) call.run(['node', ...call.operands]);
  else runsScriptOrBinary(call);
}
