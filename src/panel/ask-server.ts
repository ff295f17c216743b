import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { type CallToolResult, ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../package.json';
import { keepConnection, takeConnection } from './idle-servers.ts';
import type { Launch } from './launch.ts';
import { MemberFailure } from './member-failure.ts';
import { MemberTransport } from './member-transport.ts';
import type { McpMember } from './panel-config.ts';

/** Calls an MCP member's tool, and gives the text of its result. The timeout covers connecting too. */
export async function askServer(
  member: McpMember,
  launch: Launch,
  prompt: string,
  signal: AbortSignal,
): Promise<string> {
  const deadline = Date.now() + member.timeout;
  const { client, transport } = takeConnection(launch) ?? {
    client: new Client({ name: 'agent-swarm', version }),
    transport: new MemberTransport(launch),
  };
  const cancel = (): void => void transport.close();
  signal.throwIfAborted();
  signal.addEventListener('abort', cancel);
  let result: CallToolResult;
  try {
    if (!client.transport) await client.connect(transport, { timeout: member.timeout });
    const call = { name: member.mcpTool, arguments: { [member.mcpPromptField]: prompt } };
    result = (await client.callTool(call, undefined, { timeout: deadline - Date.now() })) as CallToolResult;
  } catch (error) {
    await transport.close();
    if (error instanceof McpError && error.code === ErrorCode.RequestTimeout)
      throw MemberFailure.timeout(member.timeout);
    throw transport.failure ?? error;
  } finally {
    signal.removeEventListener('abort', cancel);
  }
  keepConnection(launch, { client, transport });
  const text = result.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  if (result.isError) throw new MemberFailure('failed', 'its tool reported an error', text);
  return text;
}
