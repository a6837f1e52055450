import { toBoolean, toText } from '../../../core/conform-scalars.js';
import { entriesOf, isList, isMapping, mappingOf, reveal, Secret, secret, type Value } from '../../../core/value.js';
import { childShape, isSingle, type Shape } from '../schema/shape.js';
import { exactNumber } from './exact-number.js';

/**
 * Turns what a program wrote into the view: scalars as the schema wants them, a mapping for a single block, a list
 * for any other, and nothing for null. What does not fit is left as it is, for `conform` to report.
 */
export function tidyInputs(shape: Shape, value: Value): Value {
  if (value instanceof Secret) return secret(tidyInputs(shape, value.reveal()));
  if (shape.kind === 'string') return toText(value) ?? value;
  if (shape.kind === 'bool') return toBoolean(value) ?? value;
  if (shape.kind === 'number') return typeof value === 'string' ? exactNumber(value) : value;
  if (shape.kind === 'dynamic') return value;
  if (isSingle(shape)) return tidyInputs(shape.item, value);
  if (isList(value)) {
    if (shape.kind === 'object') return value.length > 1 ? value : tidyInputs(shape, value[0] ?? null);
    return value.map((item, index) => tidyInputs(childShape(shape, index), item));
  }
  if (!isMapping(value)) return value;
  if (shape.kind === 'list' || shape.kind === 'set') {
    return shape.item.kind === 'object' ? [tidyInputs(shape.item, value)] : value;
  }
  const entries = entriesOf(value).map(([key, item]) => [key, tidyInputs(childShape(shape, key), item)] as const);
  return mappingOf(entries.filter(([, item]) => reveal(item) !== null));
}
