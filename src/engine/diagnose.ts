import type { Address } from '../core/address.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { locateProblem, type GraphNode } from '../core/graph.js';

/** Puts problems on the lines of a node, or just names the address when the program no longer has one for it. */
export function diagnose(
  problems: readonly Diagnostic[],
  node: GraphNode | undefined,
  address?: Address,
): Diagnostic[] {
  return problems.map((problem) => (node && 'locate' in node ? locateProblem(node, problem) : { ...problem, address }));
}
