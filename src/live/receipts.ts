import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText, replaceFile } from '../base/files.ts';
import { type HookEvent, isPlainId } from '../client/hook-event.ts';
import { sessionDir } from '../state/paths.ts';
import { readClient } from '../state/session-client.ts';

// A receipt is the resident child's answer to one call. hooks/launch.sh prints it in place of starting Node, and only
// if its own input holds the very text that was judged. Its five lines: the folder, the permission mode, the agent,
// the reply and the call.

function folderOf(sessionId: string, ...parts: string[]): string {
  return join(sessionDir(sessionId), 'receipts', ...parts);
}

/** The client's process id is part of the name, so a client started from this one's Bash finds none. */
export function receiptFile({ session_id, client_pid, tool_use_id = '' }: HookEvent): string | undefined {
  return client_pid && isPlainId(tool_use_id) ? folderOf(session_id, `${client_pid}-${tool_use_id}`) : undefined;
}

/** Fields as they stand in the hook's input. */
function asSent(fields: object): string {
  return JSON.stringify(fields).slice(1, -1);
}

function callOf({ tool_name, tool_input, tool_use_id }: HookEvent): string {
  return asSent({ tool_name, tool_input, tool_use_id });
}

export function writeReceipt(file: string, event: HookEvent, wire: object | undefined): void {
  const { cwd, permission_mode, agent_id } = event;
  const facts = [{ cwd }, { permission_mode }, { agent_id }].map(asSent);
  replaceFile(file, [...facts, JSON.stringify(wire) ?? '', callOf(event), ''].join('\n'), { durable: false });
}

export function dropReceipts(sessionId: string): void {
  rmSync(folderOf(sessionId), { recursive: true, force: true });
}

function modeFile(sessionId: string, agentId = 'main'): string {
  return folderOf(sessionId, `mode-${encodeURIComponent(agentId)}`);
}

/** A mod is not told the permission mode, so the child goes by the last one seen, and the launcher checks it. */
export function likelyMode(sessionId: string, agentId: string | undefined): string {
  const noted = readText(modeFile(sessionId, agentId)) ?? readText(modeFile(sessionId));
  return noted ?? readClient(sessionId)?.permission_mode ?? 'default';
}

/** For the executable: takes up a receipt that the launcher turned down, and says what the child has recorded. */
export function voidReceipt(event: HookEvent): HookEvent['recorded'] {
  const file = event.hook_event_name === 'PreToolUse' ? receiptFile(event) : undefined;
  const receipt = file && readText(file);
  if (!receipt) return undefined;
  rmSync(file, { force: true });
  const { session_id, agent_id, permission_mode, cwd } = event;
  if (permission_mode) replaceFile(modeFile(session_id, agent_id), permission_mode, { durable: false });
  const [folder, , agent, , call] = receipt.split('\n');
  if (agent !== asSent({ agent_id })) return undefined;
  return folder === asSent({ cwd }) && call === callOf(event) ? 'all' : 'counts';
}
