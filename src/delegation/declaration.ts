import { refuse } from '../base/refusal.ts';
import { oneLine } from '../base/text.ts';
import { PRIORITIES, type Priority } from '../state/schema.ts';
import { splitZone } from '../zones/parse-zone.ts';

export const CONTEXT_LEVELS = ['minimal', 'partial', 'full'] as const;
export type ContextLevel = (typeof CONTEXT_LEVELS)[number];

/** What the optional lines of an Agent prompt declare. */
export interface Declaration {
  zone?: string[];
  token_budget?: number;
  max_turns?: number;
  timeout_ms?: number;
  priority?: Priority;
  context?: ContextLevel;
  continues?: string;
}

const LINE = /^[ \t]*(?:[-*] )?(\*\*)?([a-z]+(?:[-_ ][a-z]+)?)(?:\1:|:\1)[ \t]*(.*?)[ \t]*\r?$/gim;

/**
 * Reads the lines, in any letter case and with Markdown's bullets or bold. "Context:", "Priority:" and "Continue:" also
 * begin ordinary prose, so they count only with a value of their own kind.
 */
export function parseDeclaration(prompt: string): Declaration {
  const declared: Declaration = {};
  const outsideCode = prompt.replace(/^```[\s\S]*?^```/gm, '');
  for (const [, , label = '', value = ''] of outsideCode.matchAll(LINE)) {
    const key = label.toLowerCase().replace(/[- ]/, '_');
    const word = value.toLowerCase().replace(/[`.]/g, '');
    if (key === 'write_zone' || key === 'write_zones') declared.zone = [...(declared.zone ?? []), ...splitZone(value)];
    if (key === 'token_budget' || key === 'max_turns' || key === 'timeout_ms') declared[key] = amountIn(label, value);
    if (key === 'priority') declared.priority ??= PRIORITIES.find((known) => known === word);
    if (key === 'context') declared.context ??= CONTEXT_LEVELS.find((known) => known === word);
    if (key === 'continue' && /^d\d+$/.test(word)) declared.continues = word;
  }
  return declared;
}

function amountIn(label: string, value: string): number {
  const [, digits = '', thousands] = /^(\d+(?:[,_]\d{3})*|\d+\.\d+(?=k))(k)?(?: [a-z]+)?\.?$/i.exec(value) ?? [];
  const amount = Math.round(Number(digits.replace(/[,_]/g, '')) * (thousands ? 1000 : 1));
  if (amount > 0) return amount;
  return refuse(
    'delegation.invalid',
    `"${label}: ${oneLine(value, 40)}" is not a positive whole number.`,
    'Correct that line of the prompt, or leave it out to get the configured limit.',
  );
}
