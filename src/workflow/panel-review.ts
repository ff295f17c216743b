import type { Workflow } from '../state/schema.ts';
import { changeScene, type Scene, sceneOf } from './scene.ts';

type PanelReview = NonNullable<Workflow['panel']>;

const MOST_FINDINGS = 50;

/** The workflow's whole change as a patch. */
export function workflowPatch({ workflow, evidence }: Scene): string {
  const paths = evidence.audit().changes.map(({ path }) => path);
  return paths.length > 0 ? evidence.snapshots.patch(workflow.baseline.tree, evidence.tree(), paths) : '';
}

export function reviewMaterial(workflow: Workflow): { tree: string; plan: string | undefined; diff: string } {
  const scene = sceneOf(workflow);
  return { tree: scene.evidence.tree(), plan: workflow.plan?.text, diff: workflowPatch(scene) };
}

/** Keeps a panel's findings, the most severe first, for the checkpoint to show. */
export function recordPanelReview(target: Workflow, { tree, findings }: PanelReview): Promise<void> {
  return changeScene(target, ({ workflow, log }) => {
    workflow.panel = { tree, findings: findings.slice(0, MOST_FINDINGS) };
    log({ event: 'decision', what: 'panel', detail: `${findings.length} findings` });
  });
}
