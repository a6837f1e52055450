import type { Declarations } from '../core/declaration.js';
import type { Awaitable } from './define-resource.js';
import type { Infer, InferFields } from './infer.js';
import type { AnyInput, AnyOutput, Input, Output, OutputOf, Resolved } from './output.js';

/**
 * Type name -> definition, for the types whose properties and outputs `resource()` checks at compile time. Add to it
 * with `declare module 'drystone' { interface ResourceTypes { 'acme:Note': typeof note } }`.
 */
// oxlint-disable-next-line typescript/no-empty-object-type
export interface ResourceTypes {}

/** The same for `lookup()`. */
// oxlint-disable-next-line typescript/no-empty-object-type
export interface LookupTypes {}

/** `Above` counts the levels, since a declaration may hold itself, as the columns of a table do. */
type IsLate<D, Above extends unknown[] = []> = Above['length'] extends 10
  ? never
  : D extends { readonly deferred: true } | { readonly secret: true }
    ? true
    : D extends { readonly items: infer Item } | { readonly values: infer Item }
      ? IsLate<Item, [...Above, D]>
      : D extends { readonly fields: infer Fields }
        ? IsLate<Fields[keyof Fields], [...Above, D]>
        : never;

/** Plain values, but for inputs declared `deferred` or `secret` at any depth. */
export type ComponentInputs<I extends Declarations> = {
  readonly [K in keyof InferFields<I>]: K extends keyof I
    ? [IsLate<I[K]>] extends [never]
      ? InferFields<I>[K]
      : Output<Infer<I[K]>>
    : never;
};

type MayBeLeftOut<D> = D extends { readonly default: unknown } | { readonly optional: true } ? true : false;

type Property<D> = D extends { readonly reference: string }
  ? Input<Infer<D>> | OutputOf<object>
  : D extends { readonly items: infer Item }
    ? OutputOf<Infer<D>> | readonly Property<Item>[]
    : D extends { readonly values: infer Item }
      ? OutputOf<Infer<D>> | Readonly<Record<string, Property<Item> | undefined>>
      : D extends { readonly fields: infer Fields }
        ? OutputOf<Infer<D>> | Properties<Fields>
        : Input<Infer<D>>;

/** What may be given for declared fields. One with a default may be left out. */
export type Properties<F> = {
  readonly [K in keyof F as MayBeLeftOut<F[K]> extends true ? never : K]: Property<F[K]>;
} & {
  readonly [K in keyof F as MayBeLeftOut<F[K]> extends true ? K : never]?:
    Property<F[K]> | OutputOf<Infer<F[K]> | undefined> | null | undefined;
};

/** The form in which `drystone schema` describes a type: as plain TypeScript types, and not as declarations. */
interface Generated<Given, Result> {
  readonly properties: Given;
  readonly result: Result;
}

type PropertiesOf<Types, Type> = Type extends keyof Types
  ? Types[Type] extends Generated<infer Given, unknown>
    ? [keyof Given] extends [never]
      ? Readonly<Record<string, never>>
      : { readonly [K in keyof Given]: Input<Given[K]> }
    : Types[Type] extends { readonly inputs?: infer I }
      ? Properties<NonNullable<I>>
      : never
  : Readonly<Record<string, AnyInput>>;

type FieldsOf<D> = NonNullable<D> extends Declarations ? InferFields<NonNullable<D>> : unknown;

/** A name that is left out is generated, so a resource always has one. */
type Named<Inputs> = Inputs extends { readonly name?: infer Name } ? { readonly name: NonNullable<Name> } : unknown;

type ResultOf<Types, Type> = Type extends keyof Types
  ? Types[Type] extends Generated<unknown, infer Result>
    ? Output<Result>
    : Types[Type] extends { readonly build: (context: never) => infer Result }
      ? Awaited<Result> extends infer Outputs extends object
        ? OutputOf<object> & {
            readonly [K in keyof Outputs]: Outputs[K] extends OutputOf<infer T> ? Output<T> : Output<Outputs[K]>;
          }
        : AnyOutput
      : Types[Type] extends { readonly inputs: infer I; readonly outputs?: infer O }
        ? Output<{ readonly id: string } & FieldsOf<I> & Named<FieldsOf<I>> & FieldsOf<O>>
        : AnyOutput
  : AnyOutput;

/** Any text, with the known names offered by the editor. */
type TypeNameIn<Types> = Extract<keyof Types, string> | (string & {});

export interface LookupOptions {
  /** Makes it one of several with the same name, as in a loop: `pages["css/site.css"]`. Any text. */
  readonly key?: string | undefined;
  /** Other resources of this component, or outputs of theirs. */
  readonly dependsOn?: readonly (OutputOf<unknown> | string)[] | undefined;
  readonly provider?: string | readonly string[] | undefined;
  /** It exists only if this is true. Use it for a condition on a lookup's result, which `if` cannot read. */
  readonly when?: boolean | OutputOf<boolean> | undefined;
  /** Outputs to use in a sandbox stack, in place of invented ones. */
  readonly sandboxOutputs?: Readonly<Record<string, AnyInput>> | undefined;
}

