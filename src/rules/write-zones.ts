import { posix } from 'node:path';
import { listed, oneLine } from '../base/text.ts';
import { agentSettings } from '../config/agent-settings.ts';
import { isWritingPhase } from '../config/phases.ts';
import { nameOf } from '../state/queries.ts';
import type { Delegation } from '../state/schema.ts';
import type { Hold } from '../workflow/approvals.ts';
import { contains, covers, under, type Zone } from '../zones/covers.ts';
import { overlaps } from '../zones/overlaps.ts';
import { agentZone, mainZone } from './open-zones.ts';
import {
  firstOf,
  type ProjectWrite,
  projectWrites,
  softDeny,
  type Verdict,
  type WorkflowSituation,
} from './situation.ts';

const REPORT_IT = 'Finish what fits and name that path in your report, so that the orchestrator can delegate it.';

/** Subagents write inside their zones, and the main thread inside its own. */
export function writeZones(situation: WorkflowSituation): Verdict | undefined {
  return firstOf(projectWrites(situation), (write) => {
    const hold = zoneObjection(situation, write);
    return hold && !isBuildOutput(situation, write) ? softDeny(hold) : undefined;
  });
}

export function zoneObjection(situation: WorkflowSituation, write: ProjectWrite): Hold | undefined {
  const { actor, scene, around } = situation;
  const { path, effect } = write;
  const zone = actor.agentId ? agentZone(scene, actor.delegation) : mainZone(scene);
  const wholeFolder = effect.extent === 'named' && around.isFolder(effect.path);
  const oneFile = effect.extent === 'named' && !wholeFolder;
  // Where the text does not show an agent's files, it gets the benefit of the doubt, and the audit checks.
  const doubtful = effect.extent === 'folder' || (effect.extent === 'unnamed' && actor.agentId !== undefined);
  const fits = oneFile
    ? covers(zone, path) || (zone.length > 0 && covers(scene.config.shared_zones, path))
    : (doubtful ? overlaps : contains)(zone, under(path));
  const target = describe(write, wholeFolder);
  if (!actor.agentId) return fits ? undefined : mainObjection(situation, target, oneFile ? path : undefined);
  if (!actor.delegation || zone.length === 0) return readOnly(situation, target);
  const name = nameOf(actor.delegation);
  if (!fits)
    return {
      rule: 'zone.outside',
      reason: `${name} may write ${listed(zone)} only; ${target} is outside it.`,
      next: REPORT_IT,
    };
  const { worktree = scene.workflow.project } = actor.delegation;
  if (write.root !== worktree) {
    return {
      rule: 'zone.checkout',
      reason: `${name} works in ${worktree}, and this writes in ${write.root}.`,
      next: `Make the change under ${worktree}.`,
    };
  }
  const closed = doubtful ? false : isParents(situation, actor.delegation, path, wholeFolder);
  return closed
    ? {
        rule: 'zone.parent',
        reason: `${target} is in a parent zone, which only the main thread writes.`,
        next: 'Say in your report what should change there.',
      }
    : undefined;
}

function describe({ path, effect }: ProjectWrite, wholeFolder: boolean): string {
  const folder = path ? `${oneLine(path, 200)}/` : 'the project';
  if (effect.extent === 'unnamed') return `files in ${folder}`;
  return wholeFolder ? `all of ${folder}` : oneLine(path, 200);
}

function isParents(
  { scene: { config } }: WorkflowSituation,
  { agent }: Delegation,
  path: string,
  wholeFolder: boolean,
): boolean {
  const reaches = (zone: Zone): boolean => (wholeFolder ? overlaps(zone, under(path)) : covers(zone, path));
  if (!reaches(config.parent_zones)) return false;
  const named = agentSettings(config, agent).write_zones.filter((glob) => contains(config.parent_zones, [glob]));
  return !(wholeFolder ? contains(named, under(path)) : covers(named, path));
}

function readOnly({ actor: { delegation }, scene }: WorkflowSituation, target: string): Hold {
  const name = delegation ? nameOf(delegation) : 'This agent';
  const unannounced = delegation?.tool_use_id
    ? 'has no write zone'
    : 'was started by no Agent call of this workflow, so it is read-only';
  const why = delegation?.zone.length ? `has no write zone in ${scene.workflow.phase}` : unannounced;
  return {
    rule: 'zone.read-only',
    reason: `${name} ${why}; this would change ${target}.`,
    next: 'Describe the change in your report. Scratch files can go outside the project.',
  };
}

function mainObjection({ scene }: WorkflowSituation, target: string, file: string | undefined): Hold {
  const { phase } = scene.workflow;
  if (isWritingPhase(phase)) {
    const zone = file ? `the line \`Write-zone: ${oneLine(file, 200)}\`` : 'a `Write-zone:` line';
    return {
      rule: 'write.main',
      reason: `Subagents write the project's files, not the main thread; this would change ${target}.`,
      next: `Delegate it to agent-swarm:${phase === 'debug' ? 'debugger' : 'implementer'}, with ${zone} in the prompt.`,
    };
  }
  const ways: Partial<Record<typeof phase, string>> = {
    review: 'Run `swarm phase debug`, and delegate the change.',
    git: 'Run `swarm phase debug`, and delegate the change.',
    done: 'It finished with no change, and its rules lift when this turn ends. To change something, run `swarm resume`.',
  };
  return {
    rule: 'write.phase',
    reason: `No project file is written in ${phase}; this would change ${target}.`,
    next:
      ways[phase] ??
      'Changes are delegated in implement; `swarm status` shows the way there. Scratch files can go outside the project.',
  };
}

/** Git-ignored folders and logs are nobody's business. Any other ignored file, such as `.env`, is still the project's. */
function isBuildOutput({ around }: WorkflowSituation, { root, path, effect }: ProjectWrite): boolean {
  if (path === '') return false;
  const mayBeFolder = effect.extent !== 'named' || around.isFolder(effect.path) || !posix.basename(path).includes('.');
  const parent = `${posix.dirname(path)}/`;
  const ignored = around.repository.ignoredPaths(root, [path, `${path}/`, ...(parent === './' ? [] : [parent])]);
  return (
    (mayBeFolder && ignored.has(`${path}/`)) || (ignored.has(path) && (ignored.has(parent) || path.endsWith('.log')))
  );
}
