/**
 * Finds what may live inside an object that the plan deletes, where no provider says. A candidate names the deleted
 * object in a property that cannot change in place. That is no proof: an instance names its key pair in the same way.
 */
import type { Address } from '../../core/address.js';
import type { NodeId, NodeValues } from '../../core/graph.js';
import { MultiMap } from '../../core/multi-map.js';
import { flatten } from '../../core/nested.js';
import { valueAt, type Path } from '../../core/path.js';
import {
  containsUnknown,
  mapChildren,
  reveal,
  sameValue,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../core/value.js';
import type { WalkedGraph } from '../../core/walk-graph.js';
import { objectsIn, type ObjectKey, type StateObject } from '../../state/index.js';
import { isCalledAfter, isMadeUp, namesOf, textsIn } from '../names.js';
import type { Refresher } from './refresh.js';
import type { AtRisk, Deletion, PlannedResource } from './plan.js';

/** An object that goes, or may go, because of the delete of `root`. */
interface Parent {
  readonly object: StateObject;
  readonly root: Deletion;
}

interface Desired {
  readonly graph: WalkedGraph;
  readonly resources: ReadonlyMap<Address, PlannedResource>;
}

function withUnknown(value: Value, [step, ...rest]: Path): Value {
  if (step === undefined) return UNKNOWN;
  return mapChildren(value, (child, key) => (key === step ? withUnknown(child, rest) : child));
}

function reads({ upstream }: WalkedGraph, id: NodeId, other: Address): boolean {
  return flatten(upstream.get(id) ?? []).includes(other);
}

/** Evaluates a resource's properties with another resource unknown. Those that turn unknown are computed from it. */
async function inputsWithout(other: Address, { node }: PlannedResource, graph: WalkedGraph): Promise<Mapping> {
  const changed = new Map<NodeId, Value>([[other, UNKNOWN]]);
  const values: NodeValues = { get: (id) => changed.get(id) ?? graph.values.get(id) };
  const visit = async (ids: readonly NodeId[]): Promise<void> => {
    for (const id of ids) {
      const between = graph.nodes.get(id);
      if (between?.kind !== 'value' || changed.has(id) || !reads(graph, id, other)) continue;
      await visit(between.dependsOn);
      changed.set(id, (await between.evaluate(values)).value);
    }
  };
  await visit(node.dependsOn);
  return (await node.inputs(values)).value;
}

class ChildFinder {
  readonly owners: ReadonlyMap<ObjectKey | undefined, PlannedResource>;
  readonly #refresher: Refresher;
  readonly #graph: WalkedGraph;
  readonly #deletions: ReadonlyMap<ObjectKey, Deletion>;
  readonly #names = new Map<ObjectKey, Set<string>>();

  constructor(refresher: Refresher, { graph, resources }: Desired, deletions: ReadonlyMap<ObjectKey, Deletion>) {
    this.owners = new Map([...resources.values()].map((resource) => [resource.prior?.key, resource]));
    this.#refresher = refresher;
    this.#graph = graph;
    this.#deletions = deletions;
  }

  namesOf(object: StateObject): Set<string> {
    const names = this.#names.get(object.key) ?? namesOf(object);
    this.#names.set(object.key, names);
    return names;
  }

  /** The parent that a property of `child` names, if the provider would replace the child for a change there. */
  async parentOf(child: StateObject, byName: MultiMap<string, Parent>): Promise<[Parent, Path] | undefined> {
    const { connection } = this.#refresher.accessTo(child);
    const { key: mark, address, providerType: type, generatedName } = child;
    const owner = this.owners.get(mark);
    const wanted = owner && owner.action !== 'replace' ? owner.planned.inputs : child.inputs;
    for (const [path, text] of textsIn(reveal(child.inputs))) {
      for (const parent of sameValue(valueAt(wanted, path), text) ? byName.get(text) : []) {
        if (!(await this.#means(child, path, text, parent.object))) continue;
        const inputs = withUnknown(reveal(child.inputs), path) as Mapping;
        const request = { type, address, inputs, prior: child, mark, generatedName };
        const answer = await this.#refresher.limit(() => connection.plan(request));
        if (!answer.ok || answer.value.action === 'replace') return [parent, path];
      }
    }
    return undefined;
  }

  /** An equal text is not enough. Many objects of a stack have the same name, and a bucket's policy has the bucket's id. */
  async #means(child: StateObject, path: Path, text: string, parent: StateObject): Promise<boolean> {
    const isUnstated = (one: StateObject): boolean => this.#refresher.accessTo(one).provider.traits.unknownRelations;
    const { state } = this.#refresher;
    const usedBy = ({ dependencies }: StateObject): ObjectKey[] =>
      objectsIn(dependencies, (key) => state.membersOf(key));
    if (!isUnstated(child) && !isUnstated(parent)) return false;
    if (child.key === parent.key || usedBy(parent).includes(child.key)) return false;
    const namedBy = (user: StateObject): StateObject[] =>
      usedBy(user)
        .flatMap((key) => state.object(key) ?? [])
        .filter((one) => this.namesOf(one).has(text));
    const calledAfter = isCalledAfter(path, parent.providerType);
    if (!calledAfter && namedBy(parent).length > 0 && !sameValue(parent.inputs['name'], text)) return false;
    if (await this.#refersTo(child, path, parent)) return true;

    // The name is a literal. It counts as the parent's, unless the resource refers to a kept object of that name.
    if (child.providerType === parent.providerType || namedBy(child).some(({ key }) => !this.#deletions.has(key)))
      return false;
    return calledAfter || isMadeUp(text, parent);
  }

  async #refersTo(child: StateObject, [property = '']: Path, parent: StateObject): Promise<boolean> {
    const [inner, outer] = [this.owners.get(child.key), this.owners.get(parent.key)?.node.id];
    if (!inner || outer === undefined || !reads(this.#graph, inner.node.id, outer)) return false;
    return containsUnknown(valueAt(await inputsWithout(outer, inner, this.#graph), [property]));
  }
}

/** The candidates among the objects that the plan keeps or retains, and those inside them in turn. */
export async function findChildren(
  refresher: Refresher,
  objects: readonly StateObject[],
  desired: Desired,
  deletions: ReadonlyMap<ObjectKey, Deletion>,
): Promise<AtRisk[]> {
  if (deletions.size === 0 || !objects.some((one) => refresher.accessTo(one).provider.traits.unknownRelations))
    return [];
  const isReal = (one: StateObject): boolean =>
    !refresher.accessTo(one).provider.resourceSchema(one.providerType)?.stateOnly;
  const finder = new ChildFinder(refresher, desired, deletions);
  const open = new Set(objects.filter((object) => deletions.get(object.key)?.retain !== false && isReal(object)));
  const found: AtRisk[] = [];

  // An old object whose claim is in use again is only forgotten, or else it is the cause of an error of its own.
  const stays = ({ claim }: StateObject): boolean =>
    refresher.state.withClaim(claim).some(({ key }) => !deletions.has(key));
  let parents = [...deletions.values()].flatMap((root): Parent[] =>
    root.retain || !isReal(root.object) || stays(root.object) ? [] : [{ object: root.object, root }],
  );
  while (parents.length > 0 && open.size > 0) {
    const byName = new MultiMap<string, Parent>();
    for (const parent of parents) for (const name of finder.namesOf(parent.object)) byName.add(name, parent);
    const children = [...open].map(async (object): Promise<AtRisk[]> => {
      const [parent, path = []] = (await finder.parentOf(object, byName)) ?? [];
      // Something may be named after another object and have nothing else to do with it.
      const likely = parent?.object === parent?.root.object && path.at(-1) !== 'name';
      return parent ? [{ object, resource: finder.owners.get(object.key), parent: parent.root, likely }] : [];
    });
    const level = (await Promise.all(children)).flat();
    for (const { object } of level) open.delete(object);
    found.push(...level);
    parents = level.map(({ object, parent }) => ({ object, root: parent }));
  }
  return found;
}
