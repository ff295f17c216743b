import type { Objection } from '../base/refusal.ts';
import { clip } from '../base/text.ts';
import type { Question, Workflow } from '../state/schema.ts';
import type { Log } from '../state/write-workflow.ts';

/** What the model asks, for the hook to replace with the plugin's own wording. */
export const QUESTION_CUE = 'swarm checkpoint';

export const TYPE_APPROVE = 'Type /agent-swarm:approve to go on.';

export const ASK_THE_PERSON = `Call AskUserQuestion with the question "${QUESTION_CUE}" and the options "Approve" and "Not yet"; the plugin fills in the wording. Without that tool, end your turn: the person can type /agent-swarm:approve.`;

/** The model wrote the plan and has read the reports, so it needs only their start. */
const LONG_QUOTE = /((?:^> .*\n){4})(?:^> .*\n){2,}/gm;

/** An objection that the person's approval would lift carries the question for them. */
export interface Hold extends Objection {
  question?: Question;
}

/** Holds until the person has approved this very content. */
export function awaitPerson(
  workflow: Workflow,
  rule: string,
  { topic, subject }: Pick<Question, 'topic' | 'subject'>,
  summarize: () => string,
): Hold | undefined {
  if (workflow.approvals[topic]?.subject === subject) return undefined;
  const summary = summarize();
  const reason = `This needs the person's approval.\n${clip(summary.replace(LONG_QUOTE, '$1> …\n'), 1500)}`;
  return { rule, reason, next: ASK_THE_PERSON, question: { topic, subject, summary } };
}

export function recordApproval(workflow: Workflow, { topic, subject }: Question, by: string, log: Log): void {
  workflow.approvals[topic] = { subject, by, at: Date.now() };
  workflow.pending = undefined;
  log({ event: 'decision', what: 'approve', detail: `${topic}, by ${by}` });
}
