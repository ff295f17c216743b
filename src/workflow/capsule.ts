import { clip, lines, listed, quoted } from '../base/text.ts';
import { nameOf } from '../state/queries.ts';
import type { Delegation } from '../state/schema.ts';
import { nextStep } from './next-step.ts';
import type { Scene } from './scene.ts';

const PLAN_CHARACTERS = 2000;
const MOST_DELEGATIONS = 12;

/** What a model that has lost its context needs, to carry a workflow on. */
export function capsule(scene: Scene): string {
  const { task, size, phase, plan, delegations, autopilot } = scene.workflow;
  const { hold, text } = nextStep(scene);
  return lines(
    `An agent-swarm workflow (${size}${autopilot ? ', autopilot' : ''}) is in ${phase}. You orchestrate: subagents write, and each \`swarm\` reply ends with the next step.`,
    `Task:\n${quoted(clip(task, 600))}`,
    plan && `Plan (\`swarm plan show\` has all of it):\n${quoted(clip(plan.text, PLAN_CHARACTERS))}`,
    ...delegations.slice(-MOST_DELEGATIONS).map((one) => {
      return `${nameOf(one)}: ${stateOf(one)}${one.zone.length > 0 ? `; zone ${listed(one.zone, 4)}` : ''}`;
    }),
    hold && clip(hold.reason, 300),
    `Next: ${text}`,
  );
}

/** "running", "partial, accepted" */
export function stateOf({ status, outcome, rejection }: Delegation): string {
  const decision = outcome ?? (rejection && 'rejected');
  return decision && status === 'completed' ? decision : [status, decision].filter(Boolean).join(', ');
}
