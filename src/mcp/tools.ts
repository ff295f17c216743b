import type { AnyOperation } from '../operations/catalog.ts';
import type { RateClass } from './rate-limiter.ts';

/** An operation, offered as a tool. Its summary is the tool's description and its schema the tool's input. */
export interface Tool {
  load(): Promise<{ default: AnyOperation }>;
  rate: RateClass;
  /** The error code for a failure that nothing else names. */
  code?: string;
  /** Error codes by rule id (`agent.unknown`) or by family (`agent.*`). */
  codes?: Record<string, string>;
}

const PANEL_CODES = { 'panel.unknown-member': 'AGENT_NOT_FOUND', 'panel.*': 'PANEL_FAILED' };

/** Every tool of the MCP server by name. Importing this loads no operation. */
export const TOOLS: Record<string, Tool> = {
  // The workflow
  workflow: { load: () => import('./workflow-tool.ts'), rate: 'core' },
  // Delegation
  listAgents: { load: () => import('../operations/agents.ts'), rate: 'core' },
  installAgents: {
    load: () => import('../operations/install-agents.ts'),
    rate: 'core',
    code: 'AGENT_INSTALLATION_FAILED',
    codes: { 'source.unreachable': 'NETWORK_ERROR' },
  },
  analyzeProjectState: {
    load: () => import('../operations/analyze.ts'),
    rate: 'analysis',
    code: 'PROJECT_ANALYSIS_FAILED',
    codes: { 'project.missing': 'PATH_NOT_FOUND', 'disk.denied': 'PERMISSION_DENIED' },
  },
  // The panel
  list_agents: { load: () => import('../operations/panel-members.ts'), rate: 'core' },
  orchestrate: { load: () => import('../operations/panel-tool.ts'), rate: 'analysis', codes: PANEL_CODES },
  orchestrate_respond: { load: () => import('../operations/panel-respond.ts'), rate: 'analysis', codes: PANEL_CODES },
};
