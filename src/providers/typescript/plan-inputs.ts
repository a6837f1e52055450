import { conform } from '../../core/conform.js';
import { childDeclaration, type Declaration } from '../../core/declaration.js';
import { valueAt } from '../../core/path.js';
import {
  entriesOf,
  fieldOf,
  identical,
  isList,
  isMapping,
  keysOf,
  mapChildren,
  Secret,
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

/** Undefined removes the part. A value that is not known stays so. */
function withPart(value: Value | undefined, [step, ...rest]: readonly string[], part?: Value): Value | undefined {
  if (step === undefined) return part;
  if (value instanceof Secret) return secret(withPart(value.reveal(), [step, ...rest], part) ?? null);
  if (value === undefined || !isMapping(value)) return value;
  return withFields(value, [[step, withPart(fieldOf(value, step), rest, part)]]);
}

/** The inputs with each derived one in place. Every `derive` hook sees the inputs as they were given. */
export function deriveInputs(scope: HookScope): Mapping {
  const { definition, name: subject } = scope.type;
  let { inputs } = scope;
  for (const [name, hook] of entriesOf(definition.derive ?? {})) {
    // A hook for one field, such as `metadata.labels`, leaves the others known where it reads an unknown.
    const path = Object.hasOwn(definition.inputs, name) ? [name] : name.split('.');
    const declaration = path.reduce<Declaration | undefined>((outer, step) => outer && childDeclaration(outer, step), {
      fields: definition.inputs,
    });
    if (!hook || !declaration) continue;
    const { value, secretsRead } = runHook(scope, `derive.${name}`, hook);
    const tainted = value !== undefined && value !== null && secretsRead.length > 0;
    const marked = tainted ? markDerived(value, valueAt(scope.inputs, path), JSON.stringify(secretsRead)) : value;
    inputs = withPart(inputs, path, conform(marked, declaration, subject, { lenient: true }).value) as Mapping;
  }
  return inputs;
}
