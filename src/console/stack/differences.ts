/** Compares the settings of stacks, wherever each value comes from. */
import { holdsSecret } from '../../core/declaration.js';
import { fieldOf, identical, type Json } from '../../core/value.js';
import type { Program } from '../../server/programs/routes.js';
import type { Settings } from '../../server/settings/settings.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { formatValue } from '../../ui/format-value.js';

/** The usual names of stacks, in the order in which a change goes through them. */
const STAGES = [/^(dev|local|sandbox)/i, /^(test|qa)/i, /^(stag|pre|uat)/i, /^(prod|live)/i];

export interface Compared {
  readonly stack: Stack;
  readonly settings: Settings;
  /** Undefined until the server has made a plan for the stack. */
  readonly outline: Program['outline'];
}

export interface Held {
  /** Undefined for a secret, and for a setting that has no value. */
  readonly value: Json | undefined;
  readonly secret: boolean;
  readonly origin: string | undefined;
}

export function inOrder(stacks: readonly Stack[]): Stack[] {
  function stageOf({ name, sandbox }: Stack): number {
    const stage = STAGES.findIndex((pattern) => pattern.test(name));
    return stage >= 0 ? stage : sandbox ? 0.5 : 2.5;
  }
  return stacks.toSorted((a, b) => stageOf(a) - stageOf(b));
}

/** The server's settings win over the stack's file, its environments and the program's default. */
export function heldBy({ settings, outline }: Compared, name: string): Held {
  const [saved, inherited] = [fieldOf(settings.values, name), outline && fieldOf(outline.values, name)];
  const secret = Boolean(saved?.secret || inherited?.secret || holdsSecret(outline && fieldOf(outline.config, name)));
  return {
    value: secret ? undefined : (saved ?? inherited)?.value,
    secret,
    origin: saved ? 'Settings' : inherited?.origin,
  };
}

export function shown({ value, secret, origin }: Held): string {
  return secret && origin ? 'a secret' : formatValue(value);
}

/** The names of the settings that differ, and of those that are secret in any stack and so cannot be compared. */
export function compare(all: readonly Compared[]): { differing: string[]; secret: string[] } {
  const names = [
    ...new Set(all.flatMap(({ outline, settings }) => Object.keys({ ...outline?.config, ...settings.values }))),
  ];
  const secret = names.filter((name) => all.some((one) => heldBy(one, name).secret));
  const differing = names.filter((name) => {
    const values = all.map((one) => heldBy(one, name).value);
    return !secret.includes(name) && values.some((value) => !identical(value, values[0]));
  });
  return { differing, secret };
}

/** Why `to` cannot be given what `from` has. */
export function obstacleTo(name: string, from: Compared, to: Compared): string | undefined {
  if (heldBy(from, name).value !== undefined) return undefined;
  if (!fieldOf(from.outline?.config ?? {}, name)) return `The program of ${from.stack.name} has no such setting.`;
  const inherited = fieldOf(to.outline?.values ?? {}, name);
  return inherited && `It cannot be unset here, because ${to.stack.name} gets a value from ${inherited.origin}.`;
}
