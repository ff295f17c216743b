import type { Whereabouts } from '../workflow/find-workflow.ts';
import type { Asker } from './ask-member.ts';
import type { Discussion, Mode } from './discussion.ts';
import { newDiscussionId, removeExpiredDiscussions, withDiscussion } from './discussion-store.ts';
import { refuseInsideMember } from './launch.ts';
import { chooseMembers, loadPanelConfig } from './panel-config.ts';
import { type PanelResult, runRounds } from './run-rounds.ts';
import { workflowContext } from './workflow-review.ts';

export interface Question {
  mode: Mode;
  topic: string;
  context?: string;
  agents?: string[];
  rounds: number;
  participate: boolean;
  systemPrompt?: string;
}

export async function startPanel(question: Question, asker: Asker & Whereabouts): Promise<PanelResult> {
  refuseInsideMember(asker.cwd);
  removeExpiredDiscussions();
  const { agents, rounds, ...asked } = question;
  const config = loadPanelConfig();
  const discussion: Discussion = {
    ...asked,
    id: newDiscussionId(),
    members: chooseMembers(config, agents).map(({ id }) => id),
    totalRounds: asked.mode === 'quick' ? 1 : rounds,
    rounds: [],
    ...(asked.mode === 'review' && workflowContext(asker, asked.context)),
  };
  return runRounds(discussion, config, asker);
}

/** Adds the moderator's words to a waiting discussion, and runs its next round. */
export async function continuePanel(id: string, steer: string, asker: Asker): Promise<PanelResult> {
  refuseInsideMember(asker.cwd);
  return withDiscussion(id, (discussion) => {
    const rounds = discussion.rounds.map((round) => ({ steer, ...round }));
    return runRounds({ ...discussion, rounds }, loadPanelConfig(), asker);
  });
}
