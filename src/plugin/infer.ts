import type { Declarations } from '../core/declaration.js';
import type { Json } from '../core/value.js';

type Flatten<T> = { [K in keyof T]: T[K] } & {};

type Widen<T> = T extends string
  ? string
  : T extends number
    ? number
    : T extends boolean
      ? boolean
      : T extends readonly (infer Item)[]
        ? readonly ([Item] extends [never] ? Json : Widen<Item>)[]
        : T extends object
          ? Readonly<Record<string, Json>>
          : Json;

interface ByTypeName {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  list: readonly Json[];
  map: Readonly<Record<string, Json>>;
  object: Readonly<Record<string, Json>>;
  any: Json;
}

/** The TypeScript type of a value that has been checked against a declaration. */
export type Infer<D> = D extends keyof ByTypeName
  ? ByTypeName[D]
  : D extends { readonly allowed: readonly (infer Choice)[] }
    ? Choice
    : D extends { readonly items: infer Item }
      ? readonly Infer<Item>[]
      : D extends { readonly values: infer Item }
        ? Readonly<Record<string, Infer<Item>>>
        : D extends { readonly fields: infer Fields extends Declarations }
          ? InferFields<Fields>
          : D extends { readonly type: infer Name extends keyof ByTypeName }
            ? ByTypeName[Name]
            : D extends { readonly default: infer Default }
              ? Widen<Default>
              : Json;

type MayBeAbsent<D> = D extends { readonly default: unknown }
  ? false
  : D extends { readonly optional: true }
    ? true
    : false;

/** The TypeScript type of checked fields. Defaults have been filled in, so only optional ones can be absent. */
export type InferFields<F extends Declarations> = Flatten<
  { readonly [K in keyof F as MayBeAbsent<F[K]> extends true ? never : K]: Infer<F[K]> } & {
    readonly [K in keyof F as MayBeAbsent<F[K]> extends true ? K : never]?: Infer<F[K]> | undefined;
  }
>;
