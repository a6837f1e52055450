import type { Json } from '../core/value.js';
import { snapshotOf } from './plain-data.js';
import { RECIPE, type CallSite, type Recipe } from './recipe.js';

declare const RESULT: unique symbol;

export interface OutputOf<T> {
  readonly [RESULT]: T;
  /**
   * Computes a new output. `run` is not called while the value is unknown, may be called more than once, and must
   * have no effects. The result of a secret is secret.
   */
  apply<U>(run: (value: T) => U | Promise<U>): Output<U>;
}

type Fields<T> = [T] extends [readonly (infer Item)[]]
  ? { readonly [index: number]: Output<Item> }
  : [T] extends [object]
    ? { readonly [K in Exclude<keyof T, 'apply'>]-?: Output<T[K]> }
    : unknown;

/** An output of which nothing is declared: every field of it is another one. */
export type AnyOutput = OutputOf<never> & {
  // oxlint-disable-next-line typescript/no-explicit-any
  readonly [field: string]: any;
};

/** A value that may be unknown when planning, or secret. Its fields are outputs too. */
export type Output<T> = OutputOf<T> & Fields<NonNullable<T>>;

/** A value with an output allowed at any depth. */
export type Input<T> = OutputOf<T> | InputParts<T>;
type InputParts<T> = Json extends T
  ? AnyInput
  : T extends readonly (infer Item)[]
    ? readonly Input<Item>[]
    : T extends object
      ? { readonly [K in keyof T]: Input<T[K]> }
      : T;

export type AnyInput =
  | undefined
  | null
  | boolean
  | number
  | string
  | { readonly [RESULT]: unknown }
  | readonly AnyInput[]
  | { readonly [key: string]: AnyInput };

/** `T` with every output replaced by its value. */
export type Resolved<T> = T extends { readonly [RESULT]: infer Result }
  ? Result
  : [T] extends [Json]
    ? T
    : T extends object
      ? { -readonly [K in keyof T]: Resolved<T[K]> }
      : T;

export function callSite(): CallSite {
  return new Error('call site');
}

function refuseText(): never {
  throw new TypeError(
    'an output has no value yet, so it cannot be turned into text: use interpolate`...`, or output.apply(value => ...)',
  );
}

function refuseLoop(): never {
  throw new TypeError(
    'an output has no value yet, so it cannot be looped over: use forEach(output, (each) => ...) for resources, or output.apply(list => ...) for a value',
  );
}

const HANDLER: ProxyHandler<{ readonly recipe: Recipe }> = {
  get({ recipe }, key) {
    if (key === RECIPE) return recipe;
    if (key === Symbol.toPrimitive || key === 'toString' || key === 'toJSON') return refuseText;
    if (key === Symbol.iterator) return refuseLoop;
    // With a `then`, awaiting an output would never end.
    if (typeof key === 'symbol' || key === 'then') return undefined;
    if (key !== 'apply') return outputFrom({ kind: 'field', of: recipe, key, site: callSite() });
    return (run: (value: never) => unknown) => outputFrom({ kind: 'apply', of: recipe, run, site: callSite() });
  },
  ownKeys: refuseLoop,
  set: () => false,
};

export function outputFrom<T>(recipe: Recipe): Output<T> {
  return new Proxy({ recipe }, HANDLER) as unknown as Output<T>;
}

/** Joins a list or a mapping of outputs into one: `all([a, b]).apply(([a, b]) => ...)`. */
export function all<const T extends readonly unknown[] | Readonly<Record<string, unknown>>>(
  parts: T,
): Output<Resolved<T>>;
export function all<T extends readonly [unknown, unknown, ...unknown[]]>(...parts: T): Output<Resolved<T>>;
export function all(...parts: unknown[]): unknown {
  return outputFrom({ kind: 'all', parts: snapshotOf(parts.length === 1 ? parts[0] : parts) });
}

type Printable = string | number | boolean;

/** A template string whose parts may be outputs. It is unknown if one of them is, and secret if one is. */
export function interpolate(
  texts: TemplateStringsArray,
  ...parts: readonly (Printable | OutputOf<Printable | undefined>)[]
): Output<string> {
  const run = (values: readonly unknown[]): string =>
    texts.map((text, index) => (index === 0 ? text : print(values[index - 1], index) + text)).join('');
  return outputFrom({ kind: 'apply', of: { kind: 'all', parts: snapshotOf(parts) }, run, site: callSite() });
}

function print(value: unknown, position: number): string {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return String(value);
  const found = value === undefined || value === null ? 'has no value' : 'is a list or a mapping, not text';
  throw new TypeError(`part ${position} of this interpolate ${found}`);
}
