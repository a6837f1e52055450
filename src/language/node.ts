import type { Path } from '../core/path.js';
import type { SourceSpan } from '../core/source.js';

/**
 * YAML as the rest of Drystone sees it. Aliases are resolved by sharing the anchored node, so one node may stand in
 * several places. A tree has no cycles and is at most 200 levels deep, so it is safe to recurse over.
 */
export type Node = ScalarNode | ListNode | MappingNode;

export type ScalarStyle = 'plain' | 'single-quoted' | 'double-quoted' | 'literal' | 'folded';

export interface ScalarNode {
  readonly kind: 'scalar';
  /** With its quotes, or from the `|` or `>` of a block. A value that is left out has the span of its key. */
  readonly span: SourceSpan;
  readonly style: ScalarStyle;
  /** The text as typed, after YAML has dealt with quotes, escapes and line breaks: `1.10`, `True`, `${a}`. */
  readonly text: string;
  /** What it is where no type is declared. A bare number that would not print back as typed is text. */
  readonly value: null | boolean | number | string;
}

export interface ListNode {
  readonly kind: 'list';
  readonly span: SourceSpan;
  readonly items: readonly Node[];
}

export interface MappingNode {
  readonly kind: 'mapping';
  readonly span: SourceSpan;
  /** In the order written, each key once. Keys merged from an anchor are among them. */
  readonly entries: readonly MappingEntry[];
  /**
   * What `<<:` merges that has to be computed first, strongest first; `entries` win over all of them. A scalar holds
   * an expression. A mapping is one that was listed after an expression. Nearly always empty.
   */
  readonly merges: readonly (ScalarNode | MappingNode)[];
}

export interface MappingEntry {
  /** Always the text as typed. */
  readonly key: string;
  readonly keySpan: SourceSpan;
  readonly value: Node;
}

/** A piece of plain text from a file, with its place. */
export interface Text {
  readonly text: string;
  readonly span: SourceSpan;
}

/** True for a value that is left out, `null` or `~`. */
export function isEmpty(node: Node | undefined): boolean {
  return node === undefined || (node.kind === 'scalar' && node.value === null);
}

export function entryOf(node: Node | undefined, key: string): MappingEntry | undefined {
  return node?.kind === 'mapping' ? node.entries.find((entry) => entry.key === key) : undefined;
}

/**
 * The place of `path` inside `node`, or of the nearest thing above it that is written out. `atKey` asks for the last
 * key instead of its value.
 */
export function locate(node: Node, path: Path, atKey = false): SourceSpan {
  let current = node;
  let keySpan: SourceSpan | undefined;
  for (const step of path) {
    const entry = entryOf(current, String(step));
    const next = current.kind === 'list' && typeof step === 'number' ? current.items[step] : entry?.value;
    if (!next) return current.kind === 'scalar' ? current.span : (keySpan ?? current.span);
    current = next;
    keySpan = entry?.keySpan;
  }
  return (atKey ? keySpan : undefined) ?? current.span;
}
