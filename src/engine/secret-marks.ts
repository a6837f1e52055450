/** Providers see plain values, so what they give back has to be marked again. */
import { valueAt } from '../core/path.js';
import { copyMarks, Redactor } from '../core/redaction.js';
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

/** Marks the texts that hold one of the redactor's secrets, but not those that `before` already had in the open. */
export function markNewText<T extends Value>(value: T, before: Value | undefined, redactor: Redactor): T {
  if (redactor.isEmpty || sameValue(value, before)) return value;
  if (typeof value !== 'object' || before === undefined) return redactor.mark(value) as T;
  return mapChildren(value, (child, key) => markNewText(child, valueAt(before, [key]), redactor)) as T;
}

/**
 * The last resort, for a secret that came by a way which nothing could follow. A short one may be an everyday word, so
 * its text alone says nothing.
 */
const SHORTEST_FROM_ELSEWHERE = 10;

function markElsewhere(outputs: Mapping, before: Mapping | undefined, known: Redactor): Mapping {
  return mapChildren(outputs, (output, name) =>
    sameValue(output, valueAt(before, [name])) ? output : known.mark(output, SHORTEST_FROM_ELSEWHERE),
  ) as Mapping;
}

/** A name under `additionalSecretOutputs` may be that of a property, which expressions read in the same way. */
export function markNamed(inputs: Mapping, names: readonly string[] = []): Mapping {
  if (names.length === 0) return inputs;
  return mapChildren(inputs, (input, name) => (names.includes(String(name)) ? secret(input) : input)) as Mapping;
}

export interface MarkSources {
  /** What the provider was given. */
  readonly inputs: Mapping;
  readonly config: Mapping;
  /** The object before the call. What was secret in it stays so. */
  readonly prior?: RealObject | undefined;
  readonly secretOutputs?: readonly string[] | undefined;
  /** Knows the run's other secrets, which a result may have picked up from elsewhere, as from a file. */
  readonly known?: Redactor | undefined;
}

/** Marks every part of a provider's result that is secret by its path, by its text, or by the program's wish. */
export function markResult<T extends RealObject | PlannedObject>(plain: T, sources: MarkSources): T {
  const { inputs, config, prior, secretOutputs, known } = sources;
  const result =
    known && !known.isEmpty ? { ...plain, outputs: markElsewhere(plain.outputs, prior?.outputs, known) } : plain;
  const given = [inputs, config, result.inputs, result.outputs, prior?.inputs ?? null, prior?.outputs ?? null];
  if (!secretOutputs?.length && !containsSecret(given) && !(prior?.id instanceof Secret)) return result;

  const wished = (secretOutputs ?? []).map((name) =>
    name === 'id' ? result.id : [fieldOf(result.outputs, name) ?? null, fieldOf(result.inputs, name) ?? null],
  );
  const redactor = new Redactor(given, prior?.id ?? null, secret(wished));
  const outputs = mapChildren(result.outputs, (output, name) => {
    if (secretOutputs?.includes(String(name))) return secret(output);
    return redactor.mark(copyMarks(output, prior && fieldOf(prior.outputs, String(name))));
  });
  const claims = 'action' in result && {
    claim: result.claim && redactor.mark(result.claim),
    parent: result.parent && redactor.mark(result.parent),
  };
  const marked = markNamed(markNewText(copyMarks(result.inputs, inputs), inputs, redactor), secretOutputs);
  return {
    ...result,
    ...claims,
    id: secretOutputs?.includes('id') ? secret(result.id) : redactor.mark(result.id),
    inputs: marked,
    outputs,
  };
}

/** The same for a lookup's one mapping. */
export function markLookup(value: Mapping, inputs: Mapping, config: Mapping, known: Redactor): Mapping {
  // An id may be made of the inputs in some encoding that no search for their text would find.
  const withId = containsSecret(inputs) && value.id !== undefined ? { ...value, id: secret(value.id) } : value;
  return markNewText(
    copyMarks(markElsewhere(withId, inputs, known), inputs),
    inputs,
    new Redactor(inputs, config, value),
  );
}
