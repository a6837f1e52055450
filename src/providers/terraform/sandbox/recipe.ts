/** What a sandbox has to know about one provider to let it plan with no account. */
import { valueAt, type Path } from '../../../core/path.js';
import { reveal, type Mapping, type Value } from '../../../core/value.js';
import type { Counterpart, Place } from '../../../plugin/provider-contract.js';
import type { ObjectShape } from '../schema/shape.js';
import type { StubAnswer } from './stub.js';

/** An object or a lookup whose values are to be invented. */
export interface Subject {
  readonly type: string;
  readonly shape: ObjectShape;
  /** The keys of its type's identity schema, if it has one. */
  readonly identity: readonly string[] | undefined;
  /** What is known of it, without secret marks. */
  readonly view: Mapping;
  /** Its own name, if its type has one. */
  readonly name: string | undefined;
  /** 64 hexadecimal digits of its own. */
  readonly hex: string;
  /** The settings that the provider runs with. */
  readonly settings: Mapping;
  /** The folder in which the provider runs. */
  readonly dir: string;
  /** The provider's error for an import of this id, for which `isProbe` must hold. Empty if it gives none. */
  readonly probe: (id: string, type?: string) => Promise<string>;
}

export interface Recipe {
  /** The settings that are taken from the program. None of them signs in or names an address. */
  readonly copied: readonly string[];
  /** What those are if the program leaves them out. */
  readonly defaults: Mapping;
  /** The defaults that follow from the settings that the program gives. */
  derived?(given: Mapping): Mapping;
  /** Made-up credentials, and addresses that lead to the stub. */
  signIn(stubUrl: string): Mapping;
  readonly answer?: StubAnswer;
  place(settings: Mapping): Place | undefined;
  /** The data sources that compute their answer from their inputs, the settings or the stub. They run for real. */
  readonly pureLookups: readonly string[];
  /** The types that the provider cannot plan without its service. */
  readonly approximated?: readonly string[];
  /** True for the nonsense ids that may be imported, to learn from the error what a right one looks like. */
  isProbe?(id: string): boolean;
  /** Its id, and the other outputs whose form is known. Only the unknown ones are used. */
  outputs(subject: Subject): Mapping | Promise<Mapping>;
  /** A value at any depth, by its name alone, such as the id of another object. */
  byName?(name: string, hex: string, subject: Subject): Value | undefined;
  counterpartOf?(type: string, outputs: Mapping): Counterpart | undefined;
}

/** Undefined unless it is known, and is text that is not empty. */
export function textIn(value: Value, ...path: Path): string | undefined {
  const text = reveal(valueAt(value, path) ?? null);
  return typeof text === 'string' && text !== '' ? text : undefined;
}

/** Reads a table in which each key lists the types that it applies to, without their prefix. */
export function byType(prefix: string, table: Readonly<Record<string, string>>): ReadonlyMap<string, string> {
  const entries = Object.entries(table).flatMap(([value, types]) =>
    types.split(/\s+/).map((type) => [prefix + type, value] as const),
  );
  return new Map(entries);
}

/** Fills in each `{name}` of a form. The first of `{a|b}` that `valueOf` knows counts. */
export function fillIn(form: string, valueOf: (name: string) => string | undefined, otherwise: string): string {
  return form.replace(/\{([\w|]+)\}/g, (_, names: string) => names.split('|').map(valueOf).find(Boolean) ?? otherwise);
}

/** The last part of a path or an ARN, where a property may hold either that or a plain name. */
export const lastPart = (text: string): string => text.split('/').at(-1) ?? text;
