/**
 * Turns decisions into steps, each of which starts as soon as its own edges allow.
 *
 * Puts follow the program's dependencies. Deletes follow, in reverse, those recorded in state. A delete is early if
 * its object has to go before something is created, or depends on such an object; all others are late. Every required
 * edge leads from late deletes to puts to early deletes, or follows one of the two acyclic graphs within such a class,
 * so the required edges cannot make a cycle. Edges that only make a run safer are added where they make none either.
 *
 * A dependency set counts as one user of each of its members. A join then waits for the set's own users in their place.
 */
import type { Address } from '../../core/address.js';
import type { NodeId } from '../../core/graph.js';
import { MultiMap } from '../../core/multi-map.js';
import { memoize, type Nested } from '../../core/nested.js';
import { reachable } from '../../core/reachability.js';
import { isUnknown } from '../../core/value.js';
import type { WalkedGraph } from '../../core/walk-graph.js';
import {
  claimsIn,
  objectsIn,
  textOf,
  type CreateIntent,
  type ObjectKey,
  type Reducer,
  type StateObject,
} from '../../state/index.js';
import { deletesFirst, deleteStepId, type Deletion, type PlannedResource, type Step } from './plan.js';
import { StepGraph, type Edge } from './step-graph.js';

export interface OrderInput {
  readonly nodes: WalkedGraph['nodes'];
  readonly resources: ReadonlyMap<Address, PlannedResource>;
  readonly deletions: ReadonlyMap<ObjectKey, Deletion>;
  readonly objects: readonly StateObject[];
  readonly state: Reducer;
  /** Open creates that no resource tries again. */
  readonly unsettled: readonly { readonly intent: CreateIntent; readonly blocked: boolean }[];
  readonly confirmations?: readonly NodeId[] | undefined;
  readonly isTarget: (address: Address) => boolean;
}

type Unordered<T> = T extends Step ? Omit<T, 'after' | 'breaks'> : never;

const trialId = (node: NodeId): string => `#trial ${node}`;

class Ordering {
  readonly graph = new StepGraph();
  readonly steps = new Map<string, Unordered<Step>>();
  readonly breaks = new MultiMap<string, Address | Nested>();
  readonly #input: OrderInput;
  /** The resource that keeps or replaces each object. */
  readonly #owners = new Map<ObjectKey, Address>();
  readonly #sets = new Set<string>();
  /** For each object or set, those that depend on it by the record, and those that only live inside it by name. */
  readonly #users = new MultiMap<ObjectKey, ObjectKey>();
  readonly #children = new MultiMap<ObjectKey, ObjectKey>();
  readonly #early: Set<ObjectKey>;
  readonly #preferred: Edge[] = [];

  constructor(input: OrderInput) {
    this.#input = input;
    const { nodes, resources, deletions, objects, state } = input;
    // An earlier try at a create may have left an object after all, so it counts as one.
    const retries = [...resources.values()].flatMap(({ retry }) => retry ?? []);
    for (const { node, prior, retry } of resources.values()) {
      for (const owned of [prior, retry]) if (owned) this.#owners.set(owned.key, node.id);
    }
    for (const { key, dependencies, parent } of deletions.size > 0 ? [...objects, ...retries] : []) {
      for (const used of dependencies) this.#users.add(used, key);
      for (const outer of state.withClaim(parent)) if (deletions.has(outer.key)) this.#children.add(outer.key, key);
    }
    for (const { key, dependencies } of deletions.size > 0 ? state.dependencySets() : []) {
      this.#sets.add(key);
      for (const used of dependencies) this.#users.add(used, key);
    }

    for (const { prior, causes } of resources.values()) {
      for (const cause of causes) {
        const outer = cause.kind === 'parent' && resources.get(cause.parent)?.prior;
        if (prior && outer) this.#children.add(outer.key, prior.key);
      }
    }

    for (const { id } of nodes.values()) this.#add({ kind: 'node', id, node: id });
    for (const { id, dependsOn } of nodes.values()) {
      for (const other of dependsOn) if (nodes.has(other)) this.graph.require(id, other);
    }

    const inTheWay = this.#clearTheWay();
    const reached = reachable(inTheWay, (key) =>
      [...this.#users.get(key), ...this.#children.get(key)].filter(
        (user) => deletions.has(user) || this.#sets.has(user),
      ),
    );
    this.#early = new Set([...reached].filter((key) => deletions.has(key)));
    for (const key of deletions.keys())
      this.#add({ kind: 'delete', id: deleteStepId(key), key, early: this.#early.has(key) });
    for (const entry of deletions.values()) this.#orderDelete(entry);
    this.#orderUnsettled();
    this.#orderByParent();
    this.graph.prefer(this.#preferred);

    this.graph.prefer(this.#prepareSuccessors());
    this.#orderSurvivors();
    this.#orderUnknownClaims();
  }

  #add(step: Unordered<Step>): void {
    this.steps.set(step.id, step);
    this.graph.add(step.id);
  }

  /** A join that waits for one step of each user of a set, and of the sets that hold it. */
  #join(purpose: string, set: string, stepOf: (user: ObjectKey) => string | undefined): string {
    const id = `#${purpose} ${set}`;
    if (this.steps.has(id)) return id;
    this.#add({ kind: 'join', id });
    for (const user of this.#users.get(set)) {
      const step = this.#sets.has(user) ? this.#join(purpose, user, stepOf) : stepOf(user);
      if (step !== undefined) this.graph.require(id, step);
    }
    return id;
  }

