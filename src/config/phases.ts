/** The phases in which work happens, in order. */
export const WORK_PHASES = ['intake', 'research', 'explore', 'design', 'implement', 'review', 'debug', 'git'] as const;
export const PHASES = [...WORK_PHASES, 'done'] as const;
export const SIZES = ['trivial', 'simple', 'complex'] as const;

export type Phase = (typeof PHASES)[number];
export type WorkPhase = (typeof WORK_PHASES)[number];
export type Size = (typeof SIZES)[number];

export function comesBefore(phase: Phase, other: Phase): boolean {
  return PHASES.indexOf(phase) < PHASES.indexOf(other);
}

export function isWritingPhase(phase: Phase): boolean {
  return phase === 'implement' || phase === 'debug';
}

/** An object with the same value under each work phase. */
export function perPhase<T>(value: T): Record<WorkPhase, T> {
  return Object.fromEntries(WORK_PHASES.map((phase) => [phase, value])) as Record<WorkPhase, T>;
}
