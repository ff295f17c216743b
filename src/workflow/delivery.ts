import type { Objection } from '../base/refusal.ts';
import { shellWord } from '../base/text.ts';
import { currentBranch, findCheckout, isPushed, pushRemote } from '../git/repository.ts';
import { foldersAbove } from '../git/work-tree.ts';
import type { Scene } from './scene.ts';

const MOST_PATHS_IN_A_COMMAND = 20;

/** The commit and the push that the git phase usually ends with. `swarm phase done` may leave them out. */
export function deliveryObjection(scene: Scene): Objection | undefined {
  const { workflow, evidence } = scene;
  if (!findCheckout(workflow.project) || evidence.isUntouched()) return undefined;
  const push = pushCommand(workflow.project);
  const finish = 'Then `swarm next` finishes.';
  if (evidence.uncommitted().length > 0) {
    return {
      rule: 'git.uncommitted',
      reason: 'The change has passed its checks and is not committed.',
      next: `From the repository's root, run \`${commitCommand(scene)}\`${push ? `, then in a call of its own \`${push}\`` : ''}. ${finish} If the person wants no commit, run \`swarm phase done\`.`,
    };
  }
  if (!push || isPushed(workflow.project, 'HEAD')) return undefined;
  return {
    rule: 'git.unpushed',
    reason: 'The commit is not pushed.',
    next: `Run \`${push}\`. ${finish} If the person wants no push, run \`swarm phase done\`.`,
  };
}

export function pushCommand(project: string): string | undefined {
  const remote = pushRemote(project);
  return remote && `git push -u ${shellWord(remote)} ${shellWord(currentBranch(project) ?? 'HEAD')}`;
}

/** Commits the workflow's files and no others, even where the person has some of their own staged. */
export function commitCommand({ evidence }: Scene): string {
  const ours = new Set(evidence.uncommitted());
  const dirty = evidence.dirty();
  const others = dirty.filter(({ path }) => !ours.has(path));
  const commit = 'git commit -m "<message>"';
  if (others.length === 0) return `git add -A && ${commit}`;
  const only = others.some(({ staged }) => staged) ? ` -- ${pathspecs([...ours], others)}` : '';
  const toStage = dirty.filter(({ path, unstaged, untracked }) => ours.has(path) && (unstaged || untracked));
  const add =
    toStage.length > 0
      ? `git add -- ${pathspecs(
          toStage.map(({ path }) => path),
          others,
        )} && `
      : '';
  return `${add}${commit}${only}`;
}

/** Many files are named by the widest folders that hold nobody else's. */
function pathspecs(paths: string[], others: { path: string }[]): string {
  const taken = new Set(others.flatMap(({ path }) => foldersAbove(path)));
  const widest = (path: string): string => foldersAbove(path).find((folder) => !taken.has(folder)) ?? path;
  const named = paths.length > MOST_PATHS_IN_A_COMMAND ? [...new Set(paths.map(widest))] : paths;
  return named.map((path) => shellWord(/[*?[\\]|^:/.test(path) ? `:(literal)${path}` : path)).join(' ');
}
