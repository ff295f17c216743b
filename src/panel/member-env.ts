import { MemberFailure } from './member-failure.ts';
import type { Member } from './panel-config.ts';

/** `${NAME}` anywhere in a value, or `$NAME` as the whole of it. */
const REFERENCE = /\$\{\w+\}|^\$[A-Z_][A-Z\d_]*$/g;
const CREDENTIAL_NAME = /key|token|secret|pass|auth/i;

/** A member's `env`, with the variables that it names filled in. */
export function memberEnv({ env }: Member): Record<string, string> {
  const filled = Object.entries(env).map(([key, value]) => {
    if (namedValues(value).includes('')) {
      throw new MemberFailure('failed', `its env.${key} names a variable that is not set`);
    }
    return [key, value.replace(REFERENCE, lookUp)];
  });
  return Object.fromEntries(filled);
}

/** Replaces each of a member's `env` values in what it printed with the value's name. */
export function maskEnv({ env }: Member, text: string): string {
  const secrets = Object.entries(env).flatMap(([key, value]) => {
    // Masking a value such as "1" or "true" would garble every answer.
    const shortest = CREDENTIAL_NAME.test(key) ? 4 : 8;
    const forms = [value.replace(REFERENCE, lookUp), ...namedValues(value)];
    return forms
      .flatMap((form) => [form.trim(), JSON.stringify(form).slice(1, -1)])
      .filter(({ length }) => length >= shortest)
      .map((secret) => ({ key, secret }));
  });
  return secrets
    .sort((a, b) => b.secret.length - a.secret.length)
    .reduce((masked, { key, secret }) => masked.split(secret).join(`[${key}]`), text);
}

function namedValues(value: string): string[] {
  return value.match(REFERENCE)?.map(lookUp) ?? [];
}

function lookUp(reference: string): string {
  return process.env[reference.replace(/\W/g, '')] ?? '';
}
