import { addressOf, parseAddress } from '../core/address.js';
import type { Change } from '../index.js';

export interface TreeRow {
  /** The number of components that enclose this row. */
  readonly depth: number;
  readonly address: string;
  /** The heading of a component has no change. */
  readonly change?: Change;
}

interface Branch {
  readonly row: TreeRow;
  readonly children: Branch[];
}

/** Gathers the children of each component below a heading. Otherwise the order of the plan is kept. */
export function changeTree(changes: readonly Change[]): TreeRow[] {
  const roots: Branch[] = [];
  const components = new Map<string, Branch>();
  for (const change of changes) {
    const outer = parseAddress(change.address)?.slice(0, -1) ?? [];
    let siblings = roots;
    let address: string | undefined;
    for (const [depth, { name, key }] of outer.entries()) {
      address = addressOf(address, name, key);
      let component = components.get(address);
      if (!component) {
        component = { row: { depth, address }, children: [] };
        components.set(address, component);
        siblings.push(component);
      }
      siblings = component.children;
    }
    siblings.push({ row: { depth: outer.length, address: change.address, change }, children: [] });
  }
  const flatten = ({ row, children }: Branch): TreeRow[] => [row, ...children.flatMap(flatten)];
  return roots.flatMap(flatten);
}
