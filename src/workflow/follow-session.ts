import { findCheckout } from '../git/repository.ts';
import { claimBranch } from './own-branch.ts';
import { projectRoot } from './project-root.ts';
import { lookAgain, type OpenScene } from './scene.ts';
import { groundIn } from './start-workflow.ts';

/** Until it has written anything, a workflow follows its session into another worktree of the same repository. */
export function followSession(scene: OpenScene, cwd: string): OpenScene {
  const { workflow, evidence } = scene;
  const root = projectRoot(cwd);
  if (root === workflow.project || !findCheckout(root)) return scene;
  const sameRepository = findCheckout(root)?.commonDir === findCheckout(workflow.project)?.commonDir;
  const wrote = workflow.delegations.some(
    ({ files, worktree, zone, ended_at }) => files || worktree || (zone[0] && !ended_at),
  );
  if (!sameRepository || wrote || evidence.ledger().some(({ kind }) => kind === 'wrote')) return scene;
  // Each checkout has snapshots of its own, so what names a tree stays behind.
  Object.assign(workflow, groundIn(root, workflow.id), {
    gate_run: undefined,
    reviews: [],
    panel: undefined,
    undos: [],
  });
  for (const delegation of workflow.delegations) Object.assign(delegation, { before: undefined, after: undefined });
  const moved = lookAgain(scene);
  claimBranch(moved);
  scene.log({ event: 'decision', what: 'move', detail: root });
  return moved;
}
