/** Fills in the unknown parts of a typed state. */
import { valueAt, type Path } from '../../../core/path.js';
import { mapChildren, reveal, UNKNOWN, type Mapping, type Value } from '../../../core/value.js';
import { hexOf, inventValue, type Inventor } from '../../simulated/invent.js';
import { namingOf } from '../facts/naming.js';
import type { ProviderClient } from '../provider-client.js';
import { declareShape } from '../schema/declare.js';
import { childShape, isSingle, viewShape, type ObjectShape, type Shape } from '../schema/shape.js';
import { resourceType } from '../stored-object.js';
import { toTyped } from '../values/to-typed.js';
import { toView } from '../values/to-view.js';
import { textIn, type Recipe, type Subject } from './recipe.js';

export interface Rehearsing {
  readonly client: ProviderClient;
  readonly recipe: Recipe | undefined;
  readonly settings: Mapping;
  readonly probe: (type: string, id: string) => Promise<string>;
}

/** Replaces each unknown by what `fill` gives. `path` is that of the view, in which a single block has no position. */
export function fillUnknowns(
  shape: Shape,
  typed: Value,
  fill: (shape: Shape, path: Path, isSetting: boolean) => Value,
  path: Path = [],
  isSetting = false,
): Value {
  if (typed === UNKNOWN) return fill(shape, path, isSetting);
  return mapChildren(typed, (part, key) => {
    const settable = shape.kind === 'object' ? shape.fields.get(String(key))?.settable : isSetting;
    return fillUnknowns(childShape(shape, key), part, fill, isSingle(shape) ? path : [...path, key], settable === true);
  });
}

function isInSet(shape: Shape, [step, ...rest]: Path): boolean {
  return step !== undefined && (shape.kind === 'set' || isInSet(childShape(viewShape(shape), step), rest));
}

/** The name that the program gives, or else one like those that providers make up. */
function ownName(
  client: ProviderClient,
  type: string,
  view: Mapping,
  hex: string,
): readonly [Path, string] | undefined {
  const path = client.schema.resources.get(type) ? namingOf(resourceType(client, type)).name : ['name'];
  if (!path) return undefined;
  const prefix = textIn(view, `${path[0]}_prefix`) ?? textIn(view, 'metadata', 'generate_name') ?? 'terraform-';
  const name = valueAt(view, path) === UNKNOWN ? prefix + hex.slice(0, 12) : textIn(view, ...path);
  return name === undefined ? undefined : [path, name];
}

export interface Invented {
  /** What the provider is given later. It has null where only a placeholder could be invented. */
  readonly forProvider: Value;
  readonly forProgram: Value;
}

export async function inventState(
  { client, recipe, settings, probe }: Rehearsing,
  { name: type, shape }: { readonly name: string; readonly shape: ObjectShape },
  typed: Value,
  seed: string,
  isLookup = false,
): Promise<Invented> {
  const [view, hex] = [toView(shape, typed) as Mapping, hexOf(seed)];
  const [namePath, name] = ownName(client, type, view, hex) ?? [];
  const fields = client.schema.identities.get(type)?.shape.fields;
  const identity = fields && [...fields.keys()];
  const subject: Subject = {
    type,
    shape,
    identity,
    view,
    name,
    hex,
    settings,
    dir: client.launch.dir,
    probe: (id, other = type) => probe(other, id),
  };
  const outputs = { id: `sandbox-${hex.slice(0, 8)}`, ...(await recipe?.outputs(subject)) };
  const known: Inventor['known'] = (path, key, own) => {
    const whole = valueAt(outputs, path);
    // A mapping in `outputs` may give only some of an object's fields.
    if (whole !== undefined) return whole;
    return path.join() === namePath?.join() ? name : recipe?.byName?.(key, own, subject);
  };
  // A lookup also fills in the arguments that were left out, although its schema does not call them computed.
  const isAnswered = (key: string | number): boolean =>
    isLookup && childShape(shape, key).kind === 'string' && textIn(outputs, key) !== undefined;
  const open = mapChildren(typed, (part, key) => (part === null && isAnswered(key) ? UNKNOWN : part));
  const filled = (withoutPlaceholders: boolean): Value =>
    fillUnknowns(shape, open, (part, path, isSetting) => {
      // A provider matches the items of a set by a hash of their settings, which an invented one would change.
      const isHashed = withoutPlaceholders && isSetting && isInSet(shape, path);
      const invented = inventValue(
        declareShape(part, 'outputs'),
        path,
        { seed, known: isHashed ? undefined : known, withoutPlaceholders },
        isSetting,
      );
      // Providers take a block that is null for one that is still to be computed.
      return toTyped(part, reveal(invented)) ?? (isSingle(part) ? [] : null);
    });
  return { forProvider: filled(true), forProgram: filled(false) };
}
