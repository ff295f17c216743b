import { rmSync } from 'node:fs';
import { toHookEvent } from '../client/hook-event.ts';
import { toWire } from '../client/hook-reply.ts';
import { loadConfig } from '../config/load-config.ts';
import { handleEvent } from '../engine/handle-event.ts';
import { enforcedWorkflow } from '../state/read-workflow.ts';
import { beforeStep, hearUsage } from './budget.ts';
import type { Answer, CallRequest, Request } from './protocol.ts';
import { likelyMode, receiptFile, writeReceipt } from './receipts.ts';
import { viewOfWorkflow } from './view.ts';

/** The launcher runs at once, so a receipt that is still there by now is spent or was never asked for. */
const RECEIPT_LIFE_MS = 60_000;

/** The resident child's answer to the mod. It reads the state afresh each time, as the executable does. */
export async function answer(sessionId: string, request: Request): Promise<Answer> {
  const workflow = enforcedWorkflow(sessionId);
  if (!workflow || !loadConfig(workflow.project).live) return { dismissed: true };
  switch (request.kind) {
    case 'call':
      return judgeCall(sessionId, request);
    case 'step':
      return beforeStep(workflow, request);
    case 'usage':
      return hearUsage(workflow, request);
    case 'view':
      return viewOfWorkflow(workflow, request.withPane);
  }
}

async function judgeCall(sessionId: string, { tool, input, id, cwd, transcript, agent }: CallRequest): Promise<Answer> {
  const call = {
    hook_event_name: 'PreToolUse',
    session_id: sessionId,
    transcript_path: transcript,
    cwd,
    permission_mode: likelyMode(sessionId, agent?.id),
    agent_id: agent?.id,
    agent_type: agent?.type,
    tool_name: tool,
    tool_input: input,
    tool_use_id: id,
  };
  const event = toHookEvent(call, process.env);
  const file = receiptFile(event);
  if (!file) return {};
  writeReceipt(file, event, toWire(event.hook_event_name, await handleEvent(event)));
  setTimeout(() => rmSync(file, { force: true }), RECEIPT_LIFE_MS).unref();
  return {};
}
