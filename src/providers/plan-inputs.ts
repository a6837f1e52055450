import { conform } from '../core/conform.js';
import {
  entriesOf,
  fieldOf,
  identical,
  isList,
  isMapping,
  keysOf,
  mapChildren,
  secret,
  type Mapping,
  type Value,
} from '../core/value.js';
import type { PlanRequest } from '../plugin/provider-contract.js';
import { generateName } from './generate-name.js';
import { withFields } from './plugin-values.js';
import type { Bound } from './resource-type.js';
import { runHook, type HookScope } from './run-hook.js';

export interface Named {
  readonly inputs: Mapping;
  readonly generatedName?: string | undefined;
}

/** A name that is left out stays what it is, and is generated only for a new object. */
export function fillName({ definition, instance }: Bound, request: PlanRequest): Named {
  const { inputs, prior, address, mark } = request;
  const { naming } = definition;
  const input = naming?.input ?? 'name';
  if (!naming || fieldOf(inputs, input) !== undefined) return { inputs };
  const { project, stack } = instance.context;
  const name =
    (prior && fieldOf(prior.inputs, input)) ??
    request.generatedName ??
    generateName({ project, stack, address, mark }, naming);
  return { inputs: withFields(inputs, [[input, name]]), generatedName: typeof name === 'string' ? name : undefined };
}

/** Marks all of a value that was derived from secrets, but for the parts that the user gave openly in the same place. */
function markDerived(derived: Value, given: Value | undefined, secretText: string): Value {
  if (identical(derived, given)) return derived;
  if (isList(derived) && isList(given)) {
    return derived.map((item, index) => markDerived(item, given[index], secretText));
  }
  if (!isMapping(derived) || !isMapping(given)) return secret(derived);
  const keyFromSecret = keysOf(derived).some((key) => !Object.hasOwn(given, key) && secretText.includes(key));
  if (keyFromSecret) return secret(derived);
  return mapChildren(derived, (field, key) => markDerived(field, fieldOf(given, String(key)), secretText));
}

/** The inputs with each derived one in place. Every `derive` hook sees the inputs as they were given. */
export function deriveInputs(scope: HookScope): Mapping {
  const { definition, name: subject } = scope.type;
  if (!definition.derive) return scope.inputs;
  const changes = entriesOf(definition.derive).flatMap(([name, hook]) => {
    const declaration = fieldOf(definition.inputs, name);
    if (!hook || !declaration) return [];
    const { value, secretsRead } = runHook(scope, `derive.${name}`, hook);
    const tainted = value !== undefined && value !== null && secretsRead.length > 0;
    const marked = tainted ? markDerived(value, fieldOf(scope.inputs, name), JSON.stringify(secretsRead)) : value;
    return [[name, conform(marked, declaration, subject, { lenient: true }).value] as const];
  });
  return withFields(scope.inputs, changes);
}
