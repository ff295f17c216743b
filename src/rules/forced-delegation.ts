import { clip } from '../base/text.ts';
import { LEVELS } from '../config/scales.ts';
import { agentInput, forcedFor, readOrder, waitingForced } from '../delegation/forced.ts';
import { admissionObjection } from './admission.ts';
import { askPerson, deny, firstOf, type Verdict, type WorkflowSituation } from './situation.ts';

/** The agent gets the rest of a longer task from the record. */
const TASK_SHOWN = 800;
const MOVES = ['start', 'resume', 'next', 'phase'];

/** Holds the main thread to a forced delegation, for as long as the rules would admit it. */
export function forcedDelegation(situation: WorkflowSituation): Verdict | undefined {
  const { scene, actor, proposal } = situation;
  const { workflow } = scene;
  if (actor.agentId || !doesWork(situation)) return undefined;
  if (proposal && forcedFor(workflow, proposal.delegation)) return undefined;
  const strictFirst = waitingForced(workflow).sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level));
  return firstOf(strictFirst, (forced) => {
    const order = readOrder(workflow, forced);
    const input = order && agentInput({ ...order, text: clip(order.text, TASK_SHOWN) });
    if (!input || admissionObjection(scene, input)) return undefined;
    const hold = {
      rule: 'delegation.forced',
      reason: `This task was given to ${forced.agent} (${forced.id}), and has not been delegated yet.`,
      next: `Call Agent with ${JSON.stringify(input)}`,
    };
    if (forced.level === 'advisory') return { ...hold, decision: 'warn' as const };
    return forced.level === 'moderate' ? askPerson(situation, hold) : deny(hold);
  });
}

/** Talking to the person and the plugin's own bookkeeping are never held. */
function doesWork({ tool, proposal, effects, requests }: WorkflowSituation): boolean {
  const startsAgents = proposal !== undefined || tool === 'Workflow';
  return (
    startsAgents || effects.some(({ kind }) => kind !== 'own') || requests.some(({ name }) => MOVES.includes(name))
  );
}
