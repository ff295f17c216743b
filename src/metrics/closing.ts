import { rmSync } from 'node:fs';
import { listFolder, readText, replaceFile } from '../base/files.ts';
import { stateDir } from '../base/home.ts';

// A workflow is closing from its end until its record is settled: the last message is written after the last hook.
// Each has a file that names its session, so that finding them costs the same however long the history is.

export function markClosing(workflowId: string, sessionId: string): void {
  replaceFile(stateDir('closing', workflowId), sessionId, { durable: false, drafts: stateDir() });
}

export function unmarkClosing(workflowId: string): void {
  rmSync(stateDir('closing', workflowId), { force: true });
}

export function closingWorkflows(): { id: string; session: string }[] {
  return listFolder(stateDir('closing')).map((id) => ({ id, session: readText(stateDir('closing', id)) ?? '' }));
}
