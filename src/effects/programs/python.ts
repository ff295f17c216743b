import type { Call, Program, Table } from '../shell/call.ts';
import { both, changes, edits, generates, nothing, rewrites, runs, scaffolds, writesOperand } from './actions.ts';
import { changesDependencies, changesLockfile, changesManifest, type Ecosystem } from './manifests.ts';
import { tasks, testRunner } from './tasks.ts';
import { WRAPPER } from './wrappers.ts';

const UV: Ecosystem = { manifest: 'pyproject.toml', lockfiles: ['uv.lock'], member: '--package' };
const CONFIG = '--config --exclude --extend-exclude --skip --settings-path --include';
const TOOL_RUNNER: Program = {
  stops: true,
  takes: '--from --spec --with -w --with-requirements --python -p --extra --group --package --env-file --project',
  does: runsTool,
};
const COMPILE: Program = { takes: '--extra -c -P', output: '-o --output-file', does: nothing };

/** The Python world. `python -m name` is read as the program `name`. */
export const PYTHON: Table = {
  'pip pipx': {
    sub: {
      'list show freeze check index config debug inspect': nothing,
      install: { fills: '-t --target' },
      'download wheel': { fills: '-d --dest -w --wheel-dir', unless: '-d --dest -w --wheel-dir', does: generates },
      run: TOOL_RUNNER,
    },
  },
  uvx: TOOL_RUNNER,
  uv: {
    ...projectManager(UV, {
      run: TOOL_RUNNER,
      tool: { sub: { run: TOOL_RUNNER, list: nothing } },
      pip: { sub: { compile: COMPILE, 'list show freeze tree check': nothing } },
      python: { sub: { pin: changes('.python-version'), 'list find': nothing } },
      format: { dry: '--diff', does: rewrites },
      sync: { when: '-U --upgrade -P --upgrade-package', does: changesLockfile(UV), otherwise: runs },
      venv: { takes: '-p', does: (call) => (call.paths.length > 0 ? scaffolds() : runs)(call) },
    }),
    chdir: '--directory',
    takes: '--package --project --python',
  },
  poetry: { ...projectManager({ manifest: 'pyproject.toml', lockfiles: ['poetry.lock'] }), chdir: '-C --directory' },
  pdm: projectManager({ manifest: 'pyproject.toml', lockfiles: ['pdm.lock'] }),
  rye: projectManager({ manifest: 'pyproject.toml', lockfiles: ['requirements.lock'] }, { fmt: rewrites }),
  pixi: projectManager({ manifest: 'pixi.toml', lockfiles: ['pixi.lock'] }),
  pipenv: projectManager({ manifest: 'Pipfile', lockfiles: ['Pipfile.lock'] }, {}, 'install uninstall'),
  hatch: {
    sub: {
      run: TOOL_RUNNER,
      fmt: { dry: '--check', does: rewrites },
      new: scaffolds(),
      version: (call) => call.operands.length > 0 && generates(call),
    },
  },
  'pip-compile': {
    ...COMPILE,
    dry: '-n --dry-run',
    unless: '-o --output-file',
    does: ({ scope, paths }) =>
      scope.write(paths[0]?.endsWith('.in') ? paths[0].replace(/in$/, 'txt') : 'requirements.txt'),
  },
  'black blue isort pycln mdformat djhtml darker pyink': {
    whole: true,
    takes: `${CONFIG} -l -t -p --line-length --profile`,
    dry: '--check --check-only --diff -c -d --code --stdout --show-files --show-config',
    does: edits,
  },
  'pyupgrade reorder-python-imports add-trailing-comma django-upgrade nbstripout flynt': edits,
  'autopep8 yapf autoflake docformatter toml-sort': { takes: `${CONFIG} --style`, when: '-i --in-place', does: edits },
  '2to3 codespell': { takes: '-f -L -S -I', when: '-w --write --write-changes', does: rewrites },
  ruff: {
    takes: `${CONFIG} --select --ignore --extend-select --line-length --target-version --output-format`,
    dry: '--diff',
    when: '--fix',
    does: rewrites,
    sub: {
      format: { dry: '--check', does: rewrites },
      check: { output: '-o --output-file', when: '--fix --fix-only --add-noqa', unless: '--no-fix', does: rewrites },
    },
  },
  sqlfluff: { takes: '-d --dialect', does: nothing, sub: { 'fix format': rewrites } },
  djlint: { when: '--reformat', unless: '--check', does: edits },
  'mypy pyright basedpyright ty flake8 pylint pyflakes pycodestyle pydocstyle vulture radon yamllint pip-audit pydoc site':
    nothing,
  bandit: { output: '-o --output', does: nothing },
  'json.tool': { takes: '--indent', does: writesOperand(1) },
  'pytest py.test': {
    takes: '-k -m -o -p -c --cov-report',
    output: '--junitxml --junit-xml --html --json-report-file --report-log --log-file',
    does: both(testRunner('--force-regen --regen-all --inline-snapshot').does, writesCoverage),
  },
  'setup.py': { fills: '-d --dist-dir', dry: '-n --dry-run' },
  coverage: { sub: { report: nothing, 'xml json lcov': { output: '-o' }, html: { fills: '-d' } } },
  'venv virtualenv': { takes: '-p --python --prompt', does: scaffolds() },
  'manage.py django-admin django': {
    dry: '--dry-run --check',
    sub: {
      'makemigrations squashmigrations makemessages': generates,
      'startapp startproject': scaffolds(-1),
      dumpdata: { output: '-o --output' },
    },
  },
  alembic: { takes: '-c', sub: { 'revision merge': generates, init: scaffolds() } },
  flask: { takes: '--app', sub: { db: { sub: { 'init migrate revision': generates } } } },
  'pipreqs jupytext towncrier cookiecutter sphinx-quickstart bump2version bumpversion': {
    dry: '-n --dry-run --print --draft',
    does: generates,
  },
  nbqa: WRAPPER,
  monkeytype: { sub: { apply: generates } },
  pybabel: { output: '-o --output-file', sub: { 'init update compile': { fills: '-d' } } },
  copier: { sub: { copy: scaffolds(1), update: generates } },
  'sphinx-build': { takes: '-b -M -D -c -d', does: scaffolds(1) },
  'sphinx-apidoc stubgen pdoc': { fills: '-o' },
  jupyter: {
    sub: {
      nbconvert: {
        takes: '--to',
        dry: '--stdout',
        when: '--inplace --clear-output',
        does: edits,
        otherwise: generates,
      },
    },
  },
  'zipfile tarfile': { when: '-c', does: writesOperand(0), otherwise: (call) => call.has('-e') && scaffolds(1)(call) },
};

