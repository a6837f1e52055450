import type { Declarations } from '../../core/declaration.js';
import type { Json, Mapping } from '../../core/value.js';
import type { LookupDefinition, ResourceHooks } from '../../plugin/define-resource.js';
import type { GuardOptions } from '../../plugin/guard-call.js';
import { writtenType } from '../../plugin/plugin-loader.js';
import type { Place, ProviderContext } from '../../plugin/provider-contract.js';

/** Fields as a plugin sees them: plain data, with nothing unknown and nothing marked. */
export type Fields = Readonly<Record<string, Json | undefined>>;

/** A definition whose shape has been checked, without the types that its author saw. */
export type ResourceType = ResourceHooks<Fields, Fields, Fields, unknown> & {
  readonly inputs: Declarations;
  readonly outputs?: Declarations;
};
export type LookupType = LookupDefinition<Declarations, Declarations, Fields, unknown>;

export interface Origin {
  /** The same for every instance of the provider, in every run. It goes into claims. */
  readonly source: string;
  /** The plugin's file, if it is not built in. */
  readonly file?: string | undefined;
}

/** One configured instance of a provider. */
export interface Instance {
  readonly origin: Origin;
  readonly context: ProviderContext;
  readonly config: Mapping;
  /** `unknown` until it is connected, and undefined if it reports none. */
  readonly place: Place | 'unknown' | undefined;
  readonly client?: unknown;
}

/** One type of one instance. */
export interface Bound<Definition = ResourceType> {
  readonly instance: Instance;
  readonly definition: Definition;
  /** With the instance's prefix, as in messages. */
  readonly name: string;
  /** The definition came from the service, so the program was not checked against it. */
  readonly described?: boolean;
}

export function bind<Definition>(instance: Instance, type: string, definition: Definition): Bound<Definition> {
  return { instance, definition, name: writtenType(instance.origin.source, instance.context.name, type) };
}

export function guardFor({ instance, name }: Bound<unknown>, hook: string, signal?: AbortSignal): GuardOptions {
  return { what: `${hook} of ${name}`, dir: instance.context.files.dir, file: instance.origin.file, signal };
}
