import { Driver } from './driver.ts';
import { type Sandbox, writeFiles } from './sandbox.ts';

const task = 'Add a limit to src/app.ts';

/** Good input for every tool but the panel's, in the session that `afterRejection` leaves. */
export const TOOL_CALLS: Record<string, Record<string, unknown>> = {
  workflow: { command: 'status' },
  listAgents: {},
  installAgents: { agents: ['../helper.md'], source: 'local', force: true },
  analyzeProjectState: {},
  generateAgentPrompt: { agentName: 'implementer', task },
  generateMultiAgentWorkflow: { task },
  generateRecoveryPrompt: { failedStep: 'd1' },
  agent_tool: { agentType: 'specflow', task },
  forceDelegation: { task },
  validateDelegation: { expectedAgent: 'implementer', response: { sessionId: 'd1' } },
  delegationStatus: { sessionId: 'd1' },
  delegationMetrics: {},
  delegationConfig: {},
};

/** A workflow in implement whose one delegation has been rejected. */
export async function afterRejection(box: Sandbox): Promise<Driver> {
  writeFiles(box.root, { 'helper.md': '---\nname: helper\ndescription: Helps\n---\nHelp.\n' });
  const driver = await new Driver(box).toImplement();
  await driver.implement({ 'src/app.ts': 'export const a = 2;\n' });
  await driver.swarm('reject d1 --reason wrong');
  return driver;
}