function projectManager(ecosystem: Ecosystem, more: Table = {}, adds = 'add remove'): Program {
  return {
    takes: '--python --categories',
    dry: '--dry-run --check',
    sub: {
      [adds]: (call) => (call.operands.length > 0 || call.has('-r') ? changesDependencies(ecosystem) : runs)(call),
      'lock update': changesLockfile(ecosystem),
      version: (call) => (call.operands.length > 0 || call.has('--bump')) && changesManifest(ecosystem)(call),
      'init new': (call) =>
        (call.operands.length > 0 || ecosystem === UV ? scaffolds() : changes(ecosystem.manifest))(call),
      export: { output: '-o --output --output-file', does: nothing },
      run: { ...WRAPPER, does: runsTool },
      'show tree list graph check info': nothing,
      ...more,
    },
  };
}

/** A report is given as `kind:path`, but after `term` comes a modifier. */
function writesCoverage(call: Call): void {
  for (const report of call.values('--cov-report')) {
    const [, kind, path] = /^(?!term)([\w-]+):(.+)/.exec(report) ?? [];
    if (path) call.scope.write(path, kind === 'html' || kind === 'annotate' ? 'unnamed' : 'named');
  }
}

function runsTool(call: Call): void {
  const [tool = '', ...args] = call.operands;
  if (call.has('-m') || tool === '-' || tool.endsWith('.py'))
    call.run(['python', ...(call.has('-m') ? ['-m'] : []), tool, ...args]);
  else if (/^(?:\w+:)?(?:fmt|format|fix)$/.test(tool)) tasks(call, [tool]);
  else call.run([tool.replace(/(?:@|==).*/, ''), ...args]);
}
