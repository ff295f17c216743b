import { lines } from '../base/text.ts';
import { readClient } from '../state/session-client.ts';
import type { Scene } from './scene.ts';

/** What the person authorises by turning autopilot on. */
export function autopilotGrant({ workflow, config }: Scene): string {
  const mode = readClient(workflow.session_id)?.permission_mode;
  const branch = config.git.autopilot_default_branch ? 'the current branch' : "the workflow's own branch";
  const prompts = mode !== 'bypassPermissions' && mode !== 'auto';
  return lines(
    `Autopilot is on. Checkpoints are skipped, and these need no prompt: file edits inside a zone (never ignored files or dot-paths), the gates, and commit and push of ${branch}. Every other rule holds.`,
    prompts && `Other commands are still up to your permission mode${mode ? ` (${mode})` : ''}, and may prompt.`,
  );
}
