import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type Tool as Listing,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod/mini';
import { version } from '../../package.json';
import { callTool } from './call-tool.ts';
import { RateLimiter } from './rate-limiter.ts';
import type { Tool } from './tools.ts';

/** Built on the SDK's `Server`, since its `McpServer` answers bad input in words of its own. */
export function createServer(tools: Record<string, Tool>): Server {
  const server = new Server({ name: 'swarm', version }, { capabilities: { tools: {} } });
  const limiter = new RateLimiter();
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: await Promise.all(Object.entries(tools).map(([name, tool]) => listing(name, tool))),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, request) => callTool(tools, limiter, params, request));
  return server;
}

async function listing(name: string, tool: Tool): Promise<Listing> {
  const { summary, input } = (await tool.load()).default;
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  return { name, description: summary, inputSchema: schema as Listing['inputSchema'] };
}
