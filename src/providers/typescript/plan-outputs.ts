import { conform } from '../../core/conform.js';
import { declarationOf, isRequired, type Declaration, type Declarations } from '../../core/declaration.js';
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
function filledIn(given: Value | undefined, real: Value | undefined, path: readonly string[]): Value | undefined {
  const [step, ...rest] = path;
  const within = (key: string | number): Value | undefined => (real === UNKNOWN ? real : valueAt(real, [key]));
  if (step === undefined || given === undefined) return given ?? (step === undefined ? real : undefined);
  if (isList(given)) return given.map((item, index) => filledIn(item, within(index), rest) ?? item);
  return isMapping(given) ? withFields(given, [[step, filledIn(fieldOf(given, step), within(step), rest)]]) : given;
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
    const { echoes, from, fills = [] } = declaration;
    const echoed = echoes === undefined ? undefined : fieldOf(inputs, echoes);
    const isOwn = echoes === undefined || (declaration.filledIn && echoed === undefined);
    let value = isOwn ? valueOf(name, declaration) : echoed;
    for (const path of fills) value = filledIn(value, reveal(valueOf(name, declaration) ?? {}), path.split('.'));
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

export function planOutputs({ type, inputs }: HookScope, predictions: Predictions, basis: OutputBasis): Mapping {
  const { outputs } = type.definition;
  const incomplete = basis.action === 'update' && lacksOutputs(outputs, basis.prior);
  return buildOutputs(outputs, inputs, (name, { stable, from }) => {
    if (predictions.has(name)) return predictions.get(name);
    if (basis.action === 'create') return UNKNOWN;
    const before = fieldOf(basis.prior, name);
    const stays = basis.action === 'none' || stable || from?.every((input) => !basis.changed.includes(input));
    return stays && !(incomplete && before === undefined) ? before : UNKNOWN;
  });
}
