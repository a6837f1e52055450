import { containsUnknown, isList, isMapping, sameValue, UNKNOWN, type Value } from '../../../core/value.js';
import { childShape, openDynamic, type Shape } from '../schema/shape.js';
import { numberText } from './exact-number.js';

/**
 * Says what equals null. With `exact` nothing else does, and with `empty` an empty collection does. With
 * `zero`, so do `""`, `0` and `false`, which providers on the older SDK cannot tell from null.
 */
export type Leniency = 'exact' | 'empty' | 'zero';

/** Text that is equal for equal typed values, whatever the order of their sets. It is empty for null. */
export function keyOf(shape: Shape, value: Value | undefined, leniency: Leniency): string {
  if (value === null || value === undefined) return '';
  if (value === UNKNOWN) return '?';
  if (shape.kind === 'dynamic') {
    // In free-form data, such as a Kubernetes manifest, an empty list can mean something of its own.
    const inner = openDynamic(value);
    return keyOf(inner.shape, inner.value, 'exact');
  }
  if (isList(value)) {
    const items = value.map((item, index) => keyOf(childShape(shape, index), item, leniency) || 'null');
    if (items.length === 0 && leniency !== 'exact') return '';
    return `[${(shape.kind === 'set' ? items.sort() : items).join()}]`;
  }
  if (isMapping(value)) {
    const keys = Object.keys(value).sort();
    if (shape.kind === 'map' && keys.length === 0 && leniency !== 'exact') return '';
    const entries = keys.flatMap((key) => {
      const inner = keyOf(childShape(shape, key), value[key], leniency);
      return inner || shape.kind === 'map' ? `${JSON.stringify(key)}:${inner}` : [];
    });
    return `{${entries.join()}}`;
  }
  if (!value && leniency === 'zero') return '';
  return shape.kind === 'number' ? numberText(value as number | string) : JSON.stringify(value);
}

/** Compares two typed values by their meaning. An unknown value may differ from any other. */
export function sameTyped(shape: Shape, a: Value | undefined, b: Value | undefined, leniency: Leniency): boolean {
  if (sameValue(a, b)) return true;
  return !containsUnknown(a) && !containsUnknown(b) && keyOf(shape, a, leniency) === keyOf(shape, b, leniency);
}
