import type { Declarations } from '../core/declaration.js';
import type { Awaitable, CallContext, Untyped } from './define-resource.js';
import type { InferFields } from './infer.js';
import type { GeneratedType, Place, ProviderContext } from './provider-contract.js';
import type { Emulator } from './sandbox.js';

export interface ConnectContext<Config> extends Omit<ProviderContext, 'files'> {
  readonly config: Config;
  /** The project's folder. */
  readonly dir: string;
}

export interface Connected<Client> {
  /** Handed to every call as `client`. */
  readonly client?: Client;
  /**
   * Where the objects live, as resolved from settings and environment. A new place replaces them, and a place that
   * changes without an edit stops the run. It holds no credentials, and not the address of a sandbox.
   */
  readonly place?: Place;
  /** Whom it is signed in as, for the history: a name or an id, never a credential. */
  readonly identity?: string | undefined;
  readonly close?: () => Awaitable<void>;
}

/** Any result of `defineResource` or `defineLookup`. */
export interface TypeDefinition {
  readonly inputs: Declarations;
  readonly outputs?: Declarations;
}
export type TypeDefinitions = Readonly<Record<string, TypeDefinition>>;

/** Resource types that are made from data, each when it is first asked for. */
export interface GeneratedTypes<Config = Untyped, Client = Untyped> {
  list(): readonly GeneratedType[];
  /** With no network. Undefined if there can be no such type. */
  define(name: string): TypeDefinition | undefined;
  /**
   * For a type that `define` does not know in full: its definition from the service, or undefined to keep that one.
   * It is called once for each connection and type.
   */
  describe?(context: CallContext<Config, Client> & { readonly name: string }): Awaitable<TypeDefinition | undefined>;
  /** Some of them have `review`, so planning counts towards the limit on parallel calls. */
  readonly reviewed?: boolean;
}

export interface ProviderDefinition<
  C extends Declarations = Declarations,
  R extends TypeDefinitions = TypeDefinitions,
  L extends TypeDefinitions = TypeDefinitions,
  Client = Untyped,
> {
  readonly description?: string;
  readonly version?: string;
  /** The settings under `config:` in the provider's block. */
  readonly config?: C;
  readonly resources?: R;
  readonly lookups?: L;
  readonly generated?: GeneratedTypes;
  /** Runs once for each instance, before its first call. Never while validating. */
  connect?(context: ConnectContext<InferFields<C>>): Awaitable<Connected<Client>>;
  /** Loads the emulator for sandbox stacks. `not-needed` says that the provider reaches nothing outside. */
  readonly sandbox?: (() => Promise<Emulator>) | 'not-needed';
}

export function defineProvider<
  const C extends Declarations,
  R extends TypeDefinitions,
  L extends TypeDefinitions,
  Client = undefined,
>(definition: ProviderDefinition<C, R, L, Client>): ProviderDefinition<C, R, L, Client> {
  return definition;
}
