import type { Address } from '../../core/address.js';
import type { Evaluated, LookupNode, ProviderNode, ResourceNode } from '../../core/graph.js';
import { UNKNOWN, type Value } from '../../core/value.js';
import type { GraphVisitor, Visit } from '../../core/walk-graph.js';
import type { Reducer } from '../../state/reducer.js';
import { valueOf } from '../promises.js';
import type { Instances } from './instances.js';

/**
 * The walk for runs that act on state alone, such as destroy. All that they want from the program is its providers'
 * present settings, since the stored ones may hold an expired token, and what it protects.
 */
export class StateReader implements GraphVisitor {
  readonly protectedAddresses = new Set<Address>();
  readonly #instances: Instances;
  readonly #state: Reducer;

  constructor(instances: Instances, state: Reducer) {
    this.#instances = instances;
    this.#state = state;
  }

  provider(node: ProviderNode, { values }: Visit): Promise<Evaluated<Value>> {
    return this.#instances.visit(node, values);
  }

  resource(node: ResourceNode): Promise<Evaluated<Value>> {
    if (node.options.protect) this.protectedAddresses.add(node.id);
    const object = this.#state.current(node.id);
    return Promise.resolve({ value: object ? valueOf(object) : UNKNOWN, diagnostics: [] });
  }

  lookup(_node: LookupNode): Promise<Evaluated<Value>> {
    return Promise.resolve({ value: UNKNOWN, diagnostics: [] });
  }
}
