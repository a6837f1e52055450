/** Checks that a node has the form its place calls for. Each function reports into `found` and carries on. */
import { conform } from '../core/conform.js';
import type { TypeName } from '../core/declaration.js';
import { error, type Diagnostic } from '../core/diagnostic.js';
import { lineText, positionOf, type SourceSpan } from '../core/source.js';
import { askAbout, didYouMean, listWords, nearest } from '../core/spelling.js';
import { SECRET_SOUNDING, synonymOf } from '../core/synonyms.js';
import { isEmpty, type MappingEntry, type MappingNode, type Node, type ScalarNode, type Text } from './node.js';
import { equalsSign, missingSpace } from './yaml/explain-syntax.js';
import { keyOutsideText } from './yaml/lost-lines.js';

const GLUED = /^(?!std:)[A-Za-z_][\w-]*:(?!\/\/)\S/;
const MAPPING_HINT = 'Put each entry on its own line below it, indented, as "key: value".';

export function hasExpression(text: string): boolean {
  return /(?<!\$)\$\{/.test(text);
}

/** Where no expression can be, `$${` still stands for `${`, so that text is written the same way everywhere. */
export function unescapeText(text: string): string {
  return text.replaceAll('$${', () => '${');
}

export function escapeText(text: string): string {
  return text.replaceAll('${', () => '$${');
}

function isGlued(node: Node): node is ScalarNode {
  return node.kind === 'scalar' && node.style === 'plain' && GLUED.test(node.text);
}

/** For text where a mapping is wanted: the remedy, if the cause is `key:value` without the space. */
export function shapeHint(node: Node): string | undefined {
  return isGlued(node) ? 'A space is missing after the colon: write "key: value".' : undefined;
}

function kindOf(node: Node): string {
  if (node.kind !== 'scalar') return `a ${node.kind}`;
  if (node.value === null) return 'empty';
  return hasExpression(node.text) ? 'an expression' : 'a single value';
}

export function wrongShape(node: Node, subject: string, wanted: string, hint?: string): Diagnostic {
  return error('wrong-type', `${subject} must be ${wanted}, but it is ${kindOf(node)}`, { span: node.span, hint });
}

export function notComputable(span: SourceSpan, subject: string, remedy = 'Write the value out.'): Diagnostic {
  return error('expression-not-allowed', `${subject} cannot hold an expression`, {
    span,
    hint: `${remedy} For the characters \${ themselves, write $\${.`,
  });
}

function notMapping(node: Node, subject: string, hint: string = MAPPING_HINT): Diagnostic {
  if (node.kind === 'scalar' && node.style === 'plain' && /^[\w.-]+ *=/.test(node.text)) return equalsSign(node.span);
  if (
    node.kind === 'scalar' &&
    node.style === 'plain' &&
    /^\w+;? \S+$/.test(node.text) &&
    lineAround(node.span).trim() === node.text
  )
    return wrongShape(node, subject, 'a mapping', 'A colon is missing after the key: write "key: value".');
  if (isGlued(node)) {
    const start = node.span.start + node.text.indexOf(':');
    return missingSpace({ file: node.span.file, start, end: start + 1 });
  }
  const isDashed = node.kind === 'list' && node.span.file.text[node.span.start] === '-';
  return wrongShape(node, subject, 'a mapping', isDashed ? `Leave out the dashes. ${hint}` : hint);
}

/** The entries of a mapping whose keys are all written out. None for an empty node, and undefined for a mistake. */
export function readEntries(
  node: Node | undefined,
  subject: string,
  found: Diagnostic[],
  hint?: string,
): readonly MappingEntry[] | undefined {
  if (!node || isEmpty(node)) return [];
  if (node.kind !== 'mapping') {
    found.push(notMapping(node, subject, hint));
    return undefined;
  }
  const [merge] = node.merges;
  if (!merge) return node.entries;
  found.push(notComputable(merge.span, `<< in ${subject}`, 'Merge an anchor instead: <<: *name.'));
  return undefined;
}

export interface Form<Key extends string> {
  readonly subject: string;
  readonly keys: readonly Key[];
  /** The remedy if the node is no mapping. */
  readonly hint?: string;
  /** The remedy for a key that belongs somewhere else. It comes before a guess at the spelling. */
  readonly misplaced?: (key: string, value: Node) => string | undefined;
  /** The remedy for a key that is like none of `keys`. */
  readonly otherwise?: (key: string) => string;
}

export type Fields<Key extends string> = Partial<Record<Key, MappingEntry>>;

/** For a key that is really the rest of a text, as `b` is in `{ description: a, b }`. */
export function cutAtComma(keySpan: SourceSpan): Diagnostic | undefined {
  const { file, start, end } = keySpan;
  const follows = /,\s*$/.test(file.text.slice(Math.max(0, start - 80), start));
  if (!follows || !/^\s*[,}]/.test(file.text.slice(end, end + 80))) return undefined;
  return error('needs-quotes', 'inside { }, a comma ends the value, so YAML takes what follows for another key', {
    span: keySpan,
    hint: 'Put quotes around the text that holds the comma. For a list, write [a, b]. A key needs a colon and a value.',
  });
}

