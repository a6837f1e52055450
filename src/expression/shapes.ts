import { declarationOf, takesOtherFields, typeOf, type TypeName } from '../core/declaration.js';
import { fieldOf, mappingOf } from '../core/value.js';
import type { Shape } from './types.js';

export const ANY: Shape = {};
export const TEXT: Shape = { type: 'string' };
export const NUMBER: Shape = { type: 'number' };
export const BOOLEAN: Shape = { type: 'boolean' };

export function expand(declared: Shape | TypeName | undefined): Shape {
  return declarationOf(declared);
}

export function listOf(items: Shape): Shape {
  return { type: 'list', items };
}

/** What a filter gives: one such item, or a list of them. */
export function matchesOf(items: Shape): Shape {
  return { type: 'any', items };
}

export function isMatches(shape: Shape): boolean {
  return shape.type === 'any' && shape.items !== undefined;
}

export function isListLike(shape: Shape): boolean {
  return typeOf(shape) === 'list' || isMatches(shape);
}

/** The shape of the items of a list, however deeply nested, or else the shape itself. */
export function elementOf(shape: Shape): Shape {
  return isListLike(shape) ? elementOf(expand(shape.items)) : shape;
}

export function isScalar(shape: Shape): boolean {
  return !['list', 'map', 'object', 'any'].includes(typeOf(shape));
}

/** True if the value is surely no list. */
export function isSingle(shape: Shape): boolean {
  return !['list', 'any'].includes(typeOf(shape));
}

/** Undefined for a field that the type does not have. */
export function fieldShape(shape: Shape, key: string): Shape | undefined {
  if (!shape.fields) return isScalar(shape) ? undefined : expand(shape.values);
  const declared = fieldOf(shape.fields, key);
  return declared === undefined && !takesOtherFields(shape.fields) ? undefined : expand(declared);
}

/** A shape that fits each of them. An object has a field if any of them has it. */
export function eitherShape(shapes: readonly Shape[]): Shape {
  const [first = ANY] = shapes;
  if (shapes.every((shape) => shape === first)) return first;
  if (shapes.every((shape) => isScalar(shape) && typeOf(shape) === typeOf(first))) return { type: typeOf(first) };
  if (!shapes.every((shape) => shape.fields)) return ANY;
  const keys = new Set(shapes.flatMap((shape) => Object.keys(shape.fields ?? {})));
  return { type: 'object', fields: mappingOf([...keys].map((key) => [key, ANY])) };
}

/** The shape of one item of a list or one value of a mapping. */
export function itemShape(shape: Shape): Shape {
  if (isListLike(shape)) return expand(shape.items);
  return shape.fields ? eitherShape(Object.values(shape.fields).map(expand)) : expand(shape.values);
}

export function describeShape(shape: Shape): string {
  const type = typeOf(shape);
  if (type === 'string') return 'text';
  if (type === 'boolean') return 'true or false';
  return type === 'number' || type === 'integer' ? 'a number' : type === 'list' ? 'a list' : 'a mapping';
}
