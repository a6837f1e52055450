import { containsUnknown, entriesOf, fieldOf, isList, isMapping, mappingOf, UNKNOWN } from '../../../core/value.js';
import type { Json, Value } from '../../../core/value.js';
import { childShape, isSingle, type Field, type Shape } from '../schema/shape.js';
import { keyOf } from './compare.js';

/** An unknown inside a dynamic value needs some type. The plan is made again once it is known. */
function typeOfValue(value: Value): Json {
  if (value === null) return 'dynamic';
  if (isList(value)) return ['tuple', value.map(typeOfValue)];
  if (isMapping(value)) return ['object', mappingOf(entriesOf(value).map(([key, part]) => [key, typeOfValue(part)]))];
  return typeof value === 'number' ? 'number' : typeof value === 'boolean' ? 'bool' : 'string';
}

function leftOut({ form, shape }: Field): Value {
  if (form === 'group') return toTyped(shape, {});
  if (form !== 'block' || shape.kind === 'object') return null;
  return shape.kind === 'map' ? {} : [];
}

function withoutRepeats(item: Shape, items: readonly Value[]): Value[] {
  const seen = new Set<string>();
  return items.filter((each) => containsUnknown(each) || seen.size < seen.add(keyOf(item, each, 'exact')).size);
}

/** The typed form of a view that has no secret marks. */
export function toTyped(shape: Shape, view: Value): Value {
  if (view === null || view === UNKNOWN) return view;
  if (shape.kind === 'dynamic') return { type: typeOfValue(view), value: view };
  if (isSingle(shape) && !isList(view)) return [toTyped(shape.item, view)];
  if (isList(view)) {
    const items = view.map((item, index) => toTyped(childShape(shape, index), item));
    return shape.kind === 'set' ? withoutRepeats(shape.item, items) : items;
  }
  if (!isMapping(view)) return view;
  if (shape.kind !== 'object') {
    return mappingOf(entriesOf(view).map(([key, item]) => [key, toTyped(childShape(shape, key), item)]));
  }
  return mappingOf(
    [...shape.fields].map(([name, field]) => [
      name,
      toTyped(field.shape, fieldOf(view, name) ?? null) ?? leftOut(field),
    ]),
  );
}
