import type { World } from '../world.ts';

/** Chooses by the numbers that the generator drew, so that an action fits whatever state it meets. */
export type Pick = <T>(choices: readonly T[]) => T;

/** Each action with its weight. Those that chain several steps lead to states that chance alone would seldom reach. */
export type Actions = Record<string, [weight: number, act: (world: World, pick: Pick) => unknown]>;
