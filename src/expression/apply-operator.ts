import { isMapping, sameValue, Unknown, UNKNOWN, type Value } from '../core/value.js';
import { looksAlike, neverEqual } from './compare-kinds.js';
import { JOIN_HINT } from './hints.js';
import { Sequence, type Result } from './results.js';
import { describe, type Opened, type Run } from './run.js';
import type { NodeOf } from './tree.js';
import type { Range } from './types.js';

const ARITHMETIC = {
  '+': (a: number, b: number): number => a + b,
  '-': (a: number, b: number): number => a - b,
  '*': (a: number, b: number): number => a * b,
  '/': (a: number, b: number): number => a / b,
  '%': (a: number, b: number): number => a % b,
};

const ORDER = {
  '<': (order: number): boolean => order < 0,
  '<=': (order: number): boolean => order <= 0,
  '>': (order: number): boolean => order > 0,
  '>=': (order: number): boolean => order >= 0,
};

export function asNumber(run: Run, value: Opened, range: Range): number | Unknown {
  if (typeof value === 'number' || value instanceof Unknown) return value;
  if (value === null) return run.missing(range, 'is null');
  const written = run.written(range);
  const hint = typeof value === 'string' ? `Turn it into one with $number(${written}).` : undefined;
  return run.fail('expression-type', range, `${written} is ${describe(value)}, and a number is needed here`, hint);
}

/** By code point. JavaScript's own order puts an emoji before some characters with a lower one. */
function compareTexts(left: string, right: string): number {
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}

/** Negative, zero or positive. Only two numbers or two texts have an order. */
export function compare(run: Run, left: Value, right: Value, range: Range): number {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  if (typeof left === 'string' && typeof right === 'string') return compareTexts(left, right);
  const message = `${describe(left)} and ${describe(right)} cannot be put in order`;
  return run.fail(
    'expression-type',
    range,
    message,
    'Compare two numbers or two texts. $number(...) turns text into a number.',
  );
}

export function joinText(run: Run, pieces: readonly (string | Unknown)[], range: Range): string | Unknown {
  let text = '';
  for (const piece of pieces) {
    if (piece instanceof Unknown) return UNKNOWN;
    run.checkCharacters(text.length + piece.length, range);
    text += piece;
  }
  return text;
}

/** Refuses a comparison in which nothing on the right has the kind of the left. Anything may be compared with null. */
function checkKinds(run: Run, node: NodeOf<'binary'>, left: Value, candidates: readonly Value[]): void {
  const kind = describe(left);
  if (left === null || candidates.some((item) => describe(item) === kind)) return;
  const isFixed = run.analysis.fixedKinds.has(node);
  const other = candidates.find((item) => item !== null && (isFixed || looksAlike(left, item)));
  if (other !== undefined) run.stop(() => neverEqual(node, [kind, describe(other)], (part) => run.written(part)));
}

function includes(run: Run, node: NodeOf<'binary'>, left: Result, right: Result): Value {
  const wanted = run.plain(left, node.left);
  const among = right instanceof Sequence ? right.items : run.read(right, node.right);
  if (isMapping(among) && typeof wanted === 'string') {
    const written = run.written(node.right);
    run.fail(
      'expression-type',
      node.right,
      `${written} is a mapping, and "in" looks in a list`,
      `Write $keys(${written}).`,
    );
  }
  const list = run.list(among, node.right);
  if (list instanceof Unknown) return UNKNOWN;
  const items = list.map((item) => (typeof item === 'object' ? run.plain(item, node.right) : item));
  run.built(items, node);
  if (wanted === UNKNOWN || items.includes(UNKNOWN)) return UNKNOWN;
  checkKinds(run, node, wanted, items);
  return items.some((item) => sameValue(item, wanted));
}

function range(run: Run, node: Range, from: number, to: number): Value {
  if (!Number.isSafeInteger(from) || !Number.isSafeInteger(to)) {
    run.fail('expression-type', node, 'a range needs whole numbers at both ends', 'Round them with $floor(...).');
  }
  run.checkItems(to - from + 1, node);
  const items: number[] = [];
  for (let item = from; item <= to; item++) items.push(item);
  return run.built(items, node);
}

/** Both sides are read even if one is unknown, so that a secret on the other side still counts. */
export function applyOperator(run: Run, node: NodeOf<'binary'>, left: Result, right: Result): Value {
  const { operator } = node;
  if (operator === '&') return joinText(run, [run.asText(left, node.left), run.asText(right, node.right)], node);
  if (operator === 'in') return includes(run, node, left, right);
  if (operator === '=' || operator === '!=') {
    const [a, b] = [run.plain(left, node.left), run.plain(right, node.right)];
    if (a === UNKNOWN || b === UNKNOWN) return UNKNOWN;
    checkKinds(run, node, a, [b]);
    return sameValue(a, b) === (operator === '=');
  }
  const [a, b] = [run.read(left, node.left), run.read(right, node.right)];
  if (operator === '<' || operator === '<=' || operator === '>' || operator === '>=') {
    if (a === null || b === null) run.missing(a === null ? node.left : node.right, 'is null');
    return a === UNKNOWN || b === UNKNOWN ? UNKNOWN : ORDER[operator](compare(run, a, b, node.at));
  }
  if (operator === '+' && (typeof a === 'string' || typeof b === 'string')) {
    run.fail('expression-type', node.at, '+ adds numbers, and cannot join text', JOIN_HINT);
  }
  if (operator === '+' && describe(a) === 'a list') {
    run.fail('expression-type', node.at, '+ adds numbers, and cannot join lists', 'Write $append(first, second).');
  }
  const [x, y] = [asNumber(run, a, node.left), asNumber(run, b, node.right)];
  if (x instanceof Unknown || y instanceof Unknown) return UNKNOWN;
  if (operator === '..') return range(run, node, x, y);
  const result = ARITHMETIC[operator](x, y);
  // Adding zero turns -0 into 0.
  if (Number.isFinite(result)) return result + 0;
  const cause = y === 0 && !run.readSecret ? 'divides by zero' : 'gives no usable number';
  return run.fail('expression-type', node, `${run.written(node)} ${cause}`, 'Check the numbers on both sides.');
}
