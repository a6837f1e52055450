import type { Address } from '../../core/address.js';
import type { Evaluated, LookupNode, ProviderNode, ResourceNode, ResourceOptions } from '../../core/graph.js';
import { UNKNOWN, type Value } from '../../core/value.js';
import type { GraphVisitor, Visit } from '../../core/walk-graph.js';
import type { Reducer } from '../../state/index.js';
import { valueOf } from '../promises.js';
import type { Instances } from './instances.js';

/**
 * The walk for runs that act on state alone, such as destroy. All that they want from the program is its providers'
 * present settings, since the stored ones may hold an expired token, and the guards that it asks for.
 */
export class StateReader implements GraphVisitor {
  readonly guards = new Map<Address, ResourceOptions>();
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
    for (const address of [node.id, ...(node.options.aliases ?? [])]) this.guards.set(address, node.options);
    const object = this.#state.current(node.id);
    return Promise.resolve({ value: object ? valueOf(object) : UNKNOWN, diagnostics: [] });
  }

  lookup(_node: LookupNode): Promise<Evaluated<Value>> {
    return Promise.resolve({ value: UNKNOWN, diagnostics: [] });
  }
}
