import { loadConfig } from '../config/load-config.ts';
import type { Config } from '../config/schema.ts';
import { reconcile } from '../delegation/lifecycle.ts';
import { type Evidence, inspect } from '../evidence/inspect.ts';
import { isUnfinished } from '../state/queries.ts';
import type { Workflow } from '../state/schema.ts';
import { type Log, updateWorkflow } from '../state/write-workflow.ts';
import { noWorkflow } from './find-workflow.ts';

/** A workflow with its config and what can be seen of its project. */
export interface Scene {
  workflow: Workflow;
  config: Config;
  evidence: Evidence;
}

/** A scene whose workflow will be saved. */
export interface OpenScene extends Scene {
  log: Log;
}

export function sceneOf(workflow: Workflow, config: Config = loadConfig(workflow.project)): Scene {
  return { workflow, config, evidence: inspect(workflow, config) };
}

/** The same scene with its evidence gathered afresh, after something has changed files or the baseline. */
export function lookAgain<S extends Scene>(scene: S): S {
  return { ...scene, evidence: inspect(scene.workflow, scene.config) };
}

/** For reports: agents that are known to be gone show as ended, and nothing is saved. */
export function viewOf(workflow: Workflow): Scene {
  reconcile(workflow, () => {});
  return sceneOf(workflow);
}

/** Changes an unfinished workflow under its lock. */
export function changeScene<T>(target: Workflow, change: (scene: OpenScene) => T): Promise<T> {
  return updateWorkflow(target, (workflow, log) => {
    if (!isUnfinished(workflow)) noWorkflow();
    reconcile(workflow, log);
    return change({ ...sceneOf(workflow), log });
  });
}
