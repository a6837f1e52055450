import type { Address } from '../core/address.js';
import type { Mapping, Secret, Value } from '../core/value.js';

/** The engine's id for one real thing. It is also the object's ownership mark. */
export type ObjectKey = string;

export interface Identity {
  /** Tells this state from every other, also from an earlier one of the same stack. */
  readonly lineage: string;
  readonly project: string;
  readonly stack: string;
  readonly sandbox: boolean;
  /** Set in the copy that a migration leaves behind, so that nobody goes on using it. */
  readonly movedTo?: string | undefined;
}

/** All that it takes to reach a provider's objects again, even after its block has left the program. */
export interface ProviderBinding {
  readonly name: string;
  readonly source: string;
  readonly version?: string | undefined;
  /** As the program gave it, so never credentials from the environment. */
  readonly config: Mapping;
  /** Left out if the provider cannot tell. */
  readonly place?: Mapping | undefined;
  /** Its objects exist only in the sandbox's storage, and it must never connect to a service. */
  readonly simulated?: true | undefined;
  /** The stack is a sandbox, and its objects are real through `allowInSandbox`. Version 0.1.0 did not record this. */
  readonly real?: true | undefined;
}

export interface ProviderRecord extends ProviderBinding {
  readonly key: string;
}

/** A long list of dependencies that several records share. It never changes, except to lose removed objects. */
export interface DependencySet {
  readonly key: string;
  /** The keys of objects, and of other sets. */
  readonly dependencies: readonly string[];
}

/** What is known of an object before its provider has made it. */
export interface ObjectOutline {
  readonly key: ObjectKey;
  readonly address: Address;
  readonly type: string;
  readonly providerType: string;
  /** The key of a provider record. */
  readonly provider: string;
  readonly inputs: Mapping;
  /** Direct only: the keys of objects, and of dependency sets. `objectsIn` gives the objects alone. */
  readonly dependencies: readonly string[];
  readonly protect?: boolean | undefined;
  readonly retainOnDelete?: boolean | undefined;
  /** What its provider says. `holdsDataOf` gives the answer that counts. */
  readonly holdsData?: boolean | 'unknown' | undefined;
  /** The program's option `holdsData`. */
  readonly holdsDataOption?: boolean | undefined;
  /** The program gives its content, but ignores changes to it. */
  readonly contentIgnored?: boolean | undefined;
  readonly claim?: Value | undefined;
  readonly parent?: Value | undefined;
  readonly generatedName?: string | undefined;
  /** Outputs that the program asked to keep secret. */
  readonly secretOutputs?: readonly string[] | undefined;
  /** In milliseconds. Kept here because the block may be gone by the time of the delete. */
  readonly deleteTimeout?: number | undefined;
}

export interface StateObject extends ObjectOutline {
  readonly id: string | Secret;
  readonly outputs: Mapping;
  readonly private?: Secret | undefined;
  /** The mark and the origin that it had when it was last known to be this stack's own. */
  readonly ownership?: { readonly mark?: string | undefined; readonly origin?: string | undefined } | undefined;
  /** Its create failed after the object came to exist. */
  readonly incomplete?: boolean | undefined;
  /** It has been replaced and waits for its delete. An address has at most one object that is not retired. */
  readonly retired?: boolean | undefined;
}

/** A call that may have started and whose outcome is not recorded. An object has at most one. */
export type Intent = CreateIntent | UpdateIntent | { readonly action: 'delete'; readonly key: ObjectKey };

interface Recoverable {
  /** With this, the provider can get at the reply to the call. */
  readonly receipt?: Secret | undefined;
}

export interface CreateIntent extends ObjectOutline, Recoverable {
  readonly action: 'create';
  /** The provider looked for the object just before the call, and found none. */
  readonly foundNothingBefore?: boolean | undefined;
  /** The object that retires once this one exists. */
  readonly replaces?: ObjectKey | undefined;
  /** Set by the provider's checkpoint. */
  readonly id?: string | Secret | undefined;
  /** Set by the provider's checkpoint, for a service that works on the create by itself. */
  readonly operation?: string | undefined;
}

export interface UpdateIntent extends Pick<ObjectOutline, 'key' | 'inputs' | 'dependencies'>, Recoverable {
  readonly action: 'update';
}

export interface State {
  /** Left out until the first change. */
  readonly identity?: Identity | undefined;
  /** Counts the changes, so that a plan can tell whether it was made from this very state. */
  readonly serial: number;
  readonly providers: readonly ProviderRecord[];
  readonly objects: readonly StateObject[];
  readonly intents: readonly Intent[];
  /** Left out if there are none, so that the state can be stored in format 1. */
  readonly dependencySets?: readonly DependencySet[] | undefined;
  readonly outputs: Mapping;
}

export const EMPTY_STATE: State = { serial: 0, providers: [], objects: [], intents: [], outputs: {} };

/** One change to state. After each, state is whole and says what exists. */
export type Entry =
  | { readonly kind: 'identity'; readonly identity: Identity }
  | { readonly kind: 'provider'; readonly provider: ProviderRecord }
  | { readonly kind: 'dependencySet'; readonly dependencySet: DependencySet }
  | { readonly kind: 'intent'; readonly intent: Intent }
  /** Closes an intent that had no effect. */
  | { readonly kind: 'abandon'; readonly key: ObjectKey }
  /** Records an object and closes its intent. */
  | { readonly kind: 'put'; readonly object: StateObject; readonly retire?: ObjectKey | undefined }
  /** Drops an object, its intent, and every edge to it. */
  | { readonly kind: 'remove'; readonly key: ObjectKey }
  /** Replaces all of it at once. The serial goes on counting. */
  | { readonly kind: 'restore'; readonly state: State }
  | { readonly kind: 'outputs'; readonly outputs: Mapping };

/** Whether deleting the object loses data. */
export function holdsDataOf(
  object: Pick<ObjectOutline, 'holdsData' | 'holdsDataOption' | 'contentIgnored'>,
): boolean | 'unknown' {
  return object.holdsDataOption ?? (object.contentIgnored || object.holdsData) ?? false;
}

/** True unless it can be deleted and made again with nothing lost and nobody asked. */
export function isGuarded(object: ObjectOutline): boolean {
  return Boolean(object.protect || object.retainOnDelete || holdsDataOf(object));
}

/** True if it tracks anything that exists or may exist. */
export function holdsResources(state: State): boolean {
  return state.objects.length > 0 || state.intents.length > 0;
}
