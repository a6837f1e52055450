/**
 * A provider's types, blocks and nested attributes as one tree.
 *
 * A value comes in two forms. The *typed* form is the provider's, and is written as in a Terraform state file: an
 * object has every key, a single block is a list, a dynamic value is `{ type, value }`, and a number that JavaScript
 * would round is text. The *view* is what programs write and read. Only a view carries secret marks.
 */
import { entriesOf, isList, isMapping, type Json, type JsonObject, type Value } from '../../../core/value.js';

export type Shape =
  | { readonly kind: 'string' | 'number' | 'bool' | 'dynamic' }
  | Collection
  | { readonly kind: 'tuple'; readonly items: readonly Shape[] }
  | ObjectShape;

export interface Collection {
  readonly kind: 'list' | 'set' | 'map';
  readonly item: Shape;
  /** True for a block that occurs at most once. Its view is its only item. */
  readonly single?: boolean;
  readonly min?: number;
  readonly max?: number;
}

export interface ObjectShape {
  readonly kind: 'object';
  readonly fields: ReadonlyMap<string, Field>;
}

export interface Field {
  readonly shape: Shape;
  /** A `group` is a block that is never null. Only the fields inside a `value` have no flags of their own. */
  readonly form: 'value' | 'nested' | 'block' | 'group';
  readonly settable: boolean;
  readonly required?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
  readonly deprecated?: boolean;
  readonly description?: string;
}

export const DYNAMIC: Shape = { kind: 'dynamic' };

/** Reads a type in the protocol's JSON notation, such as `["list", "string"]`. */
export function shapeOfType(type: Json): Shape {
  if (type === 'string' || type === 'number' || type === 'bool' || type === 'dynamic') return { kind: type };
  const [kind, inner = null] = isList(type) ? (type as readonly Json[]) : [];
  if (kind === 'list' || kind === 'set' || kind === 'map') return { kind, item: shapeOfType(inner) };
  if (kind === 'tuple' && isList(inner)) return { kind, items: (inner as readonly Json[]).map(shapeOfType) };
  if (kind !== 'object' || !isMapping(inner)) throw new Error(`${JSON.stringify(type)} is not a Terraform type`);
  const fields = entriesOf(inner as JsonObject).map(([name, field]): [string, Field] => [
    name,
    { shape: shapeOfType(field), form: 'value', settable: true },
  ]);
  return { kind, fields: new Map(fields) };
}

/** The shape of the value at one key or position. */
export function childShape(shape: Shape, step: string | number): Shape {
  if (shape.kind === 'object') return shape.fields.get(String(step))?.shape ?? DYNAMIC;
  if (shape.kind === 'tuple') return shape.items[Number(step)] ?? DYNAMIC;
  return 'item' in shape ? shape.item : DYNAMIC;
}

export function isSingle(shape: Shape): shape is Collection & { readonly single: true } {
  return 'single' in shape && shape.single === true;
}

/** The shape that describes the view: that of its one item, for a single block. */
export function viewShape(shape: Shape): Shape {
  return isSingle(shape) ? shape.item : shape;
}

/** The two halves of a typed dynamic value. */
export function openDynamic(value: Value): { readonly type: Json; readonly shape: Shape; readonly value: Value } {
  const { type = 'dynamic', value: inner = null } = isMapping(value) ? value : {};
  return { type: type as Json, shape: shapeOfType(type as Json), value: inner };
}
