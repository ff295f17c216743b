import { uptime } from 'node:os';
import { join } from 'node:path';
import { replaceFile } from '../base/files.ts';
import { readJsonLines } from '../base/json-lines.ts';
import { errorCode } from '../base/refusal.ts';
import { sessionDir } from './paths.ts';

/** The client process that drives a session. It is kept apart from the workflow, which may be absent or broken. */
export interface SessionClient {
  pid: number | undefined;
  transcript: string;
  permission_mode: string | undefined;
  /** Why the client left the session, once it has. */
  left?: string;
  at: number;
}

function clientFile(sessionId: string): string {
  return join(sessionDir(sessionId), 'client.json');
}

export function readClient(sessionId: string): SessionClient | undefined {
  return readJsonLines<SessionClient>(clientFile(sessionId))[0];
}

export function saveClient(sessionId: string, client: Omit<SessionClient, 'at'>): void {
  replaceFile(clientFile(sessionId), JSON.stringify({ ...client, at: Date.now() }), { durable: false });
}

/** Whether that client is known to be gone. */
export function hasLeft(client: SessionClient | undefined): boolean {
  if (!client) return false;
  if (client.left || client.at < Date.now() - uptime() * 1000 - 60_000) return true;
  try {
    return client.pid !== undefined && !process.kill(client.pid, 0);
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}
