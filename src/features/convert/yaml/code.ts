/** The spelling of Drystone's expressions. */
import { NAME_PATTERN } from '../../../core/address.js';
import type { Path } from '../../../core/path.js';
import { escaped, RESERVED_NAMES } from '../../../language/index.js';

/** Plain text, or an expression that can stand before a dot or a bracket. */
export type Piece = string | { readonly code: string };

export function quote(text: string): string {
  const json = JSON.stringify(text);
  return text.includes("'")
    ? json
    : `'${json.slice(1, -1).replaceAll(/\\(.)/g, (all, one: string) => (one === '"' ? one : all))}'`;
}

export function steps(path: Path): string {
  const isName = (key: string): boolean => NAME_PATTERN.test(key) && !RESERVED_NAMES.has(key) && !key.endsWith('-');
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : isName(step) ? `.${step}` : `[${quote(step)}]`))
    .join('');
}

export function joined(pieces: readonly Piece[]): string {
  const codes = pieces.map((piece) => (typeof piece === 'string' ? quote(piece) : piece.code));
  return codes.length === 1 ? (codes[0] ?? '') : `(${codes.join(' & ')})`;
}

/** Brackets around a whole expression are not needed where it stands alone. */
export function alone(code: string): string {
  const bare = code.replaceAll(/'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/g, '');
  let depth = 0;
  const end = bare.split('').findIndex((one) => (depth += Number(one === '(') - Number(one === ')')) === 0);
  return bare.startsWith('(') && !bare.includes(';') && end === bare.length - 1 ? code.slice(1, -1) : code;
}

/** The pieces as a YAML value: text with `${...}` in it. */
export function template(given: readonly Piece[]): string {
  const pieces = given.filter((piece) => piece !== '');
  const written = pieces.filter((piece) => typeof piece !== 'string' || piece.trim() !== '');
  // Spaces and line ends around one expression would not count as text.
  if (pieces.length > 1 && written.length === 1) return `\${${alone(joined(pieces))}}`;
  return pieces
    .map((piece, index) => {
      if (typeof piece !== 'string') return `\${${alone(piece.code)}}`;
      // A dollar sign just before an expression would escape it.
      return index < pieces.length - 1 ? escaped(piece).replace(/\$+$/, (signs) => `\${'${signs}'}`) : escaped(piece);
    })
    .join('');
}
