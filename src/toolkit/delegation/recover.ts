import { refuse } from '../../base/refusal.ts';
import { clip, lines, listed, oneLine, quoted } from '../../base/text.ts';
import { agentName } from '../../config/agent-settings.ts';
import { isWritingPhase } from '../../config/phases.ts';
import { isSuperseded } from '../../delegation/acceptance.ts';
import type { AgentInput } from '../../delegation/forced.ts';
import { failedGates } from '../../evidence/sign-off.ts';
import { agentHistory } from '../../metrics/agent-history.ts';
import { isLive, nameOf } from '../../state/queries.ts';
import type { Workflow } from '../../state/schema.ts';
import { sceneOf } from '../../workflow/scene.ts';
import { type Entry, entriesOf, entryNamed } from './find-record.ts';
import { dependentsOf, type Failure, failureOfEntry, order, type Strategy, type Way } from './recovery-ways.ts';
import type { Setting } from './setting.ts';

type Grade = 'low' | 'medium' | 'high';

export interface RecoveryRequest {
  failedStep: string;
  errorDetails?: { message: string; code?: string };
  recoveryOptions?: Strategy[];
}

export interface Recovery {
  recoveryStrategy: Strategy;
  prompt: string;
  agentCall: AgentInput | null;
  command: string | null;
  modifications: { updatedStep?: AgentInput; alternativeSteps?: Way[]; rollbackPoint?: string };
  analysis: {
    errorCategory: string;
    /** False where the record knows nothing of the step, and the answer rests on the caller's account. */
    recorded: boolean;
    /** That the agent finishes within its limits, from its measured history. */
    likelihood: Grade | null;
    impact: Grade | null;
    recommendations: string[];
  };
}

const PASSING = /time[d ]*out|ECONN|connection|network|rate.?limit|overloaded|unavailable|\b(429|50[234]|529)\b/i;

/** Picks the best way on that the caller allows and the rules leave open. It changes nothing. */
export function recover(setting: Setting, record: Workflow | undefined, request: RecoveryRequest): Recovery {
  const { failedStep, errorDetails, recoveryOptions } = request;
  const message =
    [errorDetails?.code, errorDetails?.message].filter(Boolean).join(': ') || 'The result was not usable.';
  const entry = record && failedEntry(record, failedStep);
  if (entry && record.status !== 'active' && !(record.errand && record.status === 'done')) {
    refuse(
      'recovery.none',
      `The workflow of ${entry.id} is ${record.status}.`,
      'Run `swarm status` for the next step.',
    );
  }
  const recorded =
    record &&
    (entry
      ? failureOfEntry({ scene: sceneOf(record, setting.config), roster: setting.roster, message }, entry)
      : failureOfGate(record, failedStep));
  const { category, finding, ways, closed } = recorded ?? failureAsTold(request, message);
  const way = ways.find(({ strategy }) => recoveryOptions?.includes(strategy) ?? true);
  if (!way) {
    const open = listed([...new Set(ways.map(({ strategy }) => strategy))]);
    refuse(
      'recovery.none',
      [finding, `None of the options is open.`, ...closed].join(' '),
      open ? `Ask again with one of: ${open}.` : 'Run `swarm status` for the next step.',
    );
  }
  return {
    recoveryStrategy: way.strategy,
    prompt: way.prompt,
    agentCall: way.agentCall ?? null,
    command: way.command ?? null,
    modifications: {
      updatedStep: way.strategy === 'retry' ? way.agentCall : undefined,
      alternativeSteps: way.strategy === 'alternative' ? [way] : undefined,
      rollbackPoint: way.rollbackPoint,
    },
    analysis: {
      errorCategory: category,
      recorded: recorded !== undefined,
      likelihood: way.agentCall ? likelihoodOf(way.agentCall) : null,
      impact: record && recorded ? impactOf(record, entry) : null,
      recommendations: [finding, ...closed, ...ways.filter((other) => other !== way).map(describe)],
    },
  };
}

