/** The parts of `forEach` and `when` in code. They become the same keys that a block has in YAML. */
import { entriesOf, mappingOf } from '../core/value.js';
import { callSite, outputFrom } from './output.js';
import { isPlainObject, snapshotOf } from './plain-data.js';
import { recipeOf, type CallSite, type Snapshot } from './recipe.js';

/** One call of `forEach`. Its `site` is also its identity. */
export interface Loop {
  readonly items: Snapshot;
  readonly key: Snapshot | undefined;
  readonly site: CallSite;
}

/** Returns the loop, and the `each` that its function is called with. */
export function openLoop(items: unknown, options: unknown): { loop: Loop; each: unknown } {
  const site = callSite();
  const whole = outputFrom<{ key: unknown; value: unknown }>({ kind: 'each', loop: site, name: undefined });
  const each = { key: whole.key, value: whole.value };
  const { key, ...others } = (options ?? {}) as { key?: unknown };
  if (Object.keys(others).length > 0 || (key !== undefined && typeof key !== 'function')) {
    throw new TypeError('the only option of forEach is a function for the key, as in { key: (each) => each.value.id }');
  }
  return { loop: { items: snapshotOf(items), key: key && snapshotOf(key(each)), site }, each };
}

/** Turns what the loop's function returned for one item into the same for all items, by key. */
export function loopResult(returned: unknown, site: CallSite): unknown {
  if (returned === undefined) return undefined;
  if (isPlainObject(returned))
    return mappingOf(entriesOf(returned).map(([name, part]) => [name, loopResult(part, site)]));
  const fields: string[] = [];
  let recipe = recipeOf(returned);
  for (; recipe?.kind === 'field'; recipe = recipe.of) fields.unshift(recipe.key);
  if (recipe?.kind !== 'each' || recipe.loop !== site || recipe.name === undefined) {
    throw new TypeError(
      'the function of forEach cannot be async, and can only return its own resources and their fields, or nothing',
    );
  }
  const { name } = recipe;
  return outputFrom(
    fields.length > 0 ? { kind: 'column', name, fields, site } : { kind: 'child', name, key: undefined },
  );
}

/** The option `when`. Any value but true or false is refused, so that a slip cannot switch a resource off. */
export function conditionOf(given: Snapshot, name: string): Snapshot {
  const run = (value: unknown): boolean => {
    if (typeof value === 'boolean') return value;
    throw new TypeError(`the option when of ${name} must be true or false`);
  };
  return { kind: 'output', recipe: { kind: 'apply', of: { kind: 'all', parts: given }, run, site: callSite() } };
}
