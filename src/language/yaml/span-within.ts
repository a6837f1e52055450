import type { SourceSpan } from '../../core/source.js';
import type { ScalarNode } from '../node.js';
import { lineEnd } from './lines.js';

/** One character of the source, or one escape, and how many characters of the text it gives. */
interface Piece {
  readonly length: number;
  readonly gives: number;
  readonly isSpace: boolean;
}

const SPACE = /[ \t\r\n]/;
const ESCAPE = /\\(?:x(\p{AHex}{2})|u(\p{AHex}{4})|U(\p{AHex}{8})|[^])/uy;

function pieceAt({ style, span }: ScalarNode, offset: number): Piece {
  const { text } = span.file;
  if (style === 'single-quoted' && text[offset] === "'") return { length: 2, gives: 1, isSpace: false };
  ESCAPE.lastIndex = offset;
  const escape = style === 'double-quoted' ? ESCAPE.exec(text) : null;
  if (!escape) return { length: 1, gives: 1, isSpace: SPACE.test(text.charAt(offset)) };
  const digits = escape[1] ?? escape[2] ?? escape[3];
  if (digits === undefined) return { length: 2, gives: 1, isSpace: /[ \t\r\ntrn]/.test(escape[0].charAt(1)) };
  const character = String.fromCodePoint(parseInt(digits, 16));
  return { length: escape[0].length, gives: character.length, isSpace: SPACE.test(character) };
}

/**
 * Folding and indentation only ever add or drop white space, so all other characters of the text and of the source
 * match one to one, in order. That is enough to place each of them, whatever the style.
 */
function align(scalar: ScalarNode): { readonly starts: number[]; readonly ends: number[] } {
  const { span, style, text } = scalar;
  const quote = style.endsWith('quoted') ? 1 : 0;
  const limit = span.end - quote;
  let offset = style === 'literal' || style === 'folded' ? lineEnd(span.file.text, span.start) : span.start + quote;
  const starts: number[] = [];
  const ends: number[] = [];
  while (starts.length < text.length) {
    const piece = offset < limit ? pieceAt(scalar, offset) : undefined;
    const wantsSpace = SPACE.test(text.charAt(starts.length));
    if (!piece || (wantsSpace && !piece.isSpace)) {
      starts.push(Math.min(offset, limit));
      ends.push(Math.min(offset, limit));
      continue;
    }
    for (let count = 0; piece.isSpace === wantsSpace && count < piece.gives; count++) {
      starts.push(offset);
      ends.push(offset + piece.length);
    }
    offset += piece.length;
  }
  return { starts, ends };
}

const alignments = new WeakMap<ScalarNode, ReturnType<typeof align>>();

/** The place in the file of the range from `start` to `end` in the scalar's `text`. */
export function spanWithin(scalar: ScalarNode, start: number, end: number): SourceSpan {
  if (scalar.text === '') return scalar.span;
  const alignment = alignments.get(scalar) ?? align(scalar);
  alignments.set(scalar, alignment);
  const { starts, ends } = alignment;
  const last = ends.at(-1) ?? scalar.span.end;
  const from = starts[start] ?? last;
  return { file: scalar.span.file, start: from, end: end > start ? (ends[end - 1] ?? last) : from };
}