  /** The step after which a user no longer exists. Undefined if it stays. */
  #deleteOf(user: string): string | undefined {
    if (this.#sets.has(user)) return this.#join('deleted', user, (one) => this.#deleteOf(one));
    return this.#input.deletions.has(user) ? deleteStepId(user) : undefined;
  }

  #putOf(user: string): string | undefined {
    return this.#sets.has(user) ? this.#join('put', user, (one) => this.#putOf(one)) : this.#owners.get(user);
  }

  #survivorOf(user: string): string | undefined {
    if (this.#sets.has(user)) return this.#join('survivors', user, (one) => this.#survivorOf(one));
    return this.#input.deletions.has(user) ? undefined : this.#owners.get(user);
  }

  /** Makes each put wait for the objects that it cannot coexist with, and gives those objects. */
  #clearTheWay(): ObjectKey[] {
    const { resources, deletions, state } = this.#input;
    const inTheWay: ObjectKey[] = [];
    const renamed = new Map<ObjectKey, Address>();
    for (const resource of resources.values()) {
      const { node, action, prior, planned } = resource;
      if (action === 'none') continue;
      if (prior && deletesFirst(resource)) inTheWay.push(prior.key);
      if (prior && action === 'update' && planned.renames) renamed.set(prior.key, node.id);
      for (const { key } of state.withClaim(planned.claim)) {
        const owner = this.#owners.get(key);
        if (deletions.has(key)) {
          inTheWay.push(key);
          this.graph.require(node.id, deleteStepId(key));
        } else if (owner !== undefined && owner !== node.id) this.#preferred.push([node.id, owner]);
      }
    }
    // An object that refers to the old name cannot be found after the rename, so it has to be deleted first.
    for (const [key, address] of renamed) {
      for (const user of this.#users.get(key)) {
        const step = this.#deleteOf(user);
        if (step === undefined) continue;
        inTheWay.push(user);
        this.graph.require(address, step);
      }
    }
    return inTheWay;
  }

  #usersAndChildren(key: ObjectKey): Set<string> {
    return new Set([...this.#users.get(key), ...this.#children.get(key)]);
  }

  #orderDelete({ object: { key }, successor, why }: Deletion): void {
    const step = deleteStepId(key);
    const early = this.#early.has(key);
    const { confirmations = [] } = this.#input;
    if (why === 'removed' && !early) for (const confirmation of confirmations) this.graph.require(step, confirmation);
    if (successor !== undefined) {
      if (early) this.graph.require(successor, step);
      else this.graph.require(step, successor);
    }
    for (const user of this.#usersAndChildren(key)) {
      const gone = this.#deleteOf(user);
      if (gone !== undefined && this.#users.get(key).has(user)) this.graph.require(step, gone);
      else if (gone !== undefined) this.#preferred.push([step, gone]);

      // A replacement may turn out to be avoidable, so a late delete also waits for the put of a user that is replaced.
      const put = early ? undefined : this.#putOf(user);
      if (put !== undefined) this.graph.require(step, put);
    }
  }

  /** Updates the remaining users of an object before its early delete, and notes those that have to wait instead. */
  #orderSurvivors(): void {
    const edges = [...this.#input.deletions.keys()].flatMap((key) => {
      const users = this.#early.has(key) ? [...this.#usersAndChildren(key)] : [];
      return users.flatMap((user) => this.#survivorOf(user) ?? []).map((put): Edge => [deleteStepId(key), put]);
    });

    // A delete that cannot wait for all the survivors behind a join waits for a copy of it, with those that it can.
    const singly: Edge[] = [];
    const isJoin = (id: string): boolean => this.steps.get(id)?.kind === 'join';
    const copyOf: (join: string) => string = memoize((join) => {
      const id = `#some ${join}`;
      this.#add({ kind: 'join', id });
      for (const step of this.graph.after(join)) {
        if (isJoin(step)) this.graph.require(id, copyOf(step));
        else singly.push([id, step]);
      }
      return id;
    });
    const dropped = this.graph.prefer(edges);
    for (const [step, survivor] of dropped) if (isJoin(survivor)) this.graph.require(step, copyOf(survivor));
    for (const [copy, survivor] of this.graph.prefer(singly)) this.breaks.add(copy, survivor);

    const brokenBehind: (copy: string) => Nested = memoize((copy) => {
      return [...this.breaks.get(copy), ...this.graph.after(copy).filter(isJoin).map(brokenBehind)];
    });
    for (const [step, survivor] of dropped) {
      this.breaks.add(step, isJoin(survivor) ? brokenBehind(copyOf(survivor)) : survivor);
    }
  }

  /** An unfinished create may have left an object. It is settled before a step touches its name or its dependencies. */
  #orderUnsettled(): void {
    const { unsettled, resources, deletions, state } = this.#input;
    const claimants = new Map([...resources.values()].map(({ node, planned }) => [textOf(planned.claim), node.id]));
    for (const { intent, blocked } of unsettled) {
      const id = `#settle ${intent.key}`;
      this.#add({ kind: 'settle', id, intent, blocked });
      const dependencies = deletions.size > 0 ? objectsIn(intent.dependencies, (key) => state.membersOf(key)) : [];
      const used = [...dependencies, ...state.withClaim(intent.parent).map(({ key }) => key)];
      for (const key of used) if (deletions.has(key)) this.graph.require(deleteStepId(key), id);
      const claimant = intent.claim === undefined ? undefined : claimants.get(textOf(intent.claim));
      if (claimant !== undefined) this.graph.require(claimant, id);
    }
    for (const { node, blockedBy, prior } of resources.values()) {
      if (!blockedBy) continue;
      this.graph.require(node.id, `#settle ${blockedBy.key}`);
      if (prior && deletions.has(prior.key)) this.graph.require(deleteStepId(prior.key), `#settle ${blockedBy.key}`);
    }
  }

  /** A child that gives its parent's name as plain text still has to come after it. */
  #orderByParent(): void {
    const changing = [...this.#input.resources.values()].filter(({ action }) => action !== 'none');
    const claimants = new Map(changing.map(({ node, planned }) => [textOf(planned.claim), node.id]));
    for (const { node, planned, causes } of changing) {
      const stated = claimsIn(planned.parent).map((claim) => claimants.get(claim));
      for (const parent of stated.length > 0 ? stated : [causes.find((cause) => cause.kind === 'parent')?.parent]) {
        if (parent !== undefined && !node.dependsOn.includes(parent)) this.#preferred.push([node.id, parent]);
      }
    }
  }

  /** A new object whose claim is not known may be a removed one under another address, so it is created afterwards. */
  #orderUnknownClaims(): void {
    const { resources, deletions, isTarget } = this.#input;
    const removed = new MultiMap<string, ObjectKey>();
    for (const { object, why, retain } of deletions.values()) {
      if (why !== 'replaced' && !retain && isTarget(object.address)) removed.add(object.providerType, object.key);
    }
    const edges: Edge[] = [];
    for (const { node, action, planned } of resources.values()) {
      const keys = removed.get(node.providerType);
      if (keys.size === 0 || !isUnknown(planned.claim) || (action !== 'create' && action !== 'replace')) continue;
      const id = `#join ${node.providerType}`;
      if (!this.steps.has(id)) for (const key of keys) edges.push([id, deleteStepId(key)]);
      this.#add({ kind: 'join', id });
      edges.push([node.id, id]);
    }
    this.graph.prefer(edges);
  }

  /**
   * An early delete waits until its successor has all that it can have beforehand, so that a failure elsewhere does not
   * leave the user with neither object. A node that itself waits for an early delete is stood in for by a trial, which
   * waits only for puts that wait for none, so trials make no cycle. This gives the edges to the real nodes.
   */
  #prepareSuccessors(): Edge[] {
    if (this.#early.size === 0) return [];
    const waiters = new MultiMap<string, string>();
    for (const step of this.graph.steps()) for (const other of this.graph.after(step)) waiters.add(other, step);
    const heldUp = reachable([...this.#early].map(deleteStepId), (step) => waiters.get(step));
    const needsOf = (node: NodeId): string[] => this.graph.after(node).filter((step) => this.#input.nodes.has(step));

    const replaced = [...this.#early].flatMap((key) => {
      const successor = this.#input.deletions.get(key)?.successor;
      return successor === undefined ? [] : { step: deleteStepId(key), successor };
    });
    const tried = reachable(
      replaced.map(({ successor }) => successor),
      (node) => needsOf(node).filter((need) => heldUp.has(need)),
    );
    for (const node of tried) {
      this.#add({ kind: 'trial', id: trialId(node), node });
      for (const need of needsOf(node)) this.graph.require(trialId(node), heldUp.has(need) ? trialId(need) : need);
    }
    return replaced.flatMap(({ step, successor }) => {
      this.graph.require(step, trialId(successor));
      return needsOf(successor).flatMap((need): Edge[] => (heldUp.has(need) ? [[step, need]] : []));
    });
  }
}

export function orderSteps(input: OrderInput): Map<string, Step> {
  const { graph, steps, breaks } = new Ordering(input);
  const ordered = new Map<string, Step>();
  for (const [id, step] of steps) {
    const after = graph.after(id);
    ordered.set(id, step.kind === 'delete' ? { after, breaks: [...breaks.get(id)], ...step } : { after, ...step });
  }
  return ordered;
}
