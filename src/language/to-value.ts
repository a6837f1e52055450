import { childDeclaration, typeOf, type Declaration } from '../core/declaration.js';
import { mappingOf, type Value } from '../core/value.js';
import type { Node } from './node.js';

/** Gives the value of a node in its own way, or undefined to leave it to `toValue`. */
export type Override = (node: Node, declaration: Declaration | undefined) => Value | undefined;

/**
 * The data in a node. Where `declaration` wants text, a scalar is the text as typed; converting and checking anything
 * else is left to `conform`. Expressions stay text, and a computed merge stays under the key `<<`.
 */
export function toValue(node: Node, declaration?: Declaration, override?: Override): Value {
  const own = override?.(node, declaration);
  if (own !== undefined) return own;
  if (node.kind === 'scalar') {
    return node.value !== null && declaration && typeOf(declaration) === 'string' ? node.text : node.value;
  }
  const child = (inner: Node, step: string | number): Value =>
    toValue(inner, declaration && childDeclaration(declaration, step), override);
  if (node.kind === 'list') return node.items.map(child);
  const entries = node.entries.map(({ key, value }) => [key, child(value, key)] as const);
  const merges = node.merges.map((merge) => toValue(merge, undefined, override));
  const [only] = merges;
  return mappingOf(only === undefined ? entries : [['<<', merges.length > 1 ? merges : only], ...entries]);
}
