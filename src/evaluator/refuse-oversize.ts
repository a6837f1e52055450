import { error, type Diagnostic } from '../core/diagnostic.js';
import type { Value } from '../core/value.js';
import { measure, MAX_CHARACTERS, MAX_NESTING, MAX_PARTS } from '../expression/index.js';
import type { Leaf } from './form.js';

const LIMITS = [
  { of: 'depth', most: MAX_NESTING, unit: 'levels of lists and mappings' },
  { of: 'parts', most: MAX_PARTS, unit: 'parts' },
  { of: 'characters', most: MAX_CHARACTERS, unit: 'characters of text' },
] as const;

/**
 * Values built from other values can grow far beyond the file size limit. The error points at the largest expression.
 */
export function refuseOversize(
  value: Value,
  leaves: readonly Leaf[],
  valueOf: (leaf: Leaf) => Value,
): Diagnostic | undefined {
  const size = measure(value);
  const limit = LIMITS.find(({ of, most }) => size[of] > most);
  if (!limit || leaves.length === 0) return undefined;
  const sizeOf = (leaf: Leaf): number => measure(valueOf(leaf))[limit.of];
  const leaf = leaves.reduce((largest, next) => (sizeOf(next) > sizeOf(largest) ? next : largest));
  const most = limit.most.toLocaleString('en-US');
  return error('limit-exceeded', `with what this expression gives, the value has more than ${most} ${limit.unit}`, {
    span: leaf.spanOf({ start: 0, end: leaf.kind === 'template' ? leaf.template.text.length : 0 }),
    hint: `The limit is ${most}. Look for values that are each built from the one before.`,
    concealed: (leaf.kind === 'template' && leaf.concealed) || undefined,
  });
}
