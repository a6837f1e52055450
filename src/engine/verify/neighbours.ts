import type { Address } from '../../core/address.js';
import { MultiMap } from '../../core/multi-map.js';
import { memoize, type Nested } from '../../core/nested.js';
import { reachable } from '../../core/reachability.js';
import { reveal, type Mapping } from '../../core/value.js';
import { membersIn, type State } from '../../state/index.js';
import { namesOf, textsIn } from '../names.js';
import type { Plan } from '../plan/plan.js';

/** A rule changes its group, and a new subnet changes the default network ACL of its network. */
const STEPS = 2;

/** Each text in the inputs, and each name or ARN inside a longer one. */
function mentionsIn(inputs: Mapping): string[] {
  return [...textsIn(reveal(inputs))].flatMap(([, text]) => [text, ...(text.match(/[\w./:@-]+(?<!\/)/g) ?? [])]);
}

/** An address, or a list that many depend on. */
type End = Address | Nested;

/** Dependencies in both directions. A shared list stands between its users and its members, and is not a step itself. */
class Edges {
  readonly #uses = new MultiMap<End, End>();
  readonly #usedBy = new MultiMap<End, End>();

  add(user: End, used: Nested): void {
    for (const one of used) {
      if (typeof one !== 'string' && this.#usedBy.get(one).size === 0) this.add(one, one);
      this.#uses.add(user, one);
      this.#usedBy.add(one, user);
    }
  }

  nextTo(addresses: readonly Address[]): Address[] {
    return [this.#uses, this.#usedBy].flatMap((edges) => {
      const first = addresses.flatMap((address) => [...edges.get(address)]);
      const reached = reachable(first, (end) => (typeof end === 'string' ? [] : edges.get(end)));
      return [...reached].filter((end) => typeof end === 'string');
    });
  }
}

/**
 * The addresses that a plan's calls may affect: those that it changes, those of the same type as what it deletes, and
 * those near them, by a dependency or because one names the other.
 */
export function neighboursOf({ resources, deletions, atRisk, graph }: Plan, state: State): Set<Address> {
  const { objects } = state;
  const edges = new Edges();
  const links = new MultiMap<string, string>();
  const link = (a: string, b: string): void => {
    links.add(a, b);
    links.add(b, a);
  };
  const moved = new Map([...resources.values()].map(({ prior, node }) => [prior?.key, node.id]));
  const addresses = new Map(objects.map(({ key, address }) => [key, moved.get(key) ?? address]));
  const at = (key: string): Address => addresses.get(key) ?? '';
  const membersOf = membersIn(state);
  const endOf: (key: string) => End = memoize((key) => membersOf(key)?.map(endOf) ?? at(key));
  const changing = [...resources.values()].filter(({ action }) => action !== 'none');

  // Each name is a node of its own, so a name that many objects share adds one edge for each and not for each pair.
  const names = new Set<string>();
  for (const object of objects) {
    edges.add(at(object.key), object.dependencies.map(endOf));
    for (const name of namesOf(object)) {
      link(at(object.key), `#${name}`);
      names.add(name);
    }
  }
  const mention = (address: Address, inputs: Mapping): void => {
    for (const text of mentionsIn(inputs)) if (names.has(text)) link(address, `#${text}`);
  };
  for (const { key, inputs } of objects) mention(at(key), inputs);
  for (const { node, planned } of changing) {
    edges.add(node.id, graph.upstream.get(node.id) ?? []);
    mention(node.id, planned.inputs);
  }

  const types = new Set([...deletions.values()].map(({ object }) => object.providerType));
  const near = new Set([...changing.map(({ node }) => node.id), ...[...deletions.keys()].map(at)]);
  for (let step = 0; step < STEPS; step++) {
    const linked = new Set([...near].flatMap((address) => [...links.get(address)]));
    for (const address of edges.nextTo([...near])) near.add(address);
    for (const name of linked) for (const address of links.get(name)) near.add(address);
  }
  for (const { object } of atRisk) near.add(at(object.key));
  for (const { key, providerType } of objects) if (types.has(providerType)) near.add(at(key));
  return near;
}
