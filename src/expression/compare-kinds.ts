import { toBoolean, toNumber } from '../core/conform-scalars.js';
import { isList, type Value } from '../core/value.js';
import { problem } from './hints.js';
import type { NodeOf } from './tree.js';
import type { ExpressionDiagnostic, Range } from './types.js';

/** The kinds of the two sides, in the words of `describe`. For `in`, the second is that of the list's items. */
type Kinds = readonly [left: string, right: string];

function remedy({ operator, left, right }: NodeOf<'binary'>, kinds: Kinds, written: (range: Range) => string): string {
  if (kinds.includes('a list')) {
    if (operator === 'in') return '"in" looks for one value in a list. Pick one item with [0].';
    const [item, list] = kinds[0] === 'a list' ? [right, left] : [left, right];
    const test = `${written(item)} in ${written(list)}`;
    return `To ask whether a list holds a value, write ${operator === '=' ? test : `$not(${test})`}.`;
  }
  if (kinds.includes('a mapping')) return 'Pick one field of the mapping with a dot, and compare that.';
  if (!kinds.includes('text')) return 'Compare two numbers, or two values that are true or false.';
  return kinds.includes('a number')
    ? 'Put quotes around the number, or turn the text into a number with $number(...).'
    : 'Write true and false without quotes on both sides, or with quotes on both.';
}

/** For `=`, `!=` or `in` between values of different kinds. It quotes the expression, and never a value. */
export function neverEqual(
  node: NodeOf<'binary'>,
  kinds: Kinds,
  written: (range: Range) => string,
): ExpressionDiagnostic {
  const right = `${node.operator === 'in' ? 'an item of ' : ''}${written(node.right)}`;
  const message = `${written(node.left)} is ${kinds[0]} and ${right} is ${kinds[1]}, so they can never be equal`;
  const other = kinds[0] === 'text' ? kinds[1] : kinds[0];
  const side = kinds[0] === 'text' ? node.left : node.right;
  const text = node.operator === 'in' ? undefined : /^(['"])([\w.-]+)\1$/.exec(written(side))?.[2];
  const meant = text && (other === 'a number' ? toNumber(text) : other === 'true or false' ? toBoolean(text) : '');
  if (meant === undefined || meant === '')
    return problem('expression-type', node.at, message, remedy(node, kinds, written));
  const hint = `Write ${meant}, without quotes, in place of ${written(side)}.`;
  return { ...problem('expression-type', side, message, hint), replacement: String(meant) };
}

function standsFor(value: Value, other: Value): boolean {
  if (isList(value)) return other !== null && value.includes(other);
  if (typeof value !== 'string') return false;
  if (typeof other === 'boolean') return /^(?:true|yes|on|false|no|off)$/i.test(value);
  return typeof other === 'number' && /^-?\d+(?:\.\d+)?$/.test(value);
}

/**
 * True for two types that were almost certainly meant to be the same: `'12'` and 7, `'true'` and false, or a list and
 * its item.
 */
export function looksAlike(left: Value, right: Value): boolean {
  return standsFor(left, right) || standsFor(right, left);
}
