import type { Effect, OwnEffect } from './effect.ts';

/** The arguments of each `swarm` command among these effects, in order. */
export function swarmCommands(effects: readonly Effect[]): OwnEffect['args'][] {
  return effects.flatMap((effect) => (effect.kind === 'own' && effect.program === 'swarm' ? [effect.args] : []));
}
