import type { Value } from '../core/value.js';

// A registered symbol, so that outputs are recognised even if a plugin has its own copy of this module.
export const RECIPE: unique symbol = Symbol.for('drystone.output');

/** Where a call was made. Its stack is only read if a message needs the line. */
export interface CallSite {
  readonly stack?: string | undefined;
  /** Messages point here, and not at the call. */
  readonly writtenAt?: { readonly file: string; readonly line: number } | undefined;
}

/** An output holds no value, only the way to compute one, so it can be computed to plan and again to apply. */
export type Recipe =
  | { readonly kind: 'child'; readonly name: string; readonly key: string | undefined }
  | { readonly kind: 'input'; readonly name: string }
  /** Inside a `forEach`: the current item of the child `name`, or `each` itself if there is no name. */
  | { readonly kind: 'each'; readonly loop: CallSite; readonly name: string | undefined }
  /** One field of every item of a looped child, by key. */
  | { readonly kind: 'column'; readonly name: string; readonly fields: readonly string[]; readonly site: CallSite }
  | { readonly kind: 'field'; readonly of: Recipe; readonly key: string; readonly site: CallSite }
  | { readonly kind: 'all'; readonly parts: Snapshot }
  /** A function of Drystone's own. Unlike that of `apply`, it is given unknowns and secrets, and marks its result. */
  | {
      readonly kind: 'call';
      readonly of: Recipe;
      readonly run: (args: readonly Value[]) => Value;
      readonly site: CallSite;
    }
  | { readonly kind: 'apply'; readonly of: Recipe; readonly run: (value: never) => unknown; readonly site: CallSite };

/** Data as it was at the moment of a call, so that a plugin's later changes to its objects have no effect. */
export type Snapshot =
  | { readonly kind: 'value'; readonly value: Value }
  | { readonly kind: 'output'; readonly recipe: Recipe }
  | { readonly kind: 'list'; readonly items: readonly Snapshot[] }
  | { readonly kind: 'mapping'; readonly entries: readonly (readonly [string, Snapshot])[] };

export function recipeOf(value: unknown): Recipe | undefined {
  return typeof value === 'object' && value !== null ? (value as { [RECIPE]?: Recipe })[RECIPE] : undefined;
}
