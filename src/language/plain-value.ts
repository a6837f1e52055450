import type { Declaration } from '../core/declaration.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { UNKNOWN, type Value } from '../core/value.js';
import { locate, type Node, type ScalarNode } from './node.js';
import { hasExpression, unescapeText } from './shape.js';
import { toValue, type Override } from './to-value.js';

/** Every scalar at or inside the node that holds an expression. */
export function expressionsIn(node: Node): ScalarNode[] {
  if (node.kind === 'scalar') return hasExpression(node.text) ? [node] : [];
  return (node.kind === 'list' ? node.items : [...node.merges, ...node.entries.map(({ value }) => value)]).flatMap(
    expressionsIn,
  );
}

/**
 * The value of a node where expressions are not allowed. An expression there has already been reported, and becomes
 * unknown.
 */
export function plainValue(node: Node, declaration: Declaration, override?: Override): Value {
  return toValue(node, declaration, (inner, declared) => {
    if (inner.kind === 'mapping' && inner.merges.length > 0) return UNKNOWN;
    if (inner.kind !== 'scalar' || !inner.text.includes('${')) return override?.(inner, declared);
    return hasExpression(inner.text) ? UNKNOWN : unescapeText(inner.text);
  });
}

/** Puts a problem that `conform` found in a node's value on its line. Without a node it has no place. */
export function placeProblem({ severity = 'error', path = [], atKey, ...rest }: Diagnostic, node?: Node): Diagnostic {
  return { ...rest, severity, span: node && locate(node, path, atKey) };
}
