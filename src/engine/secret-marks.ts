/** Providers see plain values, so what they give back has to be marked again. */
import { valueAt } from '../core/path.js';
import { Redactor } from '../core/redaction.js';
import {
  containsSecret,
  fieldOf,
  mapChildren,
  sameValue,
  Secret,
  secret,
  type Mapping,
  type Value,
} from '../core/value.js';
import type { PlannedObject, RealObject } from '../plugin/provider-contract.js';

/** Marks `value` wherever `model` is marked. */
export function copyMarks<T extends Value>(value: T, model: Value | undefined): T {
  if (model instanceof Secret) return secret(value) as T;
  if (!containsSecret(model)) return value;
  return mapChildren(value, (child, key) => copyMarks(child, valueAt(model, [key]))) as T;
}

/** Marks the texts that hold one of the redactor's secrets, but not those that `before` already had in the open. */
export function markNewText<T extends Value>(value: T, before: Value | undefined, redactor: Redactor): T {
  if (redactor.isEmpty || sameValue(value, before)) return value;
  if (typeof value !== 'object' || before === undefined) return redactor.mark(value) as T;
  return mapChildren(value, (child, key) => markNewText(child, valueAt(before, [key]), redactor)) as T;
}

export interface MarkSources {
  /** What the provider was given. */
  readonly inputs: Mapping;
  readonly config: Mapping;
  /** The object before the call. What was secret in it stays so. */
  readonly prior?: RealObject | undefined;
  readonly secretOutputs?: readonly string[] | undefined;
}

/** Marks every part of a provider's result that is secret by its path, by its text, or by the program's wish. */
export function markResult<T extends RealObject | PlannedObject>(result: T, sources: MarkSources): T {
  const { inputs, config, prior, secretOutputs } = sources;
  const given = [inputs, config, result.inputs, result.outputs, prior?.inputs ?? null, prior?.outputs ?? null];
  if (!secretOutputs?.length && !containsSecret(given) && !(prior?.id instanceof Secret)) return result;

  const redactor = new Redactor(given, prior?.id ?? null);
  const outputs = mapChildren(result.outputs, (output, name) => {
    if (secretOutputs?.includes(String(name))) return secret(output);
    return redactor.mark(copyMarks(output, prior && fieldOf(prior.outputs, String(name))));
  });
  const claims = 'action' in result && {
    claim: result.claim && redactor.mark(result.claim),
    parent: result.parent && redactor.mark(result.parent),
  };
  const marked = markNewText(copyMarks(result.inputs, inputs), inputs, redactor);
  return { ...result, ...claims, id: redactor.mark(result.id), inputs: marked, outputs };
}

/** The same for a lookup's one mapping. */
export function markLookup(value: Mapping, inputs: Mapping, config: Mapping): Mapping {
  return markNewText(copyMarks(value, inputs), inputs, new Redactor(inputs, config, value));
}
