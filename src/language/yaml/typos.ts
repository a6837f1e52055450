/**
 * Typos that YAML reads as something else, often without an error. Each is repaired in a copy of the text that has the
 * same length, so offsets stay valid and the rest of the file can still be checked.
 */
import { lineEnd } from './lines.js';

export interface Typo {
  readonly kind: 'expression' | 'invisible' | 'curly';
  readonly start: number;
  /** The replacement, which has the same length as the text that it replaces. */
  readonly repaired: string;
}

/** Unquoted text, as YAML's lexer cut it out. */
export interface PlainToken {
  readonly start: number;
  readonly source: string;
  /** Inside `[ ]` or `{ }`. */
  readonly inFlow: boolean;
  /** Nothing but indentation and `- ` stands before it on its line. */
  readonly startsLine: boolean;
}

const SUSPECT = /[$\u00a0\u2000-\u200b\u202f\u2060\u3000\ufeff‘’‚“”„]/;
const SPACE_RUN = /[ \t\u00a0\u2000-\u200b\u202f\u2060\u3000\ufeff]+/g;
const CURLY_VALUE = /^[‘’‚“”„](.*?)[‘’“”"'](?=\s*$|\s+#|:\s)/;
const CURLY_ITEM = /^[‘’‚“”„](.*?)[‘’“”"'](?=\s*(?:$|[,\]}:#]))/;
// Searches stop here, so that a file full of typos is still read in linear time.
const FARTHEST = 4000;

// Characters that mean something to YAML hide in the private use area until the scalar has been cut out.
const MASK = 0xe000;
const mask = (text: string): string =>
  text.replace(/[:#,[\]{}]/g, (character) => String.fromCharCode(MASK + character.charCodeAt(0)));

export function unmask(text: string): string {
  return text.replace(/[\ue03a\ue023\ue02c\ue05b\ue05d\ue07b\ue07d]/g, (character) =>
    String.fromCharCode(character.charCodeAt(0) - MASK),
  );
}

/** The length of the `${...}` that `text` starts with. It may go on over lines that do not start a new key. */
function expressionLength(text: string): number | undefined {
  let depth = 0;
  for (const { 0: part, index } of text.matchAll(/"[^"\n]*"|'[^'\n]*'|[{}]|\n\s*(?:[\w-]+:\s|- )/g)) {
    if (part.startsWith('\n')) return undefined;
    if (part === '{') depth++;
    if (part === '}' && --depth === 0) return index + 1;
  }
  return undefined;
}

/** An expression that goes on past the point where YAML ends the value. */
function cutExpression(text: string, { start, source }: PlainToken): Typo | undefined {
  const end = start + source.length;
  if (!/^(?:[ \t]*[:,[\]{}]|\s+#)/.test(text.slice(end, end + 200))) return undefined;
  for (let at = source.indexOf('$'); at >= 0; at = source.indexOf('$', at + 1)) {
    if (text[start + at + 1] !== '{') continue;
    const rest = text.slice(start + at, start + at + FARTHEST);
    const length = expressionLength(rest);
    if (length === undefined) return undefined;
    if (at + length <= source.length) {
      at += length - 1;
      continue;
    }
    // Expressions later in the same value would each be cut in turn.
    const glued = /^(?:[^\s,[\]{}$]*\$\{[^{}\n]*\})*/.exec(rest.slice(length))?.[0] ?? '';
    return { kind: 'expression', start: start + at, repaired: mask(rest.slice(0, length) + glued) };
  }
  return undefined;
}

function curlyQuotes(text: string, { start, source, inFlow }: PlainToken): Typo | undefined {
  if (!/^[‘’‚“”„]/.test(source)) return undefined;
  const rest = text.slice(start, start + FARTHEST);
  const inner = (inFlow ? CURLY_ITEM : CURLY_VALUE).exec(rest.slice(0, lineEnd(rest, 0)))?.[1];
  if (inner === undefined) return undefined;
  const repaired = /["\\]/.test(inner) ? `'${inner.replaceAll("'", '"')}'` : `"${inner}"`;
  return { kind: 'curly', start, repaired };
}

/** Between words a non-breaking space is text. At an edge, or after a key's colon or an item's dash, it is a typo. */
function invisibleSpaces({ start, source, inFlow, startsLine }: PlainToken): Typo[] {
  const typos: Typo[] = [];
  for (const { 0: run, index } of source.matchAll(SPACE_RUN)) {
    if (!/[^ \t]/.test(run)) continue;
    const before = source.slice(Math.max(0, index - 200), index);
    const atEdge = index === 0 || before.endsWith('\n') || /^(?:$|[\r\n#])/.test(source.charAt(index + run.length));
    const afterMark = (startsLine || inFlow ? /(?:^|\n)\s*(?:-|[\w.-]+:)$/ : /\n\s*(?:-|[\w.-]+:)$/).test(before);
    if (atEdge || afterMark) typos.push({ kind: 'invisible', start: start + index, repaired: ' '.repeat(run.length) });
  }
  return typos;
}

export function findTypos(text: string, token: PlainToken): Typo[] {
  if (!SUSPECT.test(token.source)) return [];
  const spaces = invisibleSpaces(token);
  if (spaces.length > 0) return spaces;
  const typo = curlyQuotes(text, token) ?? cutExpression(text, token);
  return typo ? [typo] : [];
}

/** `typos` are in order and do not overlap. */
export function repair(text: string, typos: readonly Typo[]): string {
  let result = '';
  for (const { start, repaired } of typos) result += text.slice(result.length, start) + repaired;
  return result + text.slice(result.length);
}
