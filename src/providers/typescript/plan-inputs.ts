import { conform } from '../../core/conform.js';
import {
  entriesOf,
  fieldOf,
  identical,
  isList,
  isMapping,
  keysOf,
  mapChildren,
  secret,
  withFields,
  type Mapping,
  type Value,
} from '../../core/value.js';
import { runHook, type HookScope } from './run-hook.js';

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
