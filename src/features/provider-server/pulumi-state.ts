/** How an object is kept in Pulumi's state: its inputs and outputs side by side, and the rest under a hidden key. */
import { Failure } from '../../core/diagnostic.js';
import { copyMarks, Redactor } from '../../core/redaction.js';
import {
  entriesOf,
  mappingOf,
  reveal,
  Secret,
  secret,
  withFields,
  type Mapping,
  type Value,
} from '../../core/value.js';
import type { Ownership, RealObject, TypeSchema } from '../../plugin/provider-contract.js';
import { fromPulumi, toPulumi } from '../../pulumi/values.js';
import { RESERVED_OUTPUTS } from './package.js';

export interface Kept {
  readonly object: RealObject;
  readonly mark: string;
  /** Its create did not finish. */
  readonly incomplete?: boolean | undefined;
}

/**
 * Pulumi does not show a key that starts with two underscores. Its value is secret, since it repeats outputs that the
 * program may name under `additionalSecretOutputs`, of which a provider is not told.
 */
const HIDDEN = '__drystone';
const FORMAT = 1;

/** Providers see plain values, so a result is secret wherever it is declared so, repeats an input, or holds a secret. */
export function marked<T extends Pick<RealObject, 'inputs' | 'outputs'> & { readonly id: Value }>(
  result: T,
  inputs: Mapping,
  others: Value,
): T {
  const redactor = new Redactor(inputs, others, result.inputs, result.outputs);
  const { id, outputs } = result;
  return {
    ...result,
    id: redactor.mark(id),
    inputs: copyMarks(result.inputs, inputs),
    outputs: redactor.mark(outputs),
  };
}

export function visible({ outputs: declared }: TypeSchema, inputs: Mapping, outputs: Mapping): Mapping {
  const shown = entriesOf(inputs).filter(([name]) => !Object.hasOwn(declared, name));
  return mappingOf([...shown, ...entriesOf(outputs)].filter(([name]) => !RESERVED_OUTPUTS.has(name)));
}

/** Pulumi cannot keep an id secret, so the mark stands in for one that is. */
export function toState(schema: TypeSchema, { object, mark, incomplete }: Kept): { id: string; state: Mapping } {
  const { id, inputs, outputs, ownership } = object;
  const hidden = withFields({ format: FORMAT, id, mark, inputs, outputs }, [
    ['ownership', ownership && withFields({}, Object.entries(ownership))],
    ['incomplete', incomplete || undefined],
  ]);
  return {
    id: id instanceof Secret ? mark : id,
    state: { ...visible(schema, inputs, outputs), [HIDDEN]: secret(JSON.stringify(toPulumi(hidden))) },
  };
}

/** Undefined for a state that this server did not write, as in an import. */
export function fromState(state: Mapping): Kept | undefined {
  const text = reveal(state[HIDDEN] ?? null);
  if (typeof text !== 'string') return undefined;
  const hidden = fromPulumi(JSON.parse(text) as Value) as Mapping;
  if (hidden['format'] !== FORMAT) {
    const message = 'this resource was recorded by a newer version of Drystone';
    throw new Failure({ code: 'provider-error', message, hint: 'Upgrade Drystone.' });
  }
  const { id, inputs, outputs, mark = null, ownership, incomplete } = hidden;
  const object = { id, inputs, outputs, ownership: ownership && (reveal(ownership) as Ownership) } as RealObject;
  return { object, mark: reveal(mark) as string, incomplete: incomplete === true };
}
