import { onTestFinished } from 'vitest';
import { McpClient } from '../harness/mcp-client.ts';
import type { Sandbox } from '../harness/sandbox.ts';

/** The built server, for the length of one test. */
export async function serve(box: Sandbox, env: Record<string, string> = {}): Promise<McpClient> {
  const client = await McpClient.start(box, env);
  onTestFinished(() => client.close());
  return client;
}
