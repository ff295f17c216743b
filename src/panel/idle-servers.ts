import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { IDLE_MS } from './discussion.ts';
import type { Launch } from './launch.ts';
import type { MemberTransport } from './member-transport.ts';

export interface Connection {
  client: Client;
  transport: MemberTransport;
}

/** A connection serves one question at a time, so that ending it for a timeout harms no other panel. */
const idle = new Map<string, { connection: Connection; timer: NodeJS.Timeout }>();

export function isConnected(launch: Launch): boolean {
  return idle.get(JSON.stringify(launch))?.connection.client.transport !== undefined;
}

export function takeConnection(launch: Launch): Connection | undefined {
  const key = JSON.stringify(launch);
  const kept = idle.get(key);
  const live = isConnected(launch);
  clearTimeout(kept?.timer);
  idle.delete(key);
  return live ? kept?.connection : undefined;
}

/** Keeps a server for its next question, for as long as a discussion may sit idle. */
export function keepConnection(launch: Launch, connection: Connection): void {
  const closeKept = (): void => void takeConnection(launch)?.client.close();
  closeKept();
  idle.set(JSON.stringify(launch), { connection, timer: setTimeout(closeKept, IDLE_MS).unref() });
}
