import { WARN_AT } from '../delegation/limits.ts';
import type { Workflow } from '../state/schema.ts';
import { covers } from '../zones/covers.ts';
import { mainZone } from './open-zones.ts';
import { firstOf, softDeny, type Verdict, type WorkflowSituation } from './situation.ts';

export const LOOKUPS = ['reads', 'searches'] as const;
export type Lookup = (typeof LOOKUPS)[number];

export function lookupCounter({ epoch }: Workflow, lookup: Lookup): string {
  return `${epoch}-${lookup}`;
}

/** The reads or searches of the project that a call adds to the main thread's count. */
export function lookupsIn(situation: WorkflowSituation, lookup: Lookup): number {
  const { effects, actor, scene } = situation;
  if (actor.agentId || scene.workflow.phase === 'done') return 0;
  const counted = effects.map((effect) => {
    if (effect.kind !== (lookup === 'reads' ? 'read' : 'search') || !('paths' in effect)) return 0;
    const files = effect.paths.length === 0 ? 1 : effect.paths.filter((path) => !isExempt(situation, path)).length;
    return lookup === 'reads' ? files : Math.min(files, 1);
  });
  return counted.reduce((total, count) => total + count, 0);
}

/** Anything outside the project, anything that the main thread may edit, and the files that agents changed. */
function isExempt({ scene, around }: WorkflowSituation, absolute: string): boolean {
  const path = around.locate(absolute)?.path;
  if (path === undefined || covers(mainZone(scene), path)) return true;
  return scene.workflow.delegations.some(({ id, zone }) => covers(zone, path) && around.wrote(id, path));
}

/** The orchestrator's context is the costliest place to read code in. */
export function readLimits(situation: WorkflowSituation): Verdict | undefined {
  const { scene, around } = situation;
  return firstOf(LOOKUPS, (lookup) => {
    const limit = scene.config.limits[lookup];
    const adds = limit === null ? 0 : lookupsIn(situation, lookup);
    if (limit === null || adds === 0) return undefined;
    const used = around.counter(lookupCounter(scene.workflow, lookup));
    const rule = `limit.${lookup}`;
    const next = 'Ask agent-swarm:explorer, which answers with file:line references.';
    if (used >= limit) {
      return softDeny({
        rule,
        reason: `The main thread has used its ${limit} ${lookup} for ${scene.workflow.phase}.`,
        next,
      });
    }
    const reason = `This makes ${used + adds} of the main thread's ${limit} ${lookup} for ${scene.workflow.phase}.`;
    return used + adds >= limit * WARN_AT ? { decision: 'warn' as const, rule, reason, next } : undefined;
  });
}