/**
 * Reads a mapping with fixed keys. A misspelt key is reported and then read as meant, so that it is not missed too.
 * Keys that all belong somewhere else are one mistake.
 */
export function readFields<Key extends string>(
  node: Node | undefined,
  { subject, keys, hint, misplaced, otherwise }: Form<Key>,
  found: Diagnostic[],
): Fields<Key> | undefined {
  const entries = readEntries(node, subject, found, hint);
  if (!entries) return undefined;
  const fields: Fields<Key> = {};
  const strays: MappingEntry[] = [];
  const unknownKey = ({ key, keySpan: span }: MappingEntry, remedy: string, isKnown = false): Diagnostic =>
    error('unknown-key', `${subject} has no key ${JSON.stringify(key)}`, {
      span,
      hint: remedy,
      ...(!isKnown && SECRET_SOUNDING.test(key) && { concealed: true }),
    });
  let wasCut = false;
  for (const entry of entries) {
    const { key, keySpan, value } = entry;
    if (keys.includes(key as Key)) fields[key as Key] = entry;
    else if (!key.startsWith('x-')) {
      const cut = cutAtComma(keySpan);
      if (cut && !wasCut) found.push({ ...cut, concealed: SECRET_SOUNDING.test(lineAround(keySpan)) });
      wasCut ||= cut !== undefined;
      if (cut) continue;
      const outside = nearest(key, keys) === undefined && keyOutsideText(keySpan);
      if (outside) {
        found.push({ ...outside, concealed: keySpan.file.sensitive || SECRET_SOUNDING.test(lineAround(keySpan)) });
        continue;
      }
      const elsewhere = misplaced?.(key, value);
      const unused = keys.filter((each) => !entries.some((other) => other.key === each));
      const meant = elsewhere ? undefined : ((synonymOf(key, unused) ?? nearest(key, keys)) as Key | undefined);
      if (meant) fields[meant] ??= entry;
      const remedy = elsewhere ?? (meant ? askAbout(key, meant) : didYouMean(key, keys));
      if (remedy) found.push(unknownKey(entry, remedy, meant !== undefined && nearest(key, keys) === meant));
      else if (otherwise) strays.push(entry);
      else found.push(unknownKey(entry, `It takes ${listWords(keys, 'and', Infinity)}.`));
    }
  }
  const [first, ...more] = strays;
  if (first && otherwise) {
    const names = listWords(more.map(({ key }) => JSON.stringify(key)));
    found.push(unknownKey(first, otherwise(first.key) + (names && ` The same goes for ${names}.`)));
  }
  return fields;
}

function lineAround({ file, start }: SourceSpan): string {
  return lineText(file, positionOf(file, start).line);
}

/** The value of an entry, unless it is left out or empty. */
export function given(entry: MappingEntry | undefined): Node | undefined {
  return isEmpty(entry?.value) ? undefined : entry?.value;
}

