// What the mod and the resident child say to each other, one JSON line each way. The mod imports types alone from here.

export interface CallRequest {
  kind: 'call';
  tool: string;
  input: Record<string, unknown>;
  id: string;
  cwd: string;
  transcript: string;
  agent?: { id: string; type: string };
}

/** An agent is about to send a request to the model. */
export interface StepRequest {
  kind: 'step';
  agentId: string;
  turnId: string;
}

/** An agent has had a whole response. */
export interface UsageRequest {
  kind: 'usage';
  agentId: string;
  responseId: string;
  callIds: string[];
  usage: Record<string, number | undefined>;
}

export interface ViewRequest {
  kind: 'view';
  withPane: boolean;
}

export type Request = CallRequest | StepRequest | UsageRequest | ViewRequest;

export interface PaneLine {
  text: string;
  tone?: 'heading' | 'success' | 'warning' | 'error' | 'dim';
}

export interface Answer {
  /** The session has no workflow, or `live` is off: the child is no longer wanted. */
  dismissed?: boolean;
  /** The agent ends with this report, and its request is not sent. */
  report?: string;
  /** The coming response may take the agent past its budget. */
  nearBudget?: boolean;
  entry?: string;
  pane?: PaneLine[];
}
