import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { makeFolder, readText, replaceFile } from '../base/files.ts';
import { refuse } from '../base/refusal.ts';
import { type LogEntry, logEvent } from './event-log.ts';
import { withLock } from './lock.ts';
import { archiveFile, endedMarker, sessionDir, sessionFile } from './paths.ts';
import { isUnfinished } from './queries.ts';
import { readWorkflow, workflowFrom } from './read-workflow.ts';
import type { Workflow } from './schema.ts';

/** Records an event once the change that it belongs to is saved. */
export type Log = (entry: LogEntry) => void;

/**
 * Changes a workflow under its lock. `change` edits the stored state in place; if it throws, nothing is saved. It runs
 * again if the file changed beneath it, as when the person edits it by hand.
 */
export function updateWorkflow<T>(
  { id, session_id }: Pick<Workflow, 'id' | 'session_id'>,
  change: (workflow: Workflow, log: Log) => T,
): Promise<T> {
  const path = sessionFile(session_id);
  return withLock(sessionDir(session_id), () => {
    for (;;) {
      const text = readText(path);
      const workflow = workflowFrom(session_id, text);
      if (workflow?.id !== id) {
        refuse('workflow.moved', 'The workflow has left this session.', 'Run `swarm status` to see what is here now.');
      }
      const entries: LogEntry[] = [];
      const result = change(workflow, (entry) => entries.push(entry));
      if (readText(path) !== text) continue;
      if (serialize(workflow) !== text) save(workflow);
      for (const entry of entries) logEvent(id, entry);
      return result;
    }
  });
}

/** Makes a workflow its session's own. The session's finished one is archived, and a broken file is set aside. */
export function placeWorkflow(workflow: Workflow): Promise<void> {
  const path = sessionFile(workflow.session_id);
  return withLock(sessionDir(workflow.session_id), () => {
    const previous = readWorkflow(workflow.session_id);
    if (previous && isUnfinished(previous)) {
      refuse('workflow.running', `This session already has a workflow, in ${previous.phase}.`, 'Run `swarm status`.');
    }
    if (previous) replaceFile(archiveFile(previous.id), serialize(previous));
    else if (existsSync(path)) renameSync(path, `${path}.unreadable-${Date.now()}`);
    save(workflow);
  });
}

/** Hands a workflow to another session. It is written there before it is removed here, so a crash cannot lose it. */
export function moveWorkflow({ session_id: from }: Workflow, to: string): Promise<Workflow> {
  return withLock(sessionDir(from), async () => {
    const current =
      readWorkflow(from) ?? refuse('workflow.moved', 'Another session took it first.', 'Run `swarm status`.');
    const moved = { ...current, session_id: to };
    await placeWorkflow(moved);
    rmSync(sessionFile(from));
    return moved;
  });
}

/** Lifts the rules from a session without reading its state. */
export function markEnded(sessionId: string): void {
  makeFolder(dirname(endedMarker(sessionId)));
  writeFileSync(endedMarker(sessionId), '', { mode: 0o600 });
}

function save(workflow: Workflow): void {
  replaceFile(sessionFile(workflow.session_id), serialize(workflow));
  if (isUnfinished(workflow) || workflow.guarded) rmSync(endedMarker(workflow.session_id), { force: true });
  else markEnded(workflow.session_id);
}

function serialize(workflow: Workflow): string {
  return `${JSON.stringify(workflow, null, 2)}\n`;
}
