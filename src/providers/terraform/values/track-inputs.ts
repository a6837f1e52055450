/**
 * A plan compares the recorded inputs with those that the program gives now. These functions make sure that
 * only real changes show in that comparison. They take and return views without secret marks.
 */
import { MultiMap } from '../../../core/multi-map.js';
import { valueAt } from '../../../core/path.js';
import { entriesOf, isList, isMapping, mapChildren, mappingOf, sameValue, type Value } from '../../../core/value.js';
import { childShape, viewShape, type Shape } from '../schema/shape.js';
import { keyOf, sameTyped, type Leniency } from './compare.js';
import { toTyped } from './to-typed.js';
import { settablePart } from './to-view.js';

function sameView(shape: Shape, a: Value | undefined, b: Value | undefined, leniency: Leniency): boolean {
  return sameValue(a, b) || sameTyped(shape, toTyped(shape, a ?? null), toTyped(shape, b ?? null), leniency);
}

/** Existing items keep their position and spelling. New items take the positions of removed ones. */
function keepOrder(item: Shape, items: readonly Value[], before: readonly Value[]): Value[] {
  const key = (view: Value): string => keyOf(item, toTyped(item, view), 'empty');
  const [had, has] = [new Set(before.map(key)), new Set(items.map(key))];
  const added = items.filter((each) => !had.has(key(each)));
  let next = 0;
  return [...before.flatMap((old) => (has.has(key(old)) ? [old] : added.slice(next, ++next))), ...added.slice(next)];
}

/** The inputs, spelt as `before` wherever they mean the same. */
export function keepSpelling(whole: Shape, inputs: Value, before: Value | undefined): Value {
  if (before === undefined) return inputs;
  if (sameView(whole, inputs, before, 'empty')) return before;
  const shape = viewShape(whole);
  if (shape.kind === 'dynamic') return inputs;
  if (shape.kind === 'set') return isList(inputs) && isList(before) ? keepOrder(shape.item, inputs, before) : inputs;
  const kept = mapChildren(inputs, (part, key) => keepSpelling(childShape(shape, key), part, valueAt(before, [key])));
  if (shape.kind !== 'object' || !isMapping(kept) || !isMapping(before)) return kept;
  const isEmpty = ([name, part]: [string, Value]): boolean => sameView(childShape(shape, name), part, null, 'empty');
  return mappingOf([...entriesOf(before).filter(isEmpty), ...entriesOf(kept).filter((entry) => !isEmpty(entry))]);
}

/** True if every value that the input gives is the same in the view. */
function describes(whole: Shape, input: Value, view: Value | undefined): boolean {
  const shape = viewShape(whole);
  if (shape.kind !== 'object' || !isMapping(input)) return sameView(whole, input, view, 'zero');
  return entriesOf(input).every(([name, part]) => describes(childShape(shape, name), part, valueAt(view, [name])));
}

function followSet(item: Shape, inputs: readonly Value[], before: readonly Value[], after: readonly Value[]): Value {
  const key = (view: Value): string => keyOf(item, toTyped(item, view), 'zero');
  const unchanged = new Set(before.map(key));
  const written = new MultiMap<string, Value>();
  for (const input of inputs) written.add(key(input), input);
  const items = after.map((view) => {
    const [same] = written.get(key(view));
    const input = same ?? (unchanged.has(key(view)) ? inputs.find((each) => describes(item, each, view)) : undefined);
    return input ?? settablePart(item, view);
  });
  return keepOrder(item, items, inputs);
}

/** The inputs, changed in the way that the real object has changed from `before` to `after`. */
export function followDrift(whole: Shape, inputs: Value | undefined, before: Value, after: Value): Value | undefined {
  if (sameView(whole, before, after, 'zero')) return inputs;
  if (after === null) return undefined;
  const shape = viewShape(whole);
  const follow = (key: string | number): Value | undefined =>
    followDrift(
      childShape(shape, key),
      valueAt(inputs, [key]),
      valueAt(before, [key]) ?? null,
      valueAt(after, [key]) ?? null,
    );

  if (shape.kind === 'object' && (inputs !== undefined || before !== null)) {
    const entries = [...shape.fields].flatMap(([name, field]) => {
      const chosenByProvider = field.computed && valueAt(inputs, [name]) === undefined;
      const part = field.settable && !chosenByProvider ? follow(name) : undefined;
      return part === undefined ? [] : [[name, part] as const];
    });
    return inputs === undefined && entries.length === 0 ? undefined : mappingOf(entries);
  }
  if (isList(inputs) && isList(after)) {
    if (shape.kind === 'set') return followSet(shape.item, inputs, isList(before) ? before : [], after);
    if (shape.kind === 'list') return after.map((item, index) => follow(index) ?? settablePart(shape.item, item));
  }
  return settablePart(whole, after);
}

/** The inputs without those that must never be stored. */
export function withoutWriteOnly(whole: Shape, inputs: Value): Value {
  const shape = viewShape(whole);
  if (shape.kind === 'dynamic') return inputs;
  const inner = mapChildren(inputs, (part, key) => withoutWriteOnly(childShape(shape, key), part));
  if (shape.kind !== 'object' || !isMapping(inner)) return inner;
  return mappingOf(entriesOf(inner).filter(([name]) => !shape.fields.get(name)?.writeOnly));
}
