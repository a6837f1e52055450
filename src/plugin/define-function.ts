import type { Declaration, Declarations, TypeName } from '../core/declaration.js';
import type { Awaitable } from './define-resource.js';
import type { Infer, InferFields } from './infer.js';

export interface FunctionDefinition<
  I extends Declarations = Declarations,
  R extends Declaration | TypeName = Declaration | TypeName,
> {
  readonly description?: string;
  /** The arguments, in the order in which an expression gives them. */
  readonly inputs?: I;
  /** Anything that JSON can hold, if left out. */
  readonly returns?: R;
  /**
   * Must give the same result for the same inputs, since it runs to plan and again to apply. It is not called with
   * an unknown, and what it computes from a secret is secret.
   */
  run(context: { readonly inputs: InferFields<I> }): Awaitable<Infer<R>>;
}

export function defineFunction<
  const I extends Declarations = Record<never, never>,
  const R extends Declaration | TypeName = 'any',
>(definition: FunctionDefinition<I, R>): FunctionDefinition<I, R> {
  return definition;
}

export function isFunctionDefinition(value: unknown): value is FunctionDefinition {
  return typeof (value as Partial<FunctionDefinition> | null | undefined)?.run === 'function';
}
