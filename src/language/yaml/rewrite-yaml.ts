/** Writes data that was made from other YAML files, with their comments, empty lines, brackets and anchors. */
import {
  Alias,
  isCollection,
  isMap,
  isPair,
  isScalar,
  isSeq,
  Parser,
  Scalar,
  type Node,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { Path } from '../../core/path.js';
import { lineText, positionOf, type SourceFile, type SourceSpan } from '../../core/source.js';
import type { JsonObject } from '../../core/value.js';
import { nodeOf, write } from './to-yaml.js';

/** Where the entry or list item at `path` was written. */
export interface Origin {
  readonly path: Path;
  readonly key?: SourceSpan | undefined;
  readonly value: SourceSpan;
}

export interface Sources {
  readonly files: readonly SourceFile[];
  readonly origins: readonly Origin[];
  /** Parts that the data lacks. Their lines are kept as comments, below `heading`. */
  readonly leftOut?: readonly { readonly span: SourceSpan; readonly heading: string }[];
}

interface Place {
  readonly origin: Origin;
  readonly span: SourceSpan;
  readonly parent: YAMLMap | YAMLSeq;
  readonly index: number;
  /** The key, or the item: a comment above goes before it. */
  readonly head: Node;
  readonly value: Node;
}

interface Comment {
  readonly start: number;
  readonly lines: readonly string[];
  readonly followsValue: boolean;
}

const LONGEST_IN_BRACKETS = 70;

const lineAt = (file: SourceFile, offset: number): number => positionOf(file, offset).line;
const joined = (before: string | null | undefined, lines: readonly string[]): string =>
  [...(before ? [before] : []), ...lines.map((line) => line || ' ')].join('\n');

function placeOf(root: Node, origin: Origin): Place[] {
  const { key, value } = origin;
  // The value of an alias stands at its anchor, above the key.
  const span = key ? { ...key, end: value.file === key.file ? Math.max(key.end, value.end) : key.end } : value;
  let found: Place | undefined;
  for (const step of origin.path) {
    const parent = found?.value ?? root;
    // A list of one block may be written as a mapping.
    if (step === 0 && isMap(parent)) continue;
    if (!isCollection(parent)) return [];
    const index = isMap(parent) ? parent.items.findIndex((pair) => (pair.key as Scalar).value === step) : Number(step);
    const item = parent.items[index];
    if (!item) return [];
    const [head, node] = (isPair(item) ? [item.key, item.value] : [item, item]) as [Node, Node];
    found = { origin, span, parent, index, head, value: node };
  }
  return found ? [found] : [];
}

function commentsIn({ text }: SourceFile): Comment[] {
  const comments: Comment[] = [];
  const visit = (token: unknown): void => {
    if (typeof token !== 'object' || token === null) return;
    const { type, offset = 0, source = '' } = token as { type?: string; offset?: number; source?: string };
    if (type !== 'comment') return Object.values(token).forEach(visit);
    // An editor would check the new file against the old one's schema.
    if (/^#\s*yaml-language-server:/.test(source)) return;
    const before = text.slice(Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1, offset);
    comments.push({ start: offset, lines: [source.slice(1).trimEnd()], followsValue: /[^\s-]/.test(before) });
  };
  visit([...new Parser().parse(text.replace(/\r(?!\n)/g, '\n'))]);
  return comments;
}

function asComment({ file, start, end }: SourceSpan, heading: string): Comment {
  const first = lineAt(file, start);
  const lines = Array.from({ length: lineAt(file, end) - first + 1 }, (_, index) => lineText(file, first + index));
  const indent = new RegExp(`^ {0,${lines[0]?.search(/\S/) ?? 0}}`);
  return {
    start,
    lines: [heading, ...lines].map((line) => ` ${line.replace(indent, '')}`.trimEnd()),
    followsValue: false,
  };
}

function followsEmptyLine(file: SourceFile, offset: number): boolean {
  const position = positionOf(file, offset);
  if (/[^\s-]/.test(lineText(file, position.line).slice(0, position.column - 1))) return false;
  let line = position.line - 1;
  while (line > 0 && /^\s*#/.test(lineText(file, line))) line--;
  return line > 0 && lineText(file, line).trim() === '';
}

/** `places` are those of the comment's file, in its order. Gives false for a comment that follows them all. */
function attach(file: SourceFile, { start, lines, followsValue }: Comment, places: readonly Place[]): boolean {
  const around = places.findLast(({ span }) => span.start < start && start < span.end);
  const next = places.find(({ span }) => span.start >= start);
  const previous = places.findLast(({ span }) => span.start < start);
  let above = next && (!around || next.span.start < around.span.end) ? next : around;
  if (followsValue && previous && lineAt(file, previous.span.start) === lineAt(file, start)) {
    const beside = places.findLast(({ span, parent }) => span.start < start && !parent.flow) ?? previous;
    const { value } = beside;
    const fitsBeside = isCollection(value) ? value.flow : !isScalar(value) || value.type !== Scalar.BLOCK_LITERAL;
    if (fitsBeside && !value.comment) return Boolean((value.comment = joined('', lines)));
    above = beside;
  } else if (around && above === around && isCollection(around.value) && !around.value.flow) {
    return Boolean((around.value.comment = joined(around.value.comment, lines)));
  }
  if (above) above.head.commentBefore = joined(above.head.commentBefore, lines);
  return above !== undefined;
}

/** Brackets stay where they were on one line, and hold nothing that needs a line of its own. */
function keepBrackets({ value, origin }: Place): void {
  const { file, start, end } = origin.value;
  const written = file.text.slice(start, end);
  const isSameKind = isSeq(value) ? written.startsWith('[') : written.startsWith('{');
  if (!isCollection(value) || !isSameKind || /[\r\n]/.test(written) || JSON.stringify(value).includes('\\n')) return;
  value.flow = JSON.stringify(value).length <= LONGEST_IN_BRACKETS || value.items.length === 0;
}

/** Values that came from one anchor, and are still the same, become an anchor and its aliases again. */
function keepAnchors(root: Node, places: readonly Place[]): void {
  const byNode = new Map(places.map((place) => [place.value, place]));
  const first = new Map<string, { readonly node: Node; readonly content: string }>();
  const visit = (node: Node): Node => {
    const span = byNode.get(node)?.origin.value;
    const before = span?.file.text.slice(Math.max(0, span.start - 300), span.start) ?? '';
    const name = /[:-]\s+&([\w-]+)\s+(?:#.*\s+)*$/.exec(before)?.[1];
    if (name) {
      const content = JSON.stringify(node);
      const anchored = first.get(name);
      if (!anchored) first.set(name, { node, content });
      else if (anchored.content === content) {
        Object.assign(anchored.node, { anchor: name });
        return new Alias(name);
      }
    }
    if (isMap(node)) for (const pair of node.items) pair.value = visit(pair.value as Node);
    else if (isSeq(node)) node.items = node.items.map((item) => visit(item as Node));
    return node;
  };
  visit(root);
}

/** A comment goes with what it stood above or beside, or else with the nearest thing that is still there. None is lost. */
export function rewriteYaml(data: JsonObject, { files, origins, leftOut = [] }: Sources): string {
  const root = nodeOf(data, [], false) as YAMLMap;
  const written = origins.flatMap((origin) => placeOf(root, origin));
  written.forEach(keepBrackets);
  keepAnchors(root, written);
  // What is inside an alias is no longer there to take a comment.
  const all = origins.flatMap((origin) => placeOf(root, origin));
  all.sort((a, b) => a.span.start - b.span.start || a.origin.path.length - b.origin.path.length);

  const last: string[] = [];
  for (const file of files) {
    const places = all.filter(({ span }) => span.file === file);
    const omitted = leftOut.filter(({ span }) => span.file === file);
    const isOmitted = ({ start }: Comment): boolean =>
      omitted.some(({ span }) => span.start <= start && lineAt(file, start) <= lineAt(file, span.end));
    const comments = [
      ...commentsIn(file).filter((comment) => !isOmitted(comment)),
      ...omitted.map(({ span, heading }) => asComment(span, heading)),
    ].sort((a, b) => a.start - b.start);
    for (const comment of comments) if (!attach(file, comment, places)) last.push(...comment.lines);
    for (const { head, span, index, parent } of places)
      if (index > 0 && !parent.flow && followsEmptyLine(file, span.start)) head.spaceBefore = true;
  }
  for (const { key, value } of root.items.slice(1)) if (isCollection(value)) (key as Node).spaceBefore = true;

  const end = last.map((line) => `#${line}\n`).join('');
  return (root.items.length > 0 ? write(root) : '') + (end && `\n${end}`);
}
