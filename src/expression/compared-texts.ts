import { descendantsOf, type Node, type ParsedTemplate } from './tree.js';
import type { Range, Template } from './types.js';

export interface ComparedText extends Range {
  readonly text: string;
}

function textsIn(node: Node): readonly ComparedText[] {
  if (node.kind === 'list') return node.parts.flatMap(textsIn);
  if (node.kind !== 'literal' || typeof node.value !== 'string') return [];
  return [{ text: node.value, start: node.start, end: node.end }];
}

/** The quoted texts that one of the program's names is compared with, by `=`, `!=` or `in`. */
export function textsComparedWith(name: string, template: Template): readonly ComparedText[] {
  const { dotted, parts } = template as ParsedTemplate;
  if (dotted) return [];
  const isName = (node: Node): boolean => node.kind === 'name' && node.name === name && node.scope === 'program';
  const nodes = parts.flatMap((part) => (typeof part === 'string' ? [] : descendantsOf(part)));
  return nodes.flatMap((node) => {
    if (node.kind !== 'binary' || !['=', '!=', 'in'].includes(node.operator)) return [];
    if (isName(node.left)) return textsIn(node.right);
    return isName(node.right) ? textsIn(node.left) : [];
  });
}
