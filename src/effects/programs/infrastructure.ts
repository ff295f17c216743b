import type { Table } from '../shell/call.ts';
import { changes, edits, generates, nothing, rewrites, runs, scaffolds } from './actions.ts';

/** Clouds, containers, databases and the tools for their configuration. */
export const INFRASTRUCTURE: Table = {
  'terraform tofu terragrunt packer': {
    whole: true,
    chdir: '-chdir',
    sub: {
      fmt: { dry: '-check', does: (call) => call.value('-write') !== 'false' && rewrites(call) },
      init: {
        takes: '-lockfile',
        does: (call) => (call.value('-lockfile') === 'readonly' ? runs : changes('.terraform.lock.hcl'))(call),
      },
      providers: { does: nothing, sub: { lock: changes('.terraform.lock.hcl') } },
      plan: { output: '-out -generate-config-out' },
      'validate show output version graph': nothing,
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
      'package pull': { fills: '-d --destination', unless: '-d --destination', does: generates },
      'dependency dep': { sub: { 'update up build': generates } },
      'list lint status show get': nothing,
      template: { fills: '--output-dir', does: nothing },
    },
  },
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
  'helm-docs': { dry: '-d --dry-run', does: generates },
  'kubebuilder operator-sdk': { sub: { 'init create edit': generates } },
  'ansible-vault': {
    takes: '--vault-id --vault-password-file',
    sub: { 'create edit encrypt decrypt rekey': { output: '--output', unless: '--output', does: edits } },
  },
  sops: { when: '-i --in-place', does: edits, output: '--output' },
  dot: { joins: '-T', output: '-o', does: nothing },
  'ssh apt apt-get brew dnf yum apk az': runs,
};
