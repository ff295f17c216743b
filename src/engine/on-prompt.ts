import { lines } from '../base/text.ts';
import { isNotification, newsFromPrompt } from '../client/agent-news.ts';
import type { HookEvent } from '../client/hook-event.ts';
import type { HookReply } from '../client/hook-reply.ts';
import type { Workflow } from '../state/schema.ts';
import { updateWorkflow } from '../state/write-workflow.ts';
import { ASK_THE_PERSON } from '../workflow/approvals.ts';
import { claimSession } from './claim-session.ts';
import { hearNews } from './hear-news.ts';

const FROM_THE_PERSON = [undefined, 'user', 'sdk'];

/** A prompt may be scheduled or injected, so no decision is ever taken from one. */
export async function onPrompt(event: HookEvent, target: Workflow): Promise<HookReply> {
  const { prompt = '', source } = event;
  const drives = claimSession(event);
  if (isNotification(prompt)) {
    // A second client on the session reports the first one's agents as lost.
    const news = newsFromPrompt(prompt).filter(({ state }) => drives || state !== 'interrupted');
    return target.guarded ? {} : hearNews(event, target, news);
  }
  if (!drives || prompt.startsWith('/agent-swarm:') || !FROM_THE_PERSON.includes(source)) return {};
  const untold = !target.guarded && target.delegations.some(({ told }) => !told);
  const { context } = untold ? await hearNews(event, target, []) : {};
  const pending = await updateWorkflow(target, (workflow) => {
    Object.assign(workflow, { epoch: workflow.epoch + 1, person_turn: true, nudges: [], queue: [], guarded: false });
    return workflow.status === 'active' && workflow.pending;
  });
  const reminder = `[agent-swarm] A "yes" in chat is no approval. If they want to go on: ${ASK_THE_PERSON}`;
  return { context: lines(context, pending && reminder) };
}
