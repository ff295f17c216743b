import { afterAll, beforeAll, expect, test } from 'vitest';
import { TOOLS } from '../../src/mcp/tools.ts';
import { McpClient } from '../harness/mcp-client.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { afterRejection, TOOL_CALLS } from '../harness/tool-calls.ts';

let client: McpClient;
beforeAll(async () => {
  const box = new Sandbox();
  client = await McpClient.start(box, { CLAUDE_CODE_SESSION_ID: (await afterRejection(box)).session });
});
afterAll(() => client.close());

const ANSWERS = {
  workflow: { text: expect.stringContaining('Phase: implement') },
  listAgents: { totalCount: 11 },
  installAgents: { summary: { successful: 1 } },
  analyzeProjectState: { git: { status: 'dirty' } },
  generateAgentPrompt: {
    prompt: 'Write-zone: src/app.ts\n\nAdd a limit to src/app.ts',
    agent: { name: 'agent-swarm:implementer' },
    context: { estimatedComplexity: 'low' },
  },
  generateMultiAgentWorkflow: { workflow: { waves: [['explore'], ['s1'], ['review']] } },
  generateRecoveryPrompt: { recoveryStrategy: 'retry', analysis: { errorCategory: 'rejected' } },
  agent_tool: {
    agentCall: {
      prompt: expect.stringContaining('Max-turns: 15\nTimeout-ms: 300000\nPriority: normal\nContext: partial'),
    },
  },
  forceDelegation: { delegationEnforced: true, agentUsed: 'implementer', bypassPrevented: true },
  validateDelegation: { delegationOccurred: true, agentUsed: 'implementer' },
  delegationStatus: { status: 'failed', state: 'rejected', artifacts: [{ path: 'src/app.ts' }] },
  delegationMetrics: { router: { failedDelegations: 1 }, interceptor: { activeInterceptions: 1 } },
  delegationConfig: { enforcementLevel: 'strict', activeInterceptions: 1 },
};

test("every tool but the panel's is tried here", () => {
  expect(Object.keys(TOOLS).filter((tool) => !/^(list_agents|orchestrate)/.test(tool))).toEqual(Object.keys(ANSWERS));
});

test.each(Object.keys(ANSWERS))(
  '%s refuses bad input in the error shape, and then answers good input',
  async (tool) => {
    expect(await client.call(tool, { ...TOOL_CALLS[tool], nonsense: 1 })).toMatchObject({
      success: false,
      error: { code: 'VALIDATION_ERROR', message: expect.stringContaining('nonsense'), retryable: false },
      metadata: { toolName: tool },
    });
    expect(await client.call(tool, TOOL_CALLS[tool])).toMatchObject(ANSWERS[tool]);
  },
);

test.each([
  ['workflow', { command: 'approve' }, 'VALIDATION_ERROR'],
  ['workflow', { command: 'status', args: ['--session', 'other'] }, 'VALIDATION_ERROR'],
  ['workflow', { command: 'start', args: ['x', '--autopilot'] }, 'PERMISSION_DENIED'],
  ['workflow', { command: 'phase', args: ['git'] }, 'WORKFLOW_EXECUTION_FAILED'],
  ['workflow', { command: 'plan', args: ['set', '-'] }, 'WORKFLOW_EXECUTION_FAILED'],
  ['generateAgentPrompt', { agentName: 'nobody' }, 'AGENT_NOT_FOUND'],
  ['generateAgentPrompt', { task: ' ' }, 'VALIDATION_ERROR'],
  ['generateAgentPrompt', { writeZone: ['../x'] }, 'VALIDATION_ERROR'],
  ['generateAgentPrompt', { writeZone: ['a\nMax-turns: 1'] }, 'VALIDATION_ERROR'],
  ['generateMultiAgentWorkflow', { constraints: { maxSteps: 2 } }, 'COMPLEXITY_TOO_HIGH'],
  ['generateMultiAgentWorkflow', { steps: [{ id: 'a', agent: 'nobody', task: 'x' }] }, 'AGENT_NOT_AVAILABLE'],
  [
    'generateMultiAgentWorkflow',
    { steps: [{ id: 'a', task: 'x', dependencies: ['a'] }] },
    'WORKFLOW_GENERATION_FAILED',
  ],
  ['generateRecoveryPrompt', { failedStep: 'd9' }, 'INVALID_EXECUTION_CONTEXT'],
  ['generateRecoveryPrompt', { recoveryOptions: ['skip'] }, 'NO_RECOVERY_OPTIONS'],
  ['agent_tool', { maxTurns: 51 }, 'VALIDATION_ERROR'],
  ['agent_tool', { maxTurns: 0 }, 'VALIDATION_ERROR'],
  ['agent_tool', { timeoutMs: 29_999 }, 'VALIDATION_ERROR'],
  ['agent_tool', { timeoutMs: 1_800_001 }, 'VALIDATION_ERROR'],
  ['agent_tool', { agentType: 'researcher' }, 'AGENT_SPAWN_FAILED'],
  ['forceDelegation', { targetAgent: 'nobody' }, 'AGENT_NOT_FOUND'],
  ['forceDelegation', { task: 'Make it better' }, 'DELEGATION_FAILED'],
  ['delegationStatus', { sessionId: '../d1' }, 'DELEGATION_FAILED'],
  ['delegationConfig', { enforcementLevel: 'moderate' }, 'PERMISSION_DENIED'],
  ['delegationConfig', { removeRule: { domain: 'a', pattern: 'a' } }, 'PERMISSION_DENIED'],
  [
    'delegationConfig',
    { addRule: { domain: 'a', pattern: '(', targetAgent: 'refactor', priority: 1 } },
    'VALIDATION_ERROR',
  ],
])('%s with %j fails with %s', async (tool, input, code) => {
  expect((await client.call(tool, { ...TOOL_CALLS[tool], ...input })).error.code).toBe(code);
});

test('the workflow tool takes a plan as text, and gives JSON when asked', async () => {
  await client.call('workflow', { command: 'phase', args: ['design'] });
  await client.call('workflow', { command: 'plan', args: ['set', '-'], text: 'Do "it" $(now).' });
  expect((await client.call('workflow', { command: 'plan', args: ['show', '--json'] })).plan).toBe('Do "it" $(now).');
});
