import { type Objection, Refusal } from '../base/refusal.ts';
import type { AgentInput } from '../delegation/forced.ts';
import { propose } from '../delegation/propose.ts';
import * as repository from '../git/repository.ts';
import type { Scene } from '../workflow/scene.ts';
import { delegations } from './delegations.ts';
import { phaseTools } from './phase-tools.ts';

/** What the rules would say against this Agent call, if the main thread made it now. */
export function admissionObjection(scene: Scene, input: AgentInput): Objection | undefined {
  try {
    const call = { input, toolUseId: undefined, transcript: '', parent: undefined };
    const proposal = propose(scene.workflow, scene.config, call);
    const situation = { scene, proposal, input, tool: 'Agent', effects: [], requests: [], actor: {} };
    const verdict = phaseTools(situation) ?? delegations({ ...situation, around: { repository } });
    return verdict?.soft && scene.config.enforcement === 'advisory' ? undefined : verdict;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}
