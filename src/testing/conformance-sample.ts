import type { Untyped } from '../plugin/define-resource.js';
import type { Inputs, ProviderHarness, TestObject } from './provider-harness.js';

/** The `TestObject` of each of a sample's `parents`, by the same names. */
export type Parents = Readonly<Record<string, Untyped>>;

/** Properties, or a function that gives them from the parents. */
export type Given = Inputs | ((parents: Parents) => Inputs);

type ChangeAction = 'update' | 'replace' | 'none';

export interface ChangeSample {
  /** For the case's name. The names of the properties if left out. */
  readonly name?: string;
  /** Laid over the sample's inputs, and then taken away again. `undefined` removes a property. */
  readonly set: Given;
  /** Laid over the sample's inputs both before and after, for a change that needs another starting point. */
  readonly from?: Given;
  /** `none` is for another spelling of the same thing. */
  readonly action: ChangeAction;
  /** The action of going back. The same as `action` if left out. */
  readonly back?: ChangeAction;
  /** Only state knows this property, as with `forceDestroy`, so no read can show that it changed. */
  readonly recordedOnly?: boolean;
}

export type CaseKind = 'drift' | 'import' | 'lookup' | 'find' | 'retry' | 'refuse' | 'delete';

/** What the conformance suite needs to know about one resource type. */
export interface TypeSample {
  /** Without the provider's prefix: `dynamodb:Table`. */
  readonly type: string;
  /** Created first, in this order, for every case. */
  readonly parents?: Readonly<Record<string, { readonly type: string; readonly inputs: Given }>>;
  /** The least that makes a valid object. */
  readonly inputs: Given;
  /** Every input must be in one of these, or in `unchanged`. */
  readonly changes?: readonly ChangeSample[];
  /** The inputs that no change covers. */
  readonly unchanged?: readonly string[];
  /** Changes the object behind the provider's back. Left out, the first update among `changes` is used. */
  readonly drift?: (object: TestObject, harness: ProviderHarness) => void | Promise<void>;
  /** The inputs that an import cannot know, such as a local file's path. The plan after one may update them. */
  readonly notImported?: readonly string[];
  /** Cases that cannot apply to this type, each with the reason. Those for calls that it lacks are left out anyway. */
  readonly except?: Readonly<Partial<Record<CaseKind, string>>>;
}

export function inputsOf(given: Given | undefined, parents: Parents): Inputs {
  return typeof given === 'function' ? given(parents) : (given ?? {});
}
