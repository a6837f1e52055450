import type { Path } from '../core/path.js';
import type { SourceSpan } from '../core/source.js';
import { entryOf, type Node, type ScalarNode } from '../language/index.js';

/** A key or a text in a file, with the path that leads to it. */
export interface Leaf {
  readonly path: Path;
  readonly text: string;
  readonly span: SourceSpan;
  /** Undefined for a key. */
  readonly scalar?: ScalarNode;
}

/** Every key and every text, in the order written. A value that is left out is not among them. */
export function* leavesOf(node: Node | undefined, path: Path = []): Generator<Leaf> {
  if (!node) return;
  if (node.kind === 'scalar') {
    if (node.text !== '' || node.style !== 'plain') yield { path, text: node.text, span: node.span, scalar: node };
  } else if (node.kind === 'list') {
    for (const [index, item] of node.items.entries()) yield* leavesOf(item, [...path, index]);
  } else {
    for (const { key, keySpan, value } of node.entries) {
      yield { path: [...path, key], text: key, span: keySpan };
      yield* leavesOf(value, [...path, key]);
    }
    for (const merged of node.merges) yield* leavesOf(merged, path);
  }
}

export function nodeAt(root: Node | undefined, path: Path): Node | undefined {
  let node = root;
  for (const step of path) node = node?.kind === 'list' ? node.items[Number(step)] : entryOf(node, String(step))?.value;
  return node;
}

export function textAt(root: Node | undefined, path: Path): string | undefined {
  const node = nodeAt(root, path);
  return node?.kind === 'scalar' && node.text !== '' ? node.text.trim() : undefined;
}
