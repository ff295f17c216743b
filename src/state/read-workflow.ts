import { existsSync } from 'node:fs';
import { listFolder } from '../base/files.ts';
import { stateDir } from '../base/home.ts';
import { parseOwnJson, readEditedText } from '../base/json-file.ts';
import { Refusal, refuse } from '../base/refusal.ts';
import { validate } from '../base/validate.ts';
import type { WorkPhase } from '../config/phases.ts';
import { endedMarker, sessionFile } from './paths.ts';
import { hasRules, isUnfinished } from './queries.ts';
import { idSchema, STATE_VERSION, type Workflow, workflowSchema } from './schema.ts';

export function parseWorkflow(path: string, text: string): Workflow {
  const parsed = text.trim() ? parseOwnJson(text) : { problem: 'it is empty' };
  const version = parsed.problem === undefined && (parsed.value as { version?: unknown } | null)?.version;
  if (typeof version === 'number' && version > STATE_VERSION) {
    refuse(
      'state.newer',
      `${path} has format version ${version}, and this agent-swarm reads up to ${STATE_VERSION}. The file is untouched.`,
      'Ask the person to update the plugin, or to end the workflow with /agent-swarm:stop.',
    );
  }
  const checked = parsed.problem === undefined ? validate(workflowSchema, parsed.value) : parsed;
  if (checked.problem !== undefined) refuseFile(path, checked.problem);
  return withHandApproval(checked.value);
}

function refuseFile(path: string, problem: string): never {
  refuse(
    'state.invalid',
    `${path} cannot be used: ${problem}. The file is untouched.`,
    'Ask the person to correct it, or to end the workflow with /agent-swarm:stop.',
  );
}

/** The text of a session's file. One that cannot be read counts as none once the person has stopped it. */
export function sessionText(sessionId: string): string | undefined {
  const read = readEditedText(sessionFile(sessionId));
  if (read?.problem === undefined) return read?.value;
  return existsSync(endedMarker(sessionId)) ? undefined : refuseFile(sessionFile(sessionId), read.problem);
}

/** An approval written by hand answers the checkpoint that is pending. Any other is dropped, never saved up. */
function withHandApproval({ checkpoint_approvals: byHand, ...workflow }: Workflow): Workflow {
  const { pending } = workflow;
  if (!pending || !byHand?.[pending.topic as WorkPhase]) return workflow;
  const approval = { subject: pending.subject, by: 'file', at: Date.now() };
  return { ...workflow, pending: undefined, approvals: { ...workflow.approvals, [pending.topic]: approval } };
}

/** Whether the rules apply to a session, even if its state cannot be read. */
export function isEnforced(sessionId: string): boolean {
  return existsSync(sessionFile(sessionId)) && !existsSync(endedMarker(sessionId));
}

/** A session's latest workflow from its file's text. A broken file that the person has stopped counts as none. */
export function workflowFrom(sessionId: string, text: string | undefined): Workflow | undefined {
  if (text === undefined) return undefined;
  const parse = (): Workflow => ({ ...parseWorkflow(sessionFile(sessionId), text), session_id: sessionId });
  if (!existsSync(endedMarker(sessionId))) return parse();
  const workflow = unlessRefused(parse);
  return workflow && { ...workflow, guarded: false, status: isUnfinished(workflow) ? 'stopped' : workflow.status };
}

/** A session's latest workflow, finished or not. */
export function readWorkflow(sessionId: string): Workflow | undefined {
  return workflowFrom(sessionId, sessionText(sessionId));
}

/** The workflow whose rules apply to a session. */
export function enforcedWorkflow(sessionId: string): Workflow | undefined {
  const workflow = isEnforced(sessionId) ? readWorkflow(sessionId) : undefined;
  return workflow && hasRules(workflow) ? workflow : undefined;
}

export function sessionIds(): string[] {
  return listFolder(stateDir('sessions')).filter((name) => idSchema.safeParse(name).success);
}

/** The readable workflows of these sessions, newest first. One session's broken file never troubles another. */
export function readableWorkflows(ids: string[]): Workflow[] {
  return ids.flatMap((id) => unlessRefused(() => readWorkflow(id)) ?? []).sort((a, b) => b.started_at - a.started_at);
}

export function unfinishedWorkflows(project: string): Workflow[] {
  return readableWorkflows(sessionIds().filter(isEnforced)).filter(
    (workflow) => workflow.project === project && isUnfinished(workflow) && !workflow.errand,
  );
}

function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
