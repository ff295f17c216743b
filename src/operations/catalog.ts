import type { Operation } from './operation.ts';

// biome-ignore lint/suspicious/noExplicitAny: each operation has its own input type
export type AnyOperation = Operation<any>;

/** Every operation by its command name, loaded on first use. */
export const CATALOG: Record<string, () => Promise<{ default: AnyOperation }>> = {
  // The workflow
  // The person's decisions
  // Evidence
  // Reports
  inventory: () => import('./inventory.ts'),
  // Delegation tools
  agents: () => import('./agents.ts'),
  'install-agents': () => import('./install-agents.ts'),
  analyze: () => import('./analyze.ts'),
  // The panel
  panel: () => import('./panel.ts'),
  'panel-respond': () => import('./panel-respond.ts'),
  'panel-members': () => import('./panel-members.ts'),
  // Setup
  install: () => import('./install.ts'),
  doctor: () => import('./doctor.ts'),
  uninstall: () => import('./uninstall.ts'),
};
