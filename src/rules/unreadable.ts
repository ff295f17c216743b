import { askPerson, deny, type Situation, type Verdict } from './situation.ts';

/** A command too large or too deep to read could hide anything. */
export function unreadable(situation: Situation): Verdict | undefined {
  const { overLimit, scene } = situation;
  if (!overLimit) return undefined;
  const hold = {
    rule: 'command.limit',
    reason: `This command was not read: ${overLimit.replace(/\.$/, '')}.`,
    next: 'Split it into smaller commands, and write long content with the Write tool.',
  };
  return scene?.workflow.status === 'active' ? deny(hold) : askPerson(situation, hold);
}