/** By its id, its step of the plan, or its description. Work that was taken over leads to the latest attempt. */
function failedEntry(workflow: Workflow, name: string): Entry | undefined {
  const entries = entriesOf(workflow);
  const entry =
    entryNamed(workflow, name) ??
    entries.findLast(({ delegation }) => delegation?.step === name.toLowerCase() || delegation?.description === name);
  const work = entry?.delegation;
  if (work && isSuperseded(workflow, work)) {
    const heir = workflow.delegations.findLast(
      ({ id, repairs, continues, status }) =>
        id !== work.id && status !== 'cancelled' && [repairs, continues].includes(work.id),
    );
    return failedEntry(workflow, heir?.id ?? '');
  }
  if (work && isLive(work)) {
    refuse('recovery.none', `${nameOf(work)} is still running.`, 'Wait for its report, or end it with TaskStop.');
  }
  return entry;
}

function failureOfGate(workflow: Workflow, name: string): Failure | undefined {
  const result = failedGates(workflow).includes(name) && workflow.gate_run?.results.find((gate) => gate.name === name);
  if (!result) return undefined;
  const delegate = `Delegate the fix to agent-swarm:${workflow.phase === 'implement' ? 'implementer' : 'debugger'}, with a Write-zone.`;
  const fix: Way = isWritingPhase(workflow.phase)
    ? { strategy: 'alternative', prompt: delegate }
    : order('alternative', 'swarm phase debug', delegate);
  const again = order('retry', 'swarm gate', 'That helps only if the failure was a passing one.');
  const undo = {
    ...order('rollback', 'swarm undo', 'It takes back what all agents wrote.'),
    rollbackPoint: workflow.baseline.tree,
  };
  return {
    category: 'gate',
    finding: `The gate ${oneLine(name)} failed; its output is in ${result.log}.`,
    ways: [...(result.exit_code === null ? [again, fix] : [fix, again]), undo],
    closed: ['Only the person can waive a gate.'],
  };
}

function failureAsTold({ failedStep, errorDetails }: RecoveryRequest, message: string): Failure {
  const step = `"${oneLine(failedStep)}"`;
  if (!errorDetails || /^(d\d+|f\d+-\w+)$/.test(failedStep)) {
    refuse(
      'recovery.unknown',
      `The record has no delegation, step or failed gate ${step}.`,
      'Give an id from `swarm status`, or another name with errorDetails.',
    );
  }
  const way = (strategy: Strategy, advice: string): Way => {
    return { strategy, prompt: lines(`The step ${step} failed:`, quoted(clip(message, 2000)), advice) };
  };
  const again = way('retry', 'Check what it has already changed, then try it once more.');
  const other = way('alternative', 'Find the cause first, then reach the same end another way.');
  const passing = PASSING.test(message);
  return {
    category: passing ? 'transient' : 'unknown',
    finding: `${step} is not on record, so this rests on errorDetails alone.`,
    ways: [...(passing ? [again, other] : [other, again]), way('skip', 'Go on without it, and tell the person.')],
    closed: ['There is no snapshot of it to roll back to.'],
  };
}

function likelihoodOf({ subagent_type }: AgentInput): Grade | null {
  const history = agentHistory()[agentName(subagent_type)];
  if (!history) return null;
  const rate = history.completed / history.runs;
  return rate > 2 / 3 ? 'high' : rate > 1 / 3 ? 'medium' : 'low';
}

/** High where other work waits for it, and medium where it left changes. */
function impactOf(workflow: Workflow, entry: Entry | undefined): Grade {
  const work = entry?.delegation;
  if (!entry || (work && dependentsOf(workflow, work).length > 0)) return 'high';
  return work?.files ? 'medium' : 'low';
}

function describe({ strategy, agentCall, command }: Way): string {
  const means = agentCall?.subagent_type ?? (command && `\`${command}\``);
  return `Also open: ${strategy}${means ? `, with ${means}` : ''}.`;
}
