import type { Address } from '../../core/address.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import type { NodeId, ResourceNode } from '../../core/graph.js';
import type { Path } from '../../core/path.js';
import type { Mapping } from '../../core/value.js';
import type { WalkedGraph } from '../../core/walk-graph.js';
import type { PlannedObject } from '../../plugin/provider-contract.js';
import type { CreateIntent, Entry, ObjectKey, ProviderBinding, StateObject } from '../../state/records.js';

/** Why a resource is replaced. */
export type Cause =
  | { readonly kind: 'property'; readonly path: Path; readonly reason: string }
  | { readonly kind: 'parent'; readonly parent: Address }
  | { readonly kind: 'type' }
  | { readonly kind: 'place'; readonly from: ProviderBinding; readonly to: ProviderBinding }
  | { readonly kind: 'incomplete' }
  | { readonly kind: 'asked' };

/** What happens to one resource's real object. `resume` finishes an incomplete one. */
export interface Decision {
  readonly action: 'create' | 'none' | 'update' | 'resume' | 'replace';
  /** For a replacement, the new object. */
  readonly planned: PlannedObject;
  readonly causes: readonly Cause[];
  /** Every cause hangs on a value that is not known yet, so the apply may do without the replacement. */
  readonly avoidable: boolean;
  /** What other nodes may rely on. */
  readonly value: Mapping;
}

export interface PlannedResource extends Decision {
  readonly node: ResourceNode;
  /** As evaluated, before the provider saw them. */
  readonly inputs: Mapping;
  /** The object that it has now, refreshed. It may be at an alias, or not in state yet if it is `imported`. */
  readonly prior: StateObject | undefined;
  readonly imported: boolean;
  /** The object as state had it before the refresh. With no `prior`, it has vanished. */
  readonly recorded: StateObject | undefined;
  /** For a new object. */
  readonly key: ObjectKey;
  /** An earlier try at the same create, whose key and name it takes over. */
  readonly retry: CreateIntent | undefined;
  /** An earlier try whose outcome only the user can tell. Until they do, this resource is not touched. */
  readonly blockedBy: CreateIntent | undefined;
}

/** An object that the plan deletes, or forgets if it is to be retained. */
export interface Doomed {
  readonly object: StateObject;
  readonly why: 'removed' | 'replaced' | 'retired';
  /** For `replaced`. */
  readonly successor: Address | undefined;
  readonly retain: boolean;
}

export type Step = { readonly id: string; readonly after: readonly string[] } & (
  | { readonly kind: 'node'; readonly node: NodeId }
  /** Evaluates a node with what is known so far, to learn before an early delete whether it is still called for. */
  | { readonly kind: 'trial'; readonly node: NodeId }
  /** `breaks` are the resources that go on using the object until their own put. */
  | { readonly kind: 'delete'; readonly key: ObjectKey; readonly early: boolean; readonly breaks: readonly Address[] }
  /** Closes the intent of a create that nothing will try again. */
  | { readonly kind: 'settle'; readonly intent: CreateIntent; readonly blocked: boolean }
);

export interface Drift {
  readonly before: StateObject;
  /** Undefined if it is gone. */
  readonly after: StateObject | undefined;
}

/** With an error among its diagnostics, a plan may be shown but never applied. */
export interface Plan {
  readonly diagnostics: readonly Diagnostic[];
  /** False if an error came before every change was known. Such a plan is not even worth showing. */
  readonly whole: boolean;
  /** What refresh and recovery found. An apply records these first. */
  readonly findings: readonly Entry[];
  readonly drift: readonly Drift[];
  readonly graph: WalkedGraph;
  readonly outputs: ReadonlyMap<string, NodeId>;
  /** Each provider node, and how to reach the objects of each provider record. */
  readonly providers: ReadonlyMap<NodeId, ProviderBinding>;
  readonly reach: ReadonlyMap<string, ProviderBinding>;
  /** Lookups that have to wait for the apply. */
  readonly deferred: ReadonlySet<NodeId>;
  /** Both without what targets leave out. */
  readonly resources: ReadonlyMap<Address, PlannedResource>;
  readonly doomed: ReadonlyMap<ObjectKey, Doomed>;
  readonly steps: ReadonlyMap<string, Step>;
  /** With targets: the changed resources that are only in the plan because a target needs them. */
  readonly prerequisites: ReadonlySet<Address>;
  readonly targeted: boolean;
}

export const deleteStepId = (key: ObjectKey): string => `#delete ${key}`;

export function isMoved({ prior, node }: PlannedResource): boolean {
  return prior !== undefined && prior.address !== node.id;
}

/** The guards that the program sets differently from state. */
export function changedGuards({ prior, node, imported }: PlannedResource): ('protect' | 'retainOnDelete')[] {
  if (!prior || imported) return [];
  return (['protect', 'retainOnDelete'] as const).filter((guard) => !prior[guard] !== !node.options[guard]);
}

/** True if the plan has something to show for the resource. */
export function isChanged(resource: PlannedResource): boolean {
  return resource.action !== 'none' || resource.imported || isMoved(resource) || changedGuards(resource).length > 0;
}

/** The resources that are broken for a while, each with the address whose early delete does that. */
export function gapsOf({ steps, doomed }: Plan): Map<Address, Address> {
  const gaps = new Map<Address, Address>();
  for (const { object, successor } of doomed.values()) {
    const step = steps.get(deleteStepId(object.key));
    for (const user of step?.kind === 'delete' ? step.breaks : []) gaps.set(user, successor ?? object.address);
  }
  return gaps;
}
