/** Reads a value of Pulumi YAML: its interpolations and its `fn::` functions. */
import type { Path } from '../../../core/path.js';
import type { SourceSpan } from '../../../core/source.js';
import { mappingOf, type Json } from '../../../core/value.js';
import type { Node, ScalarNode } from '../../../language/index.js';

export interface Field {
  readonly key: Expr;
  readonly value: Expr;
}

export type Expr = { readonly span: SourceSpan } & (
  | { readonly kind: 'literal'; readonly value: null | boolean | number | string }
  | { readonly kind: 'text'; readonly parts: readonly Expr[] }
  | { readonly kind: 'reference'; readonly name: string; readonly path: Path }
  | { readonly kind: 'list'; readonly items: readonly Expr[] }
  | { readonly kind: 'mapping'; readonly fields: readonly Field[] }
  /** `name` is in lower case, without `fn::`. */
  | { readonly kind: 'call'; readonly name: string; readonly argument: Expr }
  | {
      readonly kind: 'invoke';
      readonly token: string;
      readonly inputs: Expr | undefined;
      readonly options: Expr | undefined;
      readonly result: Path;
    }
  /** It is reported where it is converted. */
  | { readonly kind: 'mistake'; readonly message: string }
);
export type ExprOf<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;

const PIECE = /\$\$|\$\{((?:\["(?:\\"|[^"])*"\]|[^}])*)(\}?)|[^$]+|\$/g;
const STEP = /\.|\["((?:\\"|[^"])*)"\]|\[(-?\d+)\]|([^.[]+)|(\[)/g;

export const literal = (value: ExprOf<'literal'>['value'], span: SourceSpan): Expr => ({
  kind: 'literal',
  value,
  span,
});
export const textOf = (expr: Expr | undefined): string | undefined =>
  expr?.kind === 'literal' && typeof expr.value === 'string' ? expr.value : undefined;

/** The field of one of Pulumi's own blocks, in any letter case. */
export function fieldIn(expr: Expr | undefined, key: string): Field | undefined {
  return fieldsIn(expr).find((field) => textOf(field.key)?.toLowerCase() === key.toLowerCase());
}

export const fieldsIn = (expr: Expr | undefined): readonly Field[] => (expr?.kind === 'mapping' ? expr.fields : []);

export const spanOfField = ({ key, value }: Field): SourceSpan => ({
  ...key.span,
  end: Math.max(key.span.end, value.span.end),
});

function parseReference(written: string, span: SourceSpan): Expr {
  const steps = [...written.matchAll(STEP)].filter(([step]) => step !== '.');
  const [name, ...path] = steps.map(
    ([, quoted, index, plain = '']) => quoted?.replaceAll('\\"', '"') ?? (index ? Number(index) : plain),
  );
  if (typeof name === 'string' && steps.every((step) => !step[4])) return { kind: 'reference', name, path, span };
  return { kind: 'mistake', message: 'this ${...} is not a name followed by fields and positions', span };
}

/** Joins neighbouring pieces of plain text. */
export function textFrom(pieces: readonly Expr[], span: SourceSpan): Expr {
  const parts: Expr[] = [];
  for (const piece of pieces.flatMap((one) => (one.kind === 'text' ? one.parts : [one]))) {
    const [before, text] = [textOf(parts.at(-1)), textOf(piece)];
    if (before !== undefined && text !== undefined) parts.splice(-1, 1, literal(before + text, span));
    else if (text !== '') parts.push(piece);
  }
  const [only = literal('', span)] = parts;
  return parts.length > 1 ? { kind: 'text', parts, span } : { ...only, span };
}

/** In Pulumi YAML, `$$` is one `$` wherever it stands. */
function parseText(text: string, span: SourceSpan): Expr {
  const pieces = [...text.matchAll(PIECE)].map(([piece, inner, closing]): Expr => {
    if (inner === undefined) return literal(piece === '$$' ? '$' : piece, span);
    return closing ? parseReference(inner, span) : { kind: 'mistake', message: 'this ${ is never closed', span };
  });
  return textFrom(pieces, span);
}

/** Drystone keeps `1.10`, `0644` and `1_000` as text, but Pulumi read and deployed them as numbers. */
function numberIn({ text, style, span }: ScalarNode): number | undefined {
  const isTagged = /!(?:!str)?\s+$/.test(span.file.text.slice(Math.max(0, span.start - 20), span.start));
  if (style !== 'plain' || isTagged || !/^[-+.\d]/.test(text)) return undefined;
  const [, sign, digits = ''] = /^([-+]?)(.*)$/.exec(text.replaceAll('_', '')) ?? [];
  if (!/^[.\d]/.test(digits)) return undefined;
  const number = /^0[0-7]+$/.test(digits) ? Number.parseInt(digits, 8) : Number(digits);
  return Number.isFinite(number) ? number * (sign === '-' ? -1 : 1) : undefined;
}

function parseCall(key: string, argument: Expr, span: SourceSpan): Expr {
  const name = key.slice('fn::'.length);
  if (name.includes(':')) {
    const inputs = argument.kind === 'mapping' ? argument : undefined;
    return { kind: 'invoke', token: name, inputs, options: undefined, result: [], span };
  }
  if (name.toLowerCase() !== 'invoke') return { kind: 'call', name: name.toLowerCase(), argument, span };
  const [token, inputs, options, result] = ['function', 'arguments', 'options', 'return'].map(
    (one) => fieldIn(argument, one)?.value,
  );
  const returned = textOf(result);
  if (!textOf(token)) return { kind: 'mistake', message: 'fn::invoke has no "function"', span };
  return { kind: 'invoke', token: textOf(token) ?? '', inputs, options, result: returned ? [returned] : [], span };
}

export function parseValue(node: Node): Expr {
  const { span } = node;
  if (node.kind === 'list') return { kind: 'list', items: node.items.map(parseValue), span };
  if (node.kind === 'scalar') {
    if (typeof node.value !== 'string') return literal(node.value, span);
    const number = numberIn(node);
    return number === undefined ? parseText(node.value, span) : literal(number, span);
  }
  if (node.merges.length > 0) return { kind: 'mistake', message: 'Pulumi YAML cannot merge a computed value', span };
  const [only, second] = node.entries;
  if (only && !second && /^fn::/i.test(only.key)) return parseCall(only.key, parseValue(only.value), span);
  const fields = node.entries.map(({ key, keySpan, value }) => ({
    key: parseText(key, keySpan),
    value: parseValue(value),
  }));
  return { kind: 'mapping', fields, span };
}

export function childrenOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case 'text':
      return expr.parts;
    case 'list':
      return expr.items;
    case 'mapping':
      return expr.fields.flatMap(({ key, value }) => [key, value]);
    case 'call':
      return [expr.argument];
    case 'invoke':
      return [expr.inputs ?? [], expr.options ?? []].flat();
    case 'literal':
    case 'reference':
    case 'mistake':
      return [];
  }
}

export const descendantsOf = (expr: Expr): Expr[] => [expr, ...childrenOf(expr).flatMap(descendantsOf)];

/** The data of a value in which nothing is computed. */
export function plainData(expr: Expr): Json | undefined {
  if (!descendantsOf(expr).every(({ kind }) => ['literal', 'list', 'mapping'].includes(kind))) return undefined;
  const dataOf = (part: Expr): Json => {
    if (part.kind === 'literal') return part.value;
    if (part.kind === 'list') return part.items.map(dataOf);
    return mappingOf(fieldsIn(part).map(({ key, value }) => [textOf(key) ?? '', dataOf(value)]));
  };
  return dataOf(expr);
}
