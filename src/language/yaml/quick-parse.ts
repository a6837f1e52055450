/**
 * Reads the everyday part of YAML ten times as fast as the library does: blocks, comments, literal text, and values and
 * brackets that fit on one line. At anything else, and at every mistake, it gives up and the library reads the file,
 * so it has no messages of its own. A test holds its trees equal to the library's.
 */
import type { SourceFile, SourceSpan } from '../../core/source.js';
import type { MappingEntry, MappingNode, Node, ScalarNode, ScalarStyle } from '../node.js';
import { findSlips } from './slips.js';
import { untypedValue } from './untyped-value.js';

const UNUSUAL =
  // oxlint-disable-next-line no-control-regex
  /[\0-\t\v\f\x0e-\x1f\x7f-\xa0\u2000-\u200f\u2018-\u201f\u2028-\u202f\u2060\u3000\ud800-\uf8ff\ufeff-\uffff]|\r(?!\n)/;
const BLANK_LINES = /(?: *(?:#.*)?\r?\n)*(?: *(?:#.*)?$)?/y;
const REST_OF_LINE = /(?: +#.*| *)(?:\r?\n|$)/y;
const KEY = /(?:\w[\w./-]{0,500}|"[^"\\\n]{0,500}"|'[^'\n]{0,500}')(?=:[ \r\n]|:$)/y;
const QUOTED = /"[^"\\\n]*"|'[^'\n]*'/y;
const PLAIN = /(?:[^\s\-?:,[\]{}#&*!|>'"%@`]|-(?=\w))(?:[^\s:]|:(?=\S)| +(?=[^\s#:]))*/y;
const PLAIN_IN_BRACKETS = /(?:[\w./]|-(?=\w))(?:[\w./-]| +(?=[\w./]))*/y;
const LITERAL = /\|(-?) *\r?\n( +)(?=\S)/y;
const DEEPEST = 50;
const LONGEST_LINE = 10_000;
const NO_MERGES: MappingNode['merges'] = [];
const GIVE_UP = new Error('This is left to the library');

class QuickParser {
  readonly #file: SourceFile;
  readonly #text: string;
  #at = 0;
  /** Of the line that `#at` stands at the start of the content of. -1 at the end of the file. */
  #indent = 0;

  constructor(file: SourceFile) {
    this.#file = file;
    this.#text = file.text;
  }

  document(): Node {
    this.#nextLine();
    const root = this.#mapping(this.#indent, 1);
    if (this.#indent >= 0) throw GIVE_UP;
    return root;
  }

  /** Moves past a match at the present place, and says whether there was one. */
  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    if (!pattern.test(this.#text)) return false;
    this.#at = pattern.lastIndex;
    return true;
  }

  #spaces(): void {
    while (this.#text.charCodeAt(this.#at) === 32) this.#at++;
  }

  #nextLine(): void {
    this.#skip(BLANK_LINES);
    const start = this.#at;
    this.#spaces();
    this.#indent = this.#at < this.#text.length ? this.#at - start : -1;
  }

  #span(start: number, end = this.#at): SourceSpan {
    return { file: this.#file, start, end };
  }

  #atItem(): boolean {
    return this.#text[this.#at] === '-' && this.#text[this.#at + 1] === ' ';
  }

  #scalar(start: number): ScalarNode {
    const first = this.#text[start];
    const style: ScalarStyle = first === '"' ? 'double-quoted' : first === "'" ? 'single-quoted' : 'plain';
    const text = style === 'plain' ? this.#text.slice(start, this.#at) : this.#text.slice(start + 1, this.#at - 1);
    return {
      kind: 'scalar',
      span: this.#span(start),
      style,
      text,
      value: style === 'plain' ? untypedValue(text) : text,
    };
  }

  /** Reads a key with its colon, and refuses one that is among `seen`. */
  #key(seen: Set<string>): Omit<MappingEntry, 'value'> {
    const start = this.#at;
    if (!this.#skip(KEY)) throw GIVE_UP;
    const quoted = this.#text[start] === '"' || this.#text[start] === "'" ? 1 : 0;
    const key = this.#text.slice(start + quoted, this.#at - quoted);
    if (seen.size === seen.add(key).size) throw GIVE_UP;
    return { key, keySpan: this.#span(start, this.#at++) };
  }

  #mapping(indent: number, depth: number): Node {
    if (depth > DEEPEST) throw GIVE_UP;
    const start = this.#at;
    const entries: MappingEntry[] = [];
    const seen = new Set<string>();
    let end: number;
    do {
      const { key, keySpan } = this.#key(seen);
      let value: Node;
      if (!this.#skip(REST_OF_LINE)) value = this.#valueOnLine(indent, depth);
      else {
        this.#nextLine();
        if (this.#indent >= indent && this.#atItem()) value = this.#list(this.#indent, depth + 1);
        else if (this.#indent > indent) value = this.#mapping(this.#indent, depth + 1);
        else value = { kind: 'scalar', span: keySpan, style: 'plain', text: '', value: null };
      }
      end = Math.max(value.span.end, keySpan.end + 1);
      entries.push({ key, keySpan, value });
    } while (this.#indent === indent);
    if (this.#indent > indent) throw GIVE_UP;
    return { kind: 'mapping', span: this.#span(start, end), entries, merges: NO_MERGES };
  }

  #list(indent: number, depth: number): Node {
    const start = this.#at;
    const items: Node[] = [];
    do {
      const dash = this.#at++;
      this.#spaces();
      KEY.lastIndex = this.#at;
      items.push(
        KEY.test(this.#text) ? this.#mapping(indent + this.#at - dash, depth + 1) : this.#valueOnLine(indent, depth),
      );
    } while (this.#indent === indent && this.#atItem());
    if (this.#indent > indent) throw GIVE_UP;
    return { kind: 'list', span: this.#span(start, items.at(-1)?.span.end), items };
  }

  #valueOnLine(indent: number, depth: number): Node {
    this.#spaces();
    const isLiteral = this.#text[this.#at] === '|';
    const node = isLiteral ? this.#literal(indent) : this.#inline(PLAIN, depth);
    if (!isLiteral && !this.#skip(REST_OF_LINE)) throw GIVE_UP;
    this.#nextLine();
    return node;
  }

  #inline(plain: RegExp, depth: number): Node {
    const start = this.#at;
    const first = this.#text[start];
    if (first === '{' || first === '[') return this.#brackets(first === '{' ? '}' : ']', depth + 1);
    if (!this.#skip(QUOTED) && !this.#skip(plain)) throw GIVE_UP;
    const node = this.#scalar(start);
    if (node.style !== 'plain') return node;
    if (findSlips(this.#text, { start, source: node.text, inFlow: false, startsLine: false }).length > 0) throw GIVE_UP;
    return node;
  }

  #brackets(close: string, depth: number): Node {
    if (depth > DEEPEST) throw GIVE_UP;
    const start = this.#at++;
    const items: Node[] = [];
    const entries: MappingEntry[] = [];
    const seen = new Set<string>();
    for (this.#spaces(); this.#text[this.#at] !== close; this.#spaces()) {
      if (items.length + entries.length > 0 && this.#text[this.#at++] !== ',') throw GIVE_UP;
      this.#spaces();
      const key = close === '}' ? this.#key(seen) : undefined;
      this.#spaces();
      const value = this.#inline(PLAIN_IN_BRACKETS, depth);
      if (key) entries.push({ key: key.key, keySpan: key.keySpan, value });
      else items.push(value);
    }
    const span = this.#span(start, ++this.#at);
    return close === '}' ? { kind: 'mapping', span, entries, merges: NO_MERGES } : { kind: 'list', span, items };
  }

  /** It stops at the start of the first line that is no part of the text. */
  #literal(indent: number): Node {
    const start = (LITERAL.lastIndex = this.#at);
    const [header = '', strip, lead = ''] = LITERAL.exec(this.#text) ?? [];
    if (lead.length <= indent) throw GIVE_UP;
    const lines: string[] = [];
    let end = start;
    for (this.#at = start + header.length - lead.length; this.#at < this.#text.length;) {
      const next = this.#text.indexOf('\n', this.#at) + 1;
      const line = this.#text.slice(this.#at, next || undefined).replace(/\r?\n$/, '');
      if (line !== '' && line.trim() === '') throw GIVE_UP;
      if (line !== '' && !line.startsWith(lead)) break;
      if (next === 0) throw GIVE_UP;
      if (line !== '') end = this.#at + line.trimEnd().length;
      lines.push(line.slice(lead.length));
      this.#at = next;
    }
    while (lines.at(-1) === '') lines.pop();
    const text = lines.join('\n') + (strip ? '' : '\n');
    return { kind: 'scalar', span: this.#span(start, end), style: 'literal', text, value: text };
  }
}

function hasLongLine(text: string): boolean {
  for (let start = 0, end; start < text.length; start = end + 1) {
    end = (text.indexOf('\n', start) + 1 || text.length + 1) - 1;
    if (end - start > LONGEST_LINE) return true;
  }
  return false;
}

/** Undefined if the library has to read the file. */
export function quickParse(file: SourceFile): Node | undefined {
  if (UNUSUAL.test(file.text) || hasLongLine(file.text)) return undefined;
  try {
    return new QuickParser(file).document();
  } catch (thrown) {
    // A regular expression overflows its stack on a very long run of comments.
    if (thrown === GIVE_UP || thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}
