import { Failure } from '../../core/diagnostic.js';
import { copyMarks } from '../../core/redaction.js';
import { fieldOf, keysOf, reveal, sameValue, withFields, type Mapping } from '../../core/value.js';
import type { RealObject } from '../../plugin/provider-contract.js';
import { fromStruct } from '../../pulumi/struct.js';
import { unlessUnimplemented, type Client } from './client.js';
import type { PulumiType } from './schema.js';
import { identify, notesOf, packNotes, viewOf } from './stored-object.js';

/** The program's inputs, with the value that was found wherever the provider reports a change. */
function inputsAfter({ schema }: PulumiType, written: Mapping, before: Mapping, after: Mapping): Mapping {
  const [old, now] = [viewOf(before, schema.inputs), viewOf(after, schema.inputs, before)];
  const changed = keysOf(schema.inputs).filter((name) => !sameValue(fieldOf(old, name), fieldOf(now, name)));
  return withFields(
    written,
    changed.map((name) => [name, fieldOf(now, name)]),
  );
}

/** Undefined if the provider says that it is gone, which it does with an empty id. */
export async function readObject(
  client: Client,
  type: PulumiType,
  prior: RealObject,
  signal: AbortSignal,
): Promise<RealObject | undefined> {
  const { plugin, struct } = await client.running();
  const notes = notesOf(type, prior);
  const resource = identify(client.context, type.token, notes.name);
  const request = {
    ...resource,
    id: reveal(prior.id) as string,
    state: struct(notes.state),
    olds: struct(notes.checked),
  };
  const found = await plugin.call('Read', request, signal).catch(unlessUnimplemented);
  if (!found) return prior;
  if (!found.id) return undefined;
  const state = copyMarks(fromStruct(found.state), notes.state);
  const checked = found.inputs ? copyMarks(fromStruct(found.inputs), notes.checked) : notes.checked;
  // A provider that returns no inputs shows a change only in the outputs of the same names.
  const [before, after] = sameValue(checked, notes.checked) ? [notes.state, state] : [notes.checked, checked];
  const seen = inputsAfter(type, prior.inputs, before, after);
  const written = withFields(
    seen,
    keysOf(seen)
      .filter((name) => !Object.hasOwn(prior.inputs, name) && !Object.hasOwn(checked, name))
      .map((name) => [name, undefined]),
  );
  return {
    id: copyMarks<RealObject['id']>(found.id, prior.id),
    inputs: written,
    outputs: viewOf(state, type.schema.outputs, checked),
    private: packNotes({ ...notes, checked, state }),
  };
}

export async function importObject(
  client: Client,
  type: PulumiType,
  id: string,
  signal: AbortSignal,
): Promise<RealObject | undefined> {
  const { plugin } = await client.running();
  const name = 'imported';
  const request = { ...identify(client.context, type.token, name), id };
  const found = await plugin.call('Read', request, signal).catch(unlessUnimplemented);
  if (found?.id === '') return undefined;
  const state = fromStruct(found?.state ?? null);
  // Without a Read of its own, a provider gives back the id that it was sent, whether or not there is such an object.
  if (!found?.inputs || keysOf(state).length === 0) {
    const hint = 'Its provider has no way to read one that exists.';
    throw new Failure({ code: 'provider-error', message: `${type.token} cannot be imported`, hint });
  }
  const checked = fromStruct(found.inputs);
  return {
    id: found.id,
    inputs: viewOf(checked, type.schema.inputs, state),
    outputs: viewOf(state, type.schema.outputs, checked),
    private: packNotes({ name, checked, state }),
  };
}
