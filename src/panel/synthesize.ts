import { type Asker, askMember } from './ask-member.ts';
import { answersOf, type Discussion } from './discussion.ts';
import { type Finding, mergeNamed, mergeViews } from './findings.ts';
import { type Member, memberName } from './panel-config.ts';
import { BRIEFS, synthesisPrompt } from './prompts.ts';
import { readFindings } from './read-findings.ts';

/** A member's report, or the brief from which the caller writes it. */
export type Synthesis = { by: string; report: string } | { by: 'caller'; brief: string; error?: string };

export interface Conclusion {
  findings?: Finding[];
  synthesis?: Synthesis;
}

export function findingsOf({ mode, rounds }: Discussion): Finding[] | undefined {
  return mode === 'review' ? mergeViews(rounds.flatMap(answersOf).map(readFindings)) : undefined;
}

export async function synthesize(
  discussion: Discussion,
  member: Member | undefined,
  asker: Asker,
): Promise<Conclusion> {
  if (discussion.mode === 'quick') return {};
  const findings = findingsOf(discussion);
  const brief = BRIEFS[discussion.mode];
  if (!member) return { findings, synthesis: { by: 'caller', brief } };

  asker.progress(`Synthesis: asking ${memberName(member)}`);
  const response = await askMember(member, synthesisPrompt(discussion, brief, findings ?? []), asker);
  if (response.status !== 'answered') {
    return { findings, synthesis: { by: 'caller', brief, error: `${response.name}: ${response.error}` } };
  }
  const merged = findings && mergeNamed(findings, response.answer);
  return { findings: merged?.findings, synthesis: { by: member.id, report: merged?.report ?? response.answer } };
}
