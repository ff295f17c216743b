import { listed } from '../base/text.ts';
import { signOffObjection } from '../evidence/sign-off.ts';
import { pathsOf } from '../state/ledger.ts';
import type { Hold } from '../workflow/approvals.ts';
import { commitStep } from '../workflow/commit-command.ts';
import { auditObjection } from '../workflow/holds.ts';
import { zoneArgument } from '../zones/parse-zone.ts';
import { afterChanges, outsideGitPhase } from './git-timing.ts';
import { askPerson, gitEffects, softDeny, type Verdict, type WorkflowSituation } from './situation.ts';
import { includedFiles, type Staging, takenFiles, takenOutsiders } from './staged-files.ts';

/** Only code that passed is committed, in the git phase, and the person's own work is not swept in with it. */
export function commits(situation: WorkflowSituation): Verdict | undefined {
  const { scene, around } = situation;
  const stagings = gitEffects(situation).filter(
    (effect): effect is Staging =>
      ['stage', 'commit'].includes(effect.action) && around.locate(effect.dir) !== undefined,
  );
  const commit = stagings.findLast(({ action }) => action === 'commit');
  if (!stagings[0]) return undefined;
  // Staging a resolved file and committing are how a merge is finished.
  if (around.repository.operationInProgress(stagings[0].dir)) return softDeny(sweepIntoMerge(situation, stagings));
  if (!commit) return scene.workflow.phase === 'git' ? softDeny(sweep(situation, stagings)) : undefined;
  const objection =
    outsideGitPhase(situation, commit, 'Commits') ??
    afterChanges(situation, commit) ??
    auditObjection(scene) ??
    signOffObjection(scene.workflow, scene.evidence) ??
    sweep(situation, stagings) ??
    staleIndex(situation, stagings);
  return softDeny(objection) ?? mixed(situation, stagings);
}

function sweeping(paths: string[], instead: string): Hold {
  return {
    rule: 'git.sweep',
    reason: `This would take in files that are not this workflow's: ${listed(paths)}.`,
    next: `${instead} The person can add files of theirs with /agent-swarm:keep.`,
  };
}

function sweep(situation: WorkflowSituation, stagings: Staging[]): Hold | undefined {
  const { evidence } = situation.scene;
  const ours = new Set(evidence.uncommitted());
  const byGates = pathsOf(evidence.ledger(), 'generated', 'regenerated');
  const personal = new Set([...pathsOf(evidence.ledger(), 'personal'), ...evidence.audit().personal]);
  const named = stagings.flatMap(({ pathspecs }) => pathspecs ?? []);
  const swept = includedFiles(situation, stagings).filter(({ path }) => {
    // An edit that the person made during a gate run looks like its output, so having it staged is not enough.
    const chosenOutput = byGates.has(path) && !personal.has(path) && named.includes(path);
    return !ours.has(path) && !chosenOutput;
  });
  const paths = [...swept.map(({ path }) => path), ...takenOutsiders(situation, stagings)];
  if (paths.length === 0) return undefined;
  return sweeping(paths, ours.size > 0 ? `${commitStep(situation.scene)}.` : 'Run `swarm next`.');
}

function sweepIntoMerge(situation: WorkflowSituation, stagings: Staging[]): Hold | undefined {
  const ours = new Set(situation.scene.evidence.uncommitted());
  const swept = takenFiles(situation, stagings).filter(
    ({ path, staged, conflicted }) => !staged && !conflicted && !ours.has(path),
  );
  const paths = [...swept.map(({ path }) => path), ...takenOutsiders(situation, stagings)];
  return paths.length > 0 ? sweeping(paths, 'Name only the resolved files in `git add`.') : undefined;
}

function staleIndex(situation: WorkflowSituation, stagings: Staging[]): Hold | undefined {
  const restaged = new Set(takenFiles(situation, stagings));
  const stale = includedFiles(situation, stagings).filter(
    (file) => file.staged && file.unstaged && !restaged.has(file),
  );
  if (stale.length === 0) return undefined;
  return {
    rule: 'git.stale-index',
    reason: `What is staged is not what passed the gates, in ${listed(stale.map(({ path }) => path))}.`,
    next: `${commitStep(situation.scene)}.`,
  };
}

/** A file that both the person and an agent changed cannot be committed for one of them alone. */
function mixed(situation: WorkflowSituation, stagings: Staging[]): Verdict | undefined {
  const { evidence } = situation.scene;
  const ledger = evidence.ledger();
  const [personal, kept] = [pathsOf(ledger, 'personal'), pathsOf(ledger, 'kept')];
  const paths = includedFiles(situation, stagings)
    .map(({ path }) => path)
    .filter((path) => (personal.has(path) || evidence.snapshots.wasIgnored(path)) && !kept.has(path));
  if (paths.length === 0) return undefined;
  return askPerson(situation, {
    rule: 'git.mixed',
    reason: `This commit would include the person's own uncommitted edits in ${listed(paths)}.`,
    next: `They can agree with /agent-swarm:keep ${paths.slice(0, 20).map(zoneArgument).join(' ')}. \`swarm phase done\` finishes without a commit.`,
  });
}
