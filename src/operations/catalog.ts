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
  // The panel
  // Setup
};
