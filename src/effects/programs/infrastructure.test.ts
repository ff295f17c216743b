import { tableExamples } from '../../../test/harness/command-examples.ts';
import { INFRASTRUCTURE } from './infrastructure.ts';

tableExamples(INFRASTRUCTURE, [
  ['taplo fmt', 'write .'],
  ['typos -w docs', 'write docs'],
  ['semgrep --config auto --autofix', 'unnamed .'],
  ['buildifier BUILD.bazel', 'write BUILD.bazel'],
  ['openapi-generator generate -i a.yaml -g go -o gen', 'unnamed gen'],
  ['hugo new posts/a.md', 'unnamed .'],
  ['kustomize edit set image a', 'write kustomization.yaml'],
  ['sops -e -i secrets.yaml', 'write secrets.yaml'],
  ['dot -Tsvg a.dot -o docs/a.svg', 'write docs/a.svg'],
  ["kubectl get pods -o jsonpath='{.items[*].metadata.name}'", ''],
  ["ssh host 'rm -rf app && git reset --hard'", 'unknown'],
  ['terraform plan', 'unknown'],
  ['helm template . | head', ''],
  ['terraform fmt -recursive', 'write .'],
  ['terraform init -upgrade', 'write .terraform.lock.hcl'],
  ['helm dependency update', 'unnamed .'],
  ['terraform init -lockfile=readonly', 'unknown'],
  ['tofu providers lock', 'write .terraform.lock.hcl'],
  ['helm-docs', 'unnamed .'],
  ['kubebuilder create webhook', 'unnamed .'],
  ['ansible-vault decrypt vars.yml', 'write vars.yml'],
  ['ansible-vault view vars.yml', 'unknown'],
  ['helm package . -d /elsewhere', 'unnamed outside'],
]);
