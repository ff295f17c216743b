import * as z from 'zod/mini';
import { lines } from '../base/text.ts';
import { listMembers } from '../panel/list-members.ts';
import { loadPanelConfig, panelConfigPath } from '../panel/panel-config.ts';
import { defineOperation } from './operation.ts';

export default defineOperation({
  summary: "List the panel's members, and whether each can be asked",
  input: z.strictObject({}),
  access: () => 'read',
  bookkeeping: () => true,
  run(_, { cwd }) {
    const { agents: members, synthesizer = null } = loadPanelConfig();
    const agents = listMembers(members, cwd);
    const config = panelConfigPath();
    const rows = agents.map(({ id, name, type, status, error }) => {
      return `${id} (${name}, ${type}${id === synthesizer ? ', synthesizer' : ''}): ${error ?? status}`;
    });
    return { data: { agents, synthesizer, config }, text: lines(...rows, `Members are set in ${config}.`) };
  },
});