export function readScalar(node: Node | undefined, subject: string, found: Diagnostic[]): ScalarNode | undefined {
  if (!node || isEmpty(node)) return undefined;
  if (node.kind === 'scalar') return node;
  found.push(wrongShape(node, subject, 'text', 'Put quotes around text that holds ": " or starts with "[" or "{".'));
  return undefined;
}

/** Text that is needed before any expression can be worked out. */
export function readText(node: Node | undefined, subject: string, found: Diagnostic[]): Text | undefined {
  const scalar = readScalar(node, subject, found);
  if (!scalar) return undefined;
  const { span } = scalar;
  const text = unescapeText(scalar.text).trim();
  if (hasExpression(scalar.text)) found.push(notComputable(span, subject));
  else if (text !== '') return { text, span };
  else found.push(error('invalid-value', `${subject} is empty`, { span, hint: 'Give it a value, or remove it.' }));
  return undefined;
}

/** Words for people, which are never evaluated. */
export function readProse(node: Node | undefined, subject: string, found: Diagnostic[]): string | undefined {
  return readScalar(node, subject, found)?.text.trim();
}

/** The items of a list, where one item may also stand alone. */
export function itemsOf(node: Node | undefined): readonly Node[] {
  return node?.kind === 'list' ? node.items.filter((item) => !isEmpty(item)) : !node || isEmpty(node) ? [] : [node];
}

export function readTexts(node: Node | undefined, subject: string, found: Diagnostic[]): Text[] {
  return itemsOf(node).flatMap((item) => readText(item, subject, found) ?? []);
}

function readAs(
  type: TypeName,
  node: Node | undefined,
  subject: string,
  found: Diagnostic[],
  allowed?: readonly string[],
): unknown {
  if (!node || isEmpty(node)) return undefined;
  if (node.kind === 'scalar' && hasExpression(node.text)) {
    found.push(notComputable(node.span, subject));
    return undefined;
  }
  const written = node.kind === 'scalar' ? node.value : node.kind === 'list' ? [] : {};
  const { value, problems } = conform(written, { type, allowed }, subject);
  for (const { code, message, hint } of problems) found.push(error(code, message, { span: node.span, hint }));
  return problems.length === 0 ? value : undefined;
}

export function readBoolean(node: Node | undefined, subject: string, found: Diagnostic[]): boolean | undefined {
  return readAs('boolean', node, subject, found) as boolean | undefined;
}

export function readNumber(node: Node | undefined, subject: string, found: Diagnostic[]): number | undefined {
  return readAs('number', node, subject, found) as number | undefined;
}

export function readChoice<Choice extends string>(
  node: Node | undefined,
  choices: readonly Choice[],
  subject: string,
  found: Diagnostic[],
): Choice | undefined {
  return readAs('string', node, subject, found, choices) as Choice | undefined;
}

/** A mapping, or an expression that gives one. */
export function readComputable(
  node: Node | undefined,
  subject: string,
  found: Diagnostic[],
): MappingNode | ScalarNode | undefined {
  if (!node || isEmpty(node)) return undefined;
  if (node.kind === 'mapping' || (node.kind === 'scalar' && hasExpression(node.text) && !isGlued(node))) return node;
  found.push(notMapping(node, subject));
  return undefined;
}

/** In the order of files and lines, and each once: a mistake in an anchor is met at every alias of it. */
export function inOrder(found: readonly Diagnostic[]): Diagnostic[] {
  const byFile = new Map<string | undefined, Map<string, Diagnostic>>();
  for (const diagnostic of found) {
    const { span, code, message, hint } = diagnostic;
    const ofFile = byFile.get(span?.file.path) ?? new Map<string, Diagnostic>();
    const identity = span && code !== 'missing-key' ? `${span.start} ${code} ${hint}` : `${span?.start} ${message}`;
    byFile.set(span?.file.path, ofFile.has(identity) ? ofFile : ofFile.set(identity, diagnostic));
  }
  const start = ({ span }: Diagnostic): number => span?.start ?? 0;
  return [...byFile.values()].flatMap((ofFile) => [...ofFile.values()].sort((a, b) => start(a) - start(b)));
}
