import { isList, type Value } from '../core/value.js';
import type { Binding, ExpressionDiagnostic, Range } from './types.js';

/**
 * A computation that pauses only when it must, so that most expressions finish without a promise. It yields a promise
 * to wait for it, or another computation to run it off the call stack.
 */
export type Work<T> = Generator<Promise<unknown> | Work<unknown>, T, unknown>;

export function* waitFor<T>(pending: Promise<T> | Work<T>): Work<T> {
  return (yield pending) as T;
}

/** What a path gives when it may match several things. Whoever takes it decides whether one match is a list. */
export class Sequence {
  constructor(
    readonly items: readonly Value[],
    /** `list` stays a list at any length. `perKey` does too, and its items stay whole even if they are lists. */
    readonly form: 'matches' | 'list' | 'perKey',
  ) {}
}

/** A loop whose items have not been fetched. */
export class Loop {
  constructor(readonly binding: Binding & { readonly kind: 'items' }) {}
}

/** Where a function is called. */
export interface Call {
  readonly range: Range;
  /** Where each argument is written, as far as that is known. */
  readonly args: readonly (Range | undefined)[];
  /** The item, which some functions take in place of a first argument. */
  readonly item: Result;
}

export class Callable {
  constructor(
    /** How many of item, position and whole list `$map` and its like hand to it. */
    readonly arity: number,
    readonly call: (args: readonly Result[], call: Call) => Work<Result>,
    readonly pattern?: RegExp,
    /** It may give nothing, so an unknown result may not be an item at all. */
    readonly mayGiveNothing = false,
  ) {}
}

/** A conditional without an else branch gives undefined. Lists and mappings omit it. */
export type Result = Value | Sequence | Loop | Callable | undefined;

export function isValue(result: Result): result is Value {
  return !(result === undefined || result instanceof Sequence || result instanceof Loop || result instanceof Callable);
}

export function itemsOf(result: Result): readonly Value[] | undefined {
  if (result instanceof Sequence) return result.items;
  return isValue(result) && isList(result) ? result : undefined;
}

/** Stops an evaluation. It is no `Error`, since guards catch many and a stack is costly. */
export class Stop {
  constructor(
    /** Worked out only if it is shown. Undefined if the cause has been reported elsewhere. */
    readonly explain: () => ExpressionDiagnostic | undefined,
    /** The cause is a missing value, which `??` and `$exists` can catch. */
    readonly excusable = false,
  ) {}
}

export function isExcusable(thrown: unknown): thrown is Stop {
  return thrown instanceof Stop && thrown.excusable;
}

/** The variables of a block, a call or a path. One that was set to a missing value holds the reason. */
export class Frame {
  readonly own = new Map<string, Result | Stop>();

  constructor(readonly outer?: Frame) {}

  holderOf(name: string): Frame | undefined {
    return this.own.has(name) ? this : this.outer?.holderOf(name);
  }

  with(name: string, value: Result): Frame {
    const frame = new Frame(this);
    frame.own.set(name, value);
    return frame;
  }
}

/** The evaluation context: the current item (undefined at the top level), its parent context, and the variables. */
export interface Context {
  readonly item: Result;
  readonly parent?: Context | undefined;
  readonly frame: Frame;
}