export interface ChildOptions extends LookupOptions {
  /** For a resource that was read from a file of the project: the place that messages about it name. */
  readonly writtenAt?: { readonly file: string; readonly line: number } | undefined;
  readonly protect?: boolean | undefined;
  readonly retainOnDelete?: boolean | undefined;
  readonly deleteBeforeReplace?: boolean | undefined;
  readonly holdsData?: boolean | undefined;
  /** Earlier names inside this component. */
  readonly aliases?: readonly string[] | undefined;
  readonly import?: string | undefined;
  readonly ignoreChanges?: readonly string[] | undefined;
  readonly replaceOnChanges?: readonly string[] | undefined;
  /** Other resources of this component whose replacement also replaces this one. */
  readonly replaceWith?: LookupOptions['dependsOn'];
  readonly takeOver?: string | undefined;
  readonly additionalSecretOutputs?: readonly string[] | undefined;
  /** Such as `10m`. */
  readonly timeouts?: { readonly create?: string; readonly update?: string; readonly delete?: string } | undefined;
}

type ItemOf<T> = T extends readonly (infer Item)[] ? Item : T[keyof T];
type IsUntyped<Items> = 0 extends 1 & Items ? true : [Items] extends [OutputOf<never>] ? true : false;

/** The current item of a `forEach`. */
export interface Each<Items> {
  readonly key: Output<string>;
  readonly value: IsUntyped<Items> extends true ? AnyOutput : Output<ItemOf<NonNullable<Resolved<Items>>>>;
}

/** What a loop's function returns for one item, for all items by key. */
type Looped<Result> =
  IsUntyped<Result> extends true
    ? AnyOutput
    : Result extends OutputOf<infer T>
      ? Output<Readonly<Record<string, T>>>
      : { readonly [K in keyof Result]: Looped<Result[K]> };

/** What a component knows of the place where it is used. */
export interface Surroundings {
  readonly project: string;
  readonly stack: string;
  readonly component: {
    /** The folder of the component's own file, as a path from the project's folder. */
    readonly dir: string;
    /** The name that it is used under, and its whole address. */
    readonly name: string;
    readonly address: string;
  };
  /** The files that match, sorted. Paths are relative to the project's folder. */
  readonly files: (glob: string) => readonly string[];
  readonly readFile: (path: string) => Uint8Array;
  /** The absolute path that a path leads to, behind any symbolic links. */
  readonly realPath: (path: string) => string;
}

export interface ArchiveOptions {
  /** Patterns of what to leave out, as in a .gitignore file. */
  readonly exclude?: Input<readonly string[]> | undefined;
  /** More files, as texts by their path in the archive. */
  readonly files?: Input<Readonly<Record<string, string>>> | undefined;
  /** Makes it an error if the folder holds the project. */
  readonly refuseProject?: boolean | undefined;
}

export interface BuildContext<Inputs> extends Surroundings {
  readonly inputs: Inputs;
  /** Adds a resource, or another component. The path of a component is relative to this component's file. */
  readonly resource: <Type extends TypeNameIn<ResourceTypes>>(
    name: string,
    type: Type,
    properties?: NoInfer<PropertiesOf<ResourceTypes, Type>>,
    options?: ChildOptions,
  ) => ResultOf<ResourceTypes, Type>;
  /** Reads something that exists. */
  readonly lookup: <Type extends TypeNameIn<LookupTypes>>(
    name: string,
    type: Type,
    properties?: NoInfer<PropertiesOf<LookupTypes, Type>>,
    options?: LookupOptions,
  ) => ResultOf<LookupTypes, Type>;
  /**
   * Loops over a list or a mapping that is an output, such as a lookup's result. `body` is called once, and each
   * resource that it declares exists once for every item. Keys must be known when planning.
   */
  readonly forEach: <Items extends object, Result>(
    items: Items,
    body: (each: Each<Items>) => Result,
    options?: { readonly key?: (each: Each<Items>) => OutputOf<string | number> },
  ) => Looped<Result>;
  /**
   * Zips a folder as `$archive` does, and gives the path of the zip file. The folder's path starts from the project's
   * folder. The result is secret if an argument is, or if the folder holds a file that was written from a secret.
   */
  readonly archive: (folder: Input<string>, options?: ArchiveOptions) => Output<string>;
}

export type ComponentOutputs = Readonly<Record<string, AnyInput>> | void;

export interface ComponentDefinition<
  I extends Declarations = Declarations,
  O extends ComponentOutputs = ComponentOutputs,
> {
  readonly description?: string;
  /** Properties in YAML, ready to paste. */
  readonly example?: string;
  readonly inputs?: I;
  /** The providers that it needs. The program gives their settings. */
  readonly providers?: Readonly<Record<string, { readonly source?: string; readonly version?: string }>>;
  /** Declares the resources and returns the outputs. It runs for every plan, so it must have no effects. */
  build(context: BuildContext<ComponentInputs<I>>): Awaitable<O>;
}

export function defineComponent<const I extends Declarations = Record<never, never>, O extends ComponentOutputs = void>(
  definition: ComponentDefinition<I, O>,
): ComponentDefinition<I, O> {
  return definition;
}

export function isComponent(value: unknown): value is ComponentDefinition {
  return typeof (value as Partial<ComponentDefinition> | null | undefined)?.build === 'function';
}
