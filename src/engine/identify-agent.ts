import { readAgentMeta } from '../client/agent-files.ts';
import type { HookEvent } from '../client/hook-event.ts';
import { agentName } from '../config/agent-settings.ts';
import { delegationOfAgent } from '../delegation/lifecycle.ts';
import { unannounced } from '../delegation/propose.ts';
import { resolvePath } from '../effects/resolve-path.ts';
import { delegationByAgentId } from '../state/queries.ts';
import type { Delegation, Workflow } from '../state/schema.ts';
import type { Hold } from '../workflow/approvals.ts';
import { changeScene, type OpenScene, type Scene, sceneOf } from '../workflow/scene.ts';
import { locator } from '../zones/locate.ts';
import { resumeAgent } from './resume-agent.ts';

export interface Identified {
  scene: Scene;
  delegation: Delegation | undefined;
  /** Why a resumed agent cannot have its zone back. */
  hold?: Hold;
}

/** Finds the delegation behind a subagent's call. Only its first call, or its first after a resume, takes the lock. */
export async function identifyAgent(event: HookEvent, agentId: string, scene: Scene): Promise<Identified> {
  const { workflow } = scene;
  const known = delegationByAgentId(workflow, agentId);
  const settled = known && (known.refused || (!known.ended_at && !newWorktree(event, workflow, known)));
  if (settled || workflow.status !== 'active') return { scene, delegation: known };
  return changeScene(workflow, (open) => {
    const delegation = bind(event, agentId, open);
    const hold = resumeAgent(open, delegation);
    const worktree = newWorktree(event, open.workflow, delegation);
    if (worktree) Object.assign(delegation, { worktree, before: open.evidence.snapshots.take(worktree) });
    return { scene: sceneOf(open.workflow, open.config), delegation, hold };
  });
}

function bind(
  { transcript_path, agent_type = '' }: HookEvent,
  agentId: string,
  { workflow, config }: OpenScene,
): Delegation {
  const waiting = workflow.delegations.filter(
    (one) => one.status === 'starting' && one.agent === agentName(agent_type),
  );
  // Without the client's note of who started it, an agent can be told only where it is the one candidate.
  const sole = waiting.length === 1 && !readAgentMeta(transcript_path, agentId) ? waiting[0] : undefined;
  let delegation = delegationOfAgent(workflow, agentId, transcript_path) ?? sole;
  if (!delegation) {
    delegation = unannounced(workflow, config, agent_type, transcript_path);
    workflow.delegations.push(delegation);
  }
  delegation.agent_id = agentId;
  if (delegation.status === 'starting') delegation.status = 'running';
  return delegation;
}

/** The worktree that a writer runs in, where that is not yet on its record. */
function newWorktree({ cwd }: HookEvent, { project }: Workflow, { zone, worktree }: Delegation): string | undefined {
  if (zone.length === 0 || worktree || cwd === project) return undefined;
  const root = locator(project)(resolvePath(cwd, project))?.root;
  return root === project ? undefined : root;
}
