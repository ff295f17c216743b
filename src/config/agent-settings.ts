import type { Phase } from './phases.ts';
import type { Model } from './scales.ts';
import type { AgentSettings, Config, PhaseSettings } from './schema.ts';

export const AGENT_PREFIX = 'agent-swarm:';

export interface AgentLimits {
  model: Model | undefined;
  token_budget: number;
  max_turns: number;
  timeout_ms: number;
  write_zones: string[];
}

/** The name under which config knows an agent type: the plugin's own agents lose their prefix. */
export function agentName(type: string): string {
  return type.startsWith(AGENT_PREFIX) ? type.slice(AGENT_PREFIX.length) : type;
}

/** An agent's own settings over those of `agents.default`. */
export function agentSettings(config: Config, name: string): AgentLimits {
  const own: AgentSettings | undefined = config.agents[name];
  return { write_zones: [], ...config.agents.default, ...own } as AgentLimits;
}

export function phaseSettings(config: Config, phase: Phase): Required<PhaseSettings> {
  const own = phase === 'done' ? {} : config.phases[phase];
  return { enforce_subagents: true, agents: [], deny_tools: [], allow_tools: [], write_zones: [], ...own };
}
