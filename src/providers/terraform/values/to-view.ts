import { containsUnknown, entriesOf, fieldOf, isList, isMapping, mapChildren } from '../../../core/value.js';
import { mappingOf, UNKNOWN, type Value } from '../../../core/value.js';
import { childShape, isSingle, openDynamic, viewShape, type Shape } from '../schema/shape.js';
import { keyOf } from './compare.js';

function inOrder(item: Shape, items: readonly Value[]): Value[] {
  const keyed = items.map((value) => ({ value, key: typeof value === 'number' ? value : keyOf(item, value, 'zero') }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ value }) => value);
}

/**
 * Converts a typed value to the view that expressions read. A set is sorted, so it is unknown while any part of
 * it is.
 */
export function toView(shape: Shape, typed: Value): Value {
  if (typed === null || typed === UNKNOWN) return typed;
  if (shape.kind === 'dynamic') {
    const inner = openDynamic(typed);
    return toView(inner.shape, inner.value);
  }
  if (isList(typed)) {
    if (isSingle(shape) && typed.length <= 1) return toView(shape.item, typed[0] ?? null);
    if (shape.kind === 'set' && containsUnknown(typed)) return UNKNOWN;
    const items = shape.kind === 'set' ? inOrder(shape.item, typed) : typed;
    return items.map((item, index) => toView(childShape(shape, index), item));
  }
  const view = mapChildren(typed, (item, key) => toView(childShape(shape, key), item));
  if (shape.kind !== 'object' || !isMapping(view)) return view;
  return mappingOf(entriesOf(view).filter(([name]) => !shape.fields.get(name)?.writeOnly));
}

/** Null, or what providers give in its place. */
function isBlank(shape: Shape, view: Value | undefined): boolean {
  if (isMapping(view)) return shape.kind === 'map' && Object.keys(view).length === 0;
  return isList(view) ? view.length === 0 : !view;
}

/**
 * Keeps the value from `before` wherever one side is null and the other empty, so that this never shows as a
 * change.
 */
export function keepBlanks(whole: Shape, view: Value, before: Value | undefined): Value {
  const shape = viewShape(whole);
  if (before === undefined || shape.kind === 'dynamic') return view;
  if (isBlank(shape, view) && isBlank(shape, before)) return before;
  return mapChildren(view, (item, key) => {
    const old = isList(before) ? before[Number(key)] : isMapping(before) ? fieldOf(before, String(key)) : undefined;
    return keepBlanks(childShape(shape, key), item, old);
  });
}

/** The part of a view that a program could write: the fields that can be set and have a value. */
export function settablePart(whole: Shape, view: Value): Value {
  const shape = viewShape(whole);
  if (shape.kind === 'dynamic') return view;
  const inner = mapChildren(view, (item, key) => settablePart(childShape(shape, key), item));
  if (shape.kind !== 'object' || !isMapping(inner)) return inner;
  return mappingOf(
    entriesOf(inner).filter(([name, item]) => {
      const field = shape.fields.get(name);
      if (!field?.settable || item === null) return false;
      // `false` and `0` may be overriding a default.
      const flag = item === false || item === 0;
      return field.required || (flag && !field.computed) || !isBlank(viewShape(field.shape), item);
    }),
  );
}
