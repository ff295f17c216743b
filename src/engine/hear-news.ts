import { lines } from '../base/text.ts';
import type { AgentNews } from '../client/agent-news.ts';
import type { HookEvent } from '../client/hook-event.ts';
import type { HookReply } from '../client/hook-reply.ts';
import { decisionStep, undecided } from '../delegation/acceptance.ts';
import { handover } from '../delegation/handover.ts';
import { applyNews } from '../delegation/lifecycle.ts';
import { isLive } from '../state/queries.ts';
import type { Delegation, Workflow } from '../state/schema.ts';
import { announceStep } from '../workflow/next-step.ts';
import { changeScene, type OpenScene } from '../workflow/scene.ts';

/** Records word of subagents, and tells whoever started them what the record shows. */
export function hearNews(event: HookEvent, target: Workflow, news: AgentNews[]): Promise<HookReply> {
  return changeScene(target, (scene) => {
    const { workflow, log } = scene;
    if (event.hook_event_name === 'UserPromptSubmit') workflow.person_turn = false;
    const ended = news
      .flatMap((item) => applyNews(workflow, item, event.transcript_path, log) ?? [])
      .filter((delegation) => !isLive(delegation) && delegation.status !== 'cancelled');
    if (event.hook_event_name === 'SubagentStop') return {};
    return { context: lines(...ended.map((delegation) => report(scene, delegation))) };
  });
}

function report(scene: OpenScene, delegation: Delegation): string {
  const { workflow } = scene;
  const { id, agent, status, parent } = delegation;
  const facts = `[agent-swarm] ${handover(workflow, delegation)}`;
  if (parent || workflow.status !== 'active' || (workflow.errand && agent === 'reviewer')) return facts;
  if (undecided(workflow).includes(delegation)) return lines(facts, decisionStep(delegation));
  if (status === 'partial')
    return lines(facts, `To carry its work on, delegate again with a \`Continue: ${id}\` line.`);
  if (agent !== 'reviewer') return facts;
  const voted = workflow.reviews.some(({ by }) => by === id);
  return lines(facts, !voted && 'Its report has no verdict line, so it signs nothing off.', announceStep(scene));
}
