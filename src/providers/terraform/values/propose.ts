import { MultiMap } from '../../../core/multi-map.js';
import { valueAt } from '../../../core/path.js';
import { isList, isMapping, mapChildren, type Value } from '../../../core/value.js';
import { childShape, type Field, type ObjectShape, type Shape } from '../schema/shape.js';
import { keyOf, sameTyped } from './compare.js';

/** True if only a program can have put some part of the value there. */
function wasConfigured(shape: Shape, value: Value): boolean {
  if (shape.kind !== 'object') {
    const items = isList(value) ? value : isMapping(value) ? Object.values(value) : [];
    return items.some((item) => wasConfigured(childShape(shape, 0), item));
  }
  return [...shape.fields].some(([name, field]) => {
    const part = valueAt(value, [name]) ?? null;
    return part !== null && (!field.computed || (field.form === 'nested' && wasConfigured(field.shape, part)));
  });
}

function proposeField(field: Field, prior: Value, config: Value): Value {
  if (field.writeOnly) return null;
  if (field.computed && config === null) {
    return field.settable && field.form === 'nested' && wasConfigured(field.shape, prior) ? null : prior;
  }
  return field.form === 'value' ? config : propose(field.shape, prior, config);
}

/** An item of a set matches a prior item if they differ only in computed values. */
function proposeSet(item: ObjectShape, prior: readonly Value[], config: readonly Value[]): Value {
  const given = [...item.fields].filter(([, field]) => field.form === 'value' && !field.computed);
  const roughKey = (value: Value): string =>
    given.map(([name, field]) => keyOf(field.shape, valueAt(value, [name]), 'exact')).join();
  const unused = new MultiMap<string, Value>();
  for (const old of prior) unused.add(roughKey(old), old);
  return config.map((wanted) => {
    const key = roughKey(wanted);
    const match = [...unused.get(key)].find((old) => sameTyped(item, propose(item, old, wanted), old, 'exact'));
    if (match === undefined) return propose(item, null, wanted);
    unused.delete(key, match);
    return match;
  });
}

/**
 * Builds the proposed new state. It is the typed config, with the prior value of each computed attribute that
 * the config leaves out.
 */
export function propose(shape: Shape, prior: Value, config: Value): Value {
  if (shape.kind === 'set' && shape.item.kind === 'object' && isList(config)) {
    return proposeSet(shape.item, isList(prior) ? prior : [], config);
  }
  return mapChildren(config, (part, key) => {
    const field = shape.kind === 'object' ? shape.fields.get(String(key)) : undefined;
    const old = valueAt(prior, [key]) ?? null;
    return field ? proposeField(field, old, part) : propose(childShape(shape, key), old, part);
  });
}
