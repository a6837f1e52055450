/** Changes one entry by replacing a piece of the text, because printing a parsed file again would reformat it. */
import { isMap, isScalar, isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import { mappingOf, type Json } from '../../core/value.js';
import { lineEnd, lineStart } from './lines.js';
import { toInlineYaml, toYaml } from './to-yaml.js';

/** A top-level key, and the keys below it. */
export type KeyPath = readonly [string, ...string[]];
type Pair = YAMLMap.Parsed['items'][number];

const replace = (text: string, start: number, end: number, by: string): string =>
  text.slice(0, start) + by + text.slice(end);
const lineBreakOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? '\n';
const columnOf = (text: string, offset: number): number => offset - lineStart(text, offset);
const isBlockScalar = (node: unknown): boolean => isScalar(node) && Boolean(node.type?.startsWith('BLOCK'));

function pairOf(map: YAMLMap.Parsed, key: string): Pair | undefined {
  return map.items.find((pair) => isScalar(pair.key) && pair.key.source === key);
}

function afterColon(text: string, { key }: Pair): number {
  const [, end] = key.range;
  return end + (/^[ \t]*:/.exec(text.slice(end, lineEnd(text, end)))?.[0].length ?? 0);
}

/** Where the last character of a value stands. The library's ranges take in the comments that follow. */
function endOf(text: string, node: ParsedNode): number {
  const pair = isMap(node) && !node.flow ? node.items.at(-1) : undefined;
  if (pair) return endOfPair(text, pair);
  const item = isSeq(node) && !node.flow ? node.items.at(-1) : undefined;
  if (item) return endOf(text, item);
  const [, end] = node.range;
  return isBlockScalar(node) ? end - (/\r\n$|[\r\n]$/.exec(text.slice(end - 2, end))?.[0].length ?? 0) : end;
}

function endOfPair(text: string, pair: Pair): number {
  const { value } = pair;
  return value && value.range[0] < value.range[1] ? endOf(text, value) : afterColon(text, pair);
}

/** Puts `written` after the key's colon. A comment on the key's line stays. */
function replaceValue(text: string, pair: Pair, written: string): string {
  const colon = afterColon(text, pair);
  const end = endOfPair(text, pair);
  const keyLineEnd = lineEnd(text, colon);
  const rest = text.slice(colon, keyLineEnd);
  if (end <= keyLineEnd) {
    const gap = written && ((end > colon && /^[ \t]+/.exec(rest)?.[0]) || (text[colon - 1] === ':' ? ' ' : ': '));
    return replace(text, colon, end, gap + written);
  }
  const { value } = pair;
  const isBlock = isBlockScalar(value) || ((isMap(value) || isSeq(value)) && !value.flow);
  const comment = isBlock || /^\s*#/.test(rest) ? (/[ \t]+#.*/.exec(rest)?.[0] ?? '') : '';
  return replace(text, colon, isBlock || comment ? lineEnd(text, end) : end, `${written && ' '}${written}${comment}`);
}

function append(text: string, map: YAMLMap.Parsed, lines: readonly string[], spread: boolean): string {
  const last = map.items.at(-1);
  if (map.flow) {
    const [start, end] = map.range;
    if (last) return replace(text, endOfPair(text, last), endOfPair(text, last), `, ${lines.join('')}`);
    return replace(text, start + 1, start + 1, ` ${lines.join('')}${end - start === 2 ? ' ' : ''}`);
  }
  const column = columnOf(text, map.range[0]);
  // Comments that are indented further belong to the entry above them.
  const trailing = new RegExp(`(?:[\\r\\n]+ {${column + 1},}#.*)*`, 'y');
  trailing.lastIndex = lineEnd(text, endOf(text, map));
  const at = trailing.test(text) ? trailing.lastIndex : text.length;
  // If an empty line sets off the last entry, one sets off a new block too.
  const previous = map.items.at(-2);
  const between = spread && previous && last ? text.slice(endOfPair(text, previous), last.key.range[0]) : '';
  const gap = /\n[ \t\r]*\n/.test(between) ? lineBreakOf(text) : '';
  return replace(text, at, at, gap + lines.map((line) => lineBreakOf(text) + ' '.repeat(column) + line).join(''));
}

function nested(keys: readonly string[], value: Json): Json {
  return keys.reduceRight((inner, key) => mappingOf([[key, inner]]), value);
}

/** The entry as lines of a block. Its value stands on one line, unless it is to be `spread` over several. */
function linesOf(keys: readonly string[], value: Json, spread: boolean): string[] {
  if (spread) return toYaml(nested(keys, value)).slice(0, -1).split('\n');
  return keys.map(
    (key, depth) =>
      `${'  '.repeat(depth)}${toInlineYaml(key)}:${depth === keys.length - 1 ? ` ${toInlineYaml(value)}` : ''}`,
  );
}

function setIn(
  text: string,
  map: YAMLMap.Parsed,
  [key = '', ...rest]: readonly string[],
  value: Json,
  spread: boolean,
): string {
  const pair = pairOf(map, key);
  const whole = toInlineYaml(nested(rest, value));
  if (!pair)
    return append(
      text,
      map,
      map.flow ? [`${toInlineYaml(key)}: ${whole}`] : linesOf([key, ...rest], value, spread),
      spread,
    );

  const section = pair.value;
  if (rest.length > 0 && isMap(section) && (section.items.length > 0 || map.flow))
    return setIn(text, section, rest, value, spread);
  if (rest.length === 0 || map.flow) return replaceValue(text, pair, whole);
  const emptied = replaceValue(text, pair, '');
  const at = lineEnd(emptied, pair.key.range[1]);
  const lead = lineBreakOf(text) + ' '.repeat(columnOf(text, pair.key.range[0]) + 2);
  return replace(
    emptied,
    at,
    at,
    linesOf(rest, value, spread)
      .map((line) => lead + line)
      .join(''),
  );
}

/** `root` is the parsed `text`. The caller checks that the result means what it should. */
export function setEntry(text: string, root: ParsedNode | null, keys: KeyPath, value: Json, spread: boolean): string {
  if (isMap(root)) return setIn(text, root, keys, value, spread);
  const lineBreak = lineBreakOf(text);
  const kept = root ? replace(text, root.range[0], root.range[1], '') : text;
  return `${kept}${/(?:^|[\r\n])$/.test(kept) ? '' : lineBreak}${linesOf(keys, value, spread).join(lineBreak)}${lineBreak}`;
}

/** It removes a top-level key, or a key inside a top-level mapping. */
export function removeEntry(text: string, root: ParsedNode | null, [key, innerKey]: KeyPath): string {
  const map = innerKey === undefined || !isMap(root) ? root : pairOf(root, key)?.value;
  const pair = isMap(map) ? pairOf(map, innerKey ?? key) : undefined;
  if (!isMap(map) || !pair) return text;
  const [start] = pair.key.range;
  const end = endOfPair(text, pair);
  if (map.flow) {
    const comma = /^\s*,[ \t]*/.exec(text.slice(end))?.[0];
    if (comma) return replace(text, start, end + comma.length, '');
    const before = text.slice(0, start).trimEnd();
    const hasComma = before.endsWith(',') && !before.slice(lineStart(before, before.length)).includes(' #');
    return replace(text, hasComma ? before.length - 1 : start, end, '');
  }
  const from = lineStart(text, start);
  const to = lineEnd(text, end);
  const breakAfter = /^(?:\r\n?|\n)/.exec(text.slice(to, to + 2))?.[0].length ?? 0;
  // If the file has no final line break, removing its last line also removes the break before that line.
  const breakBefore =
    breakAfter > 0 ? 0 : (/(?:\r\n?|\n)$/.exec(text.slice(Math.max(0, from - 2), from))?.[0].length ?? 0);
  return replace(text, from - breakBefore, to + breakAfter, '');
}
