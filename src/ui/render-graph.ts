import { MultiMap } from '../core/multi-map.js';
import type { DependencyGraph, GraphGroup, GraphItem } from '../index.js';
import { escapeLine } from './escape.js';

/** The syntax of one graph format. Ids are generated, so only labels contain untrusted text. */
interface Syntax {
  readonly start: (title: string) => string[];
  readonly open: (id: string, label: readonly string[]) => string[];
  readonly close: string;
  readonly item: (id: string, label: readonly string[], kind: GraphItem['kind']) => string;
  readonly edge: (from: string, to: string) => string;
  readonly end: readonly string[];
}

/**
 * Mermaid reads HTML, Markdown, links, icons (`fa:fa-user`) and mathematics in a label. So every character is
 * written as an entity, except for plain characters and for a colon or an underscore inside a word.
 */
const MERMAID_SYNTAX = /[^\p{L}\p{N} ,./[\]:_-]|(?<![a-z\d])[:_]|[:_](?![a-z\d])|:(?=fa-)/giu;

function mermaidLabel(lines: readonly string[]): string {
  const entity = (found: string): string => `#${found.codePointAt(0)};`;
  return `"${lines.map((line) => escapeLine(line).replace(MERMAID_SYNTAX, entity)).join('<br>')}"`;
}

const MERMAID: Syntax = {
  start: () => ['flowchart LR'],
  open: (id, label) => [`subgraph ${id} [${mermaidLabel(label)}]`],
  close: 'end',
  item: (id, label, kind) =>
    kind === 'resource' ? `${id}[${mermaidLabel(label)}]` : `${id}([${mermaidLabel(label)}])`,
  edge: (from, to) => `${from} --> ${to}`,
  end: [],
};

const dotLabel = (lines: readonly string[]): string =>
  `"${lines.map((line) => escapeLine(line).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`;

const DOT: Syntax = {
  start: (title) => [`digraph ${dotLabel([title])} {`, '  rankdir=LR;', '  node [shape=box];'],
  open: (id, label) => [`subgraph cluster_${id} {`, `  label=${dotLabel(label)};`],
  close: '}',
  item: (id, label, kind) => `${id} [label=${dotLabel(label)}${kind === 'resource' ? '' : ', style=rounded'}];`,
  edge: (from, to) => `${from} -> ${to};`,
  end: ['}'],
};

function byGroup<T extends { readonly group?: string }>(members: readonly T[]): MultiMap<string | undefined, T> {
  const found = new MultiMap<string | undefined, T>();
  for (const member of members) found.add(member.group, member);
  return found;
}

function draw(graph: DependencyGraph, syntax: Syntax): string {
  const ids = new Map(graph.nodes.map(({ address }, index) => [address, `n${index + 1}`]));
  const [items, groups] = [byGroup(graph.nodes), byGroup(graph.groups)];
  const lines = syntax.start(`${graph.project} / ${graph.stack}`);
  let opened = 0;

  // The recursion is safe, because components can only be nested to a limited depth.
  const fill = (group: GraphGroup | undefined, indent: string): void => {
    for (const { address, type, kind } of items.get(group?.address)) {
      const label = [address, kind === 'lookup' ? `${type}, looked up` : type];
      lines.push(indent + syntax.item(ids.get(address) ?? '', label, kind));
    }
    for (const inner of groups.get(group?.address)) {
      lines.push(...syntax.open(`g${++opened}`, [`${inner.kind} ${inner.address}`]).map((line) => indent + line));
      fill(inner, `${indent}  `);
      lines.push(indent + syntax.close);
    }
  };
  fill(undefined, '  ');
  for (const { address, dependsOn } of graph.nodes) {
    for (const needed of dependsOn) lines.push(`  ${syntax.edge(ids.get(address) ?? '', ids.get(needed) ?? '')}`);
  }
  return `${[...lines, ...syntax.end].join('\n')}\n`;
}

/** The graph formats, with the default first. Each arrow points from a resource to its dependency. */
export const GRAPH_FORMATS: ReadonlyMap<string, (graph: DependencyGraph) => string> = new Map([
  ['mermaid', (graph: DependencyGraph) => draw(graph, MERMAID)],
  ['dot', (graph: DependencyGraph) => draw(graph, DOT)],
]);
