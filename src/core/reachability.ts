export type Neighbours<T> = (node: T) => Iterable<T>;

/** The starts and everything that can be reached from them. */
export function reachable<T>(starts: Iterable<T>, neighbours: Neighbours<T>): Set<T> {
  const seen = new Set(starts);
  // A set's iterator also visits what is added while it runs.
  for (const node of seen) for (const next of neighbours(node)) seen.add(next);
  return seen;
}

/**
 * Numbers the nodes so that two get the same number exactly if each can reach the other. This is Tarjan's algorithm,
 * with a stack of its own because chains of dependencies are longer than the call stack.
 */
export function cycleGroups<T>(nodes: Iterable<T>, neighbours: Neighbours<T>): Map<T, number> {
  const groups = new Map<T, number>();
  const order = new Map<T, number>();
  const open: T[] = [];
  const path: { node: T; rest: Iterator<T>; index: number; low: number }[] = [];
  const enter = (node: T): void => {
    path.push({ node, rest: neighbours(node)[Symbol.iterator](), index: order.size, low: order.size });
    order.set(node, order.size);
    open.push(node);
  };

  for (const root of nodes) {
    if (!order.has(root)) enter(root);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.rest.next();
      if (!next.done) {
        const index = order.get(next.value);
        if (index === undefined) enter(next.value);
        else if (!groups.has(next.value)) top.low = Math.min(top.low, index);
        continue;
      }
      path.pop();
      const below = path.at(-1);
      if (below) below.low = Math.min(below.low, top.low);
      if (top.low === top.index) while (!groups.has(top.node)) groups.set(open.pop() as T, top.index);
    }
  }
  return groups;
}
