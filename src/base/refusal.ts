/** A "no" with a way out: a stable rule id, the cause, and a next step that is allowed in the same state. */
export interface Objection {
  rule: string;
  reason: string;
  next: string;
}

export function formatObjection({ rule, reason, next }: Objection): string {
  return `[${rule}] ${reason}\n${next}`;
}

/** An expected failure. Every interface shows its message as it is, with no stack. */
export class Refusal extends Error implements Objection {
  readonly rule: string;
  readonly reason: string;
  readonly next: string;

  constructor(objection: Objection) {
    super(formatObjection(objection));
    this.rule = objection.rule;
    this.reason = objection.reason;
    this.next = objection.next;
  }
}

export function refuse(rule: string, reason: string, next: string): never {
  throw new Refusal({ rule, reason, next });
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
