import { conform } from '../../core/conform.js';
import {
  declarationOf,
  isRequired,
  takesOtherFields,
  type Declaration,
  type Declarations,
} from '../../core/declaration.js';
import { valueAt } from '../../core/path.js';
import {
  containsSecret,
  entriesOf,
  fieldOf,
  isList,
  isMapping,
  keysOf,
  mappingOf,
  reveal,
  sameValue,
  secret,
  UNKNOWN,
  withFields,
  type Mapping,
  type Value,
} from '../../core/value.js';
import { keepSpelling } from './keep-spelling.js';
import { markedResult, runHook, type HookScope } from './run-hook.js';

/** By output. A hook may also predict that an optional output is absent. */
export type Predictions = ReadonlyMap<string, Value | undefined>;

/** `given`, with the part of `real` at the path if it has none there. */
function fillIn(given: Value | undefined, real: Value | undefined, path: readonly string[]): Value | undefined {
  const [step, ...rest] = path;
  const within = (key: string | number): Value | undefined => (real === UNKNOWN ? real : valueAt(real, [key]));
  if (step === undefined || given === undefined) return given ?? (step === undefined ? real : undefined);
  if (isList(given)) return given.map((item, index) => fillIn(item, within(index), rest) ?? item);
  return isMapping(given) ? withFields(given, [[step, fillIn(fieldOf(given, step), within(step), rest)]]) : given;
}

/** Builds a type's outputs from `valueOf`, with the echoes and secret marks that their declarations ask for. */
export function buildOutputs(
  declarations: Declarations | undefined,
  inputs: Mapping,
  valueOf: (name: string, declaration: Declaration) => Value | undefined,
): Mapping {
  const entries: [string, Value][] = [];
  for (const [name, declared] of entriesOf(declarations ?? {})) {
    const declaration = declarationOf(declared);
    const { echoes, from, filledIn } = declaration;
    const echoed = echoes === undefined ? undefined : fieldOf(inputs, echoes);
    const isOwn = echoes === undefined || (filledIn === true && echoed === undefined);
    let value = isOwn ? valueOf(name, declaration) : echoed;
    for (const path of typeof filledIn === 'object' ? filledIn : [])
      value = fillIn(value, reveal(valueOf(name, declaration) ?? {}), path.split('.'));
    if (value === undefined) continue;
    const hidden = declaration.secret || from?.some((input) => containsSecret(fieldOf(inputs, input)));
    entries.push([name, hidden ? secret(value) : value]);
  }
  return mappingOf(entries);
}

/** Runs the `predict` hooks, but not for an output that exists and that no update could change. */
export function predictOutputs(scope: HookScope, prior: Mapping | undefined): Predictions {
  const { predict, outputs = {} } = scope.type.definition;
  const predictions = new Map<string, Value | undefined>();
  for (const [name, hook] of entriesOf(predict ?? {})) {
    if (!hook || !Object.hasOwn(outputs, name)) continue;
    const declaration = declarationOf(outputs[name]);
    const before = prior && fieldOf(prior, name);
    if (declaration.stable && before !== undefined) continue;
    const result = markedResult(runHook(scope, `predict.${name}`, hook));
    const { value } = conform(result, declaration, name, { lenient: true });
    predictions.set(name, value === undefined ? undefined : keepSpelling(value, before, declaration, false));
  }
  return predictions;
}

export function mispredicted(predictions: Predictions, prior: Mapping): string[] {
  return [...predictions].filter(([name, value]) => !sameValue(value, fieldOf(prior, name))).map(([name]) => name);
}

/** True for the outputs of an object whose create was cut short, or that were declared after it was made. */
export function lacksOutputs(declarations: Declarations | undefined, prior: Mapping): boolean {
  return keysOf(declarations ?? {}).some((name) => {
    const declaration = declarationOf(declarations?.[name]);
    return isRequired(declaration) && declaration.echoes === undefined && !Object.hasOwn(prior, name);
  });
}

export type OutputBasis =
  | { readonly action: 'create' }
  | { readonly action: 'none' | 'update'; readonly prior: Mapping; readonly changed: readonly string[] };

function stays({ stable, from }: Declaration, changed: readonly string[]): boolean {
  return Boolean(stable || from?.every((input) => !changed.includes(input)));
}

/** An output that an update may change is unknown, apart from those of its own fields that stay. */
function stayingFields({ fields }: Declaration, before: Value | undefined, changed: readonly string[]): Value {
  if (!fields || takesOtherFields(fields) || !isMapping(before)) return UNKNOWN;
  const planned = entriesOf(fields).map(([name, field]): [string, Value] => {
    const kept = stays(declarationOf(field), changed) ? fieldOf(before, name) : undefined;
    return [name, kept ?? UNKNOWN];
  });
  return planned.some(([, value]) => value !== UNKNOWN) ? mappingOf(planned) : UNKNOWN;
}

export function planOutputs({ type, inputs }: HookScope, predictions: Predictions, basis: OutputBasis): Mapping {
  const { outputs } = type.definition;
  const incomplete = basis.action === 'update' && lacksOutputs(outputs, basis.prior);
  return buildOutputs(outputs, inputs, (name, declaration) => {
    if (predictions.has(name)) return predictions.get(name);
    if (basis.action === 'create') return UNKNOWN;
    const before = fieldOf(basis.prior, name);
    if (incomplete && before === undefined) return UNKNOWN;
    if (basis.action === 'none' || stays(declaration, basis.changed)) return before;
    return stayingFields(declaration, before, basis.changed);
  });
}
