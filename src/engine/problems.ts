import type { Address } from '../core/address.js';
import type { Diagnostic, Problem } from '../core/diagnostic.js';
import { locateProblem, type GraphNode } from '../core/graph.js';

/** Puts problems on the lines of a node, or just names the address when the program no longer has one for it. */
export function diagnose(problems: readonly Problem[], node: GraphNode | undefined, address?: Address): Diagnostic[] {
  return problems.map((problem) => {
    if (node && 'locate' in node) return locateProblem(node, problem);
    const { severity = 'error', code, message, hint, secretHint, stack, span } = problem;
    return { severity, code, message, hint, secretHint, stack, span, address };
  });
}
