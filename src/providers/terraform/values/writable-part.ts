import type { Path } from '../../../core/path.js';
import { without } from '../../../core/prune.js';
import { entriesOf, isList, isMapping, mapChildren, mappingOf, type Value } from '../../../core/value.js';
import { childShape, viewShape, type Field, type ObjectShape, type Shape } from '../schema/shape.js';

/** One field of a view, at any depth. */
export interface Part {
  readonly path: Path;
  readonly field: Field;
  readonly value: Value;
}

/** Null, or what providers on the older SDK store in its place. */
export function isBlank(value: Value): boolean {
  return isList(value) ? value.length === 0 : !value;
}

/** Every text in a value that has no secret marks. */
export function textsIn(value: Value): string[] {
  if (typeof value === 'string') return [value];
  return (isList(value) ? value : isMapping(value) ? Object.values(value) : []).flatMap(textsIn);
}

/** Every field that has a value in the view, outer ones first. */
export function partsOf(whole: Shape, view: Value, outer: Path = []): Part[] {
  const shape = viewShape(whole);
  if (shape.kind === 'dynamic') return [];
  const children = isList(view) ? [...view.entries()] : isMapping(view) ? entriesOf(view) : [];
  return children.flatMap(([key, value]) => {
    const path = [...outer, key];
    const field = shape.kind === 'object' ? shape.fields.get(String(key)) : undefined;
    return [...(field ? [{ path, field, value }] : []), ...partsOf(childShape(shape, key), value, path)];
  });
}

export function withoutAll(view: Value, parts: readonly Part[]): Value {
  return parts.reduce((fewer, { path }) => without(fewer, path), view);
}

/**
 * All of a view that a program could have written. That includes `false`, `0` and `""`, since any of them may be
 * overriding a default.
 */
export function writablePart(root: ObjectShape, whole: Value): Value {
  // The older SDK lets a program set `id`. It gives no computed field a default, and reads `""` there as left out.
  const isOlderSdk = root.fields.get('id')?.settable === true;
  const isWritable = (field: Field | undefined, value: Value): boolean => {
    if (!field?.settable || value === null) return false;
    if (field.required) return true;
    if (value === '') return !(isOlderSdk && field.computed);
    if (isMapping(value) && field.shape.kind === 'map') return Object.keys(value).length > 0;
    return !isList(value) || value.length > 0;
  };
  const visit = (outer: Shape, view: Value): Value => {
    const shape = viewShape(outer);
    if (shape.kind === 'dynamic') return view;
    const inner = mapChildren(view, (item, key) => visit(childShape(shape, key), item));
    if (shape.kind !== 'object' || !isMapping(inner)) return inner;
    return mappingOf(entriesOf(inner).filter(([name, item]) => isWritable(shape.fields.get(name), item)));
  };
  return visit(root, whole);
}
