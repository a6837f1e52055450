import { Document, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { error, Failure } from '../../core/diagnostic.js';
import { formatPath, type Path } from '../../core/path.js';
import { entriesOf, type Json, type JsonObject } from '../../core/value.js';
import { MAX_DEPTH, tooDeep } from './limits.js';

// Other programs read these files too, many by YAML 1.1, where `NO`, `1_000` and `12:30` are not text.
const BARE = /^(?:[\p{L}_/$]|\.+\/)[\p{L}\p{N}_ ./:@+=${}()'-]*$/u;
const SPECIAL_WORD = /^(?:y|n|yes|no|on|off|true|false|null|e\d+)$/i;
const TIDY_LINE = /^(?:[^\p{C}\p{Z}]|[^\p{C}\p{Zl}\p{Zp}]+[^\p{C}\p{Z}])?$/u;

function textNode(text: string, mayBeBlock: boolean): Scalar {
  const node = new Scalar(text);
  const isTidy = (): boolean =>
    /^\S/.test(text) && !text.endsWith('\n\n') && text.split('\n').every((line) => TIDY_LINE.test(line));
  if (mayBeBlock && text.includes('\n') && isTidy()) node.type = 'BLOCK_LITERAL';
  else if (!BARE.test(text) || SPECIAL_WORD.test(text)) node.type = 'QUOTE_DOUBLE';
  return node;
}

export function nodeOf(value: Json | undefined, path: Path, inline: boolean): Scalar | YAMLMap | YAMLSeq {
  if (typeof value === 'string') return textNode(value, !inline && path.length > 0);
  if (value === null || value === undefined || typeof value === 'boolean') return new Scalar(value ?? null);
  // Adding zero turns -0, which would read back as text, into 0.
  if (typeof value === 'number' && Number.isFinite(value)) return new Scalar(value + 0);
  if (path.length >= MAX_DEPTH) throw new Failure(tooDeep());
  if (Array.isArray(value)) {
    const items = Array.from(value as readonly Json[], (item, index) => nodeOf(item, [...path, index], inline));
    return Object.assign(new YAMLSeq(), { items, flow: inline || items.length === 0 });
  }
  if (Object.prototype.toString.call(value) !== '[object Object]') {
    const hint = 'Use only text, numbers, true, false, null, lists and mappings.';
    throw new Failure(error('wrong-type', `${formatPath(path) || 'this value'} is not plain data`, { hint }));
  }
  const items = entriesOf<Json | undefined>(value as JsonObject)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => new Pair(textNode(key, false), nodeOf(item, [...path, key], inline)));
  return Object.assign(new YAMLMap(), { items, flow: inline || items.length === 0 });
}

export function write(node: Scalar | YAMLMap | YAMLSeq): string {
  return new Document(node).toString({ lineWidth: 0, doubleQuotedAsJSON: true, singleQuote: false });
}

/** YAML that reads back as the same data, with a final line break. Throws a `Failure` for what is not plain data. */
export function toYaml(value: Json): string {
  return write(nodeOf(value, [], false));
}

/** The value on one line, fit to stand anywhere, also inside `[ ]` or `{ }`. */
export function toInlineYaml(value: Json): string {
  return write(nodeOf([value], [], true)).slice('[ '.length, -' ]\n'.length);
}
