import { Failure } from '../../core/diagnostic.js';
import type { Mapping, Value } from '../../core/value.js';
import type { Answer } from '../../plugin/provider-contract.js';
import { withInputs, type CheckedInputs } from './check-inputs.js';
import { checkResponse } from './read-diagnostics.js';
import type { ProviderClient } from './provider-client.js';
import { withoutUnknowns } from './stored-object.js';
import { decodeValue, encodeValue } from './values/codec.js';
import { markOutputs } from './values/mark-secrets.js';
import { toView } from './values/to-view.js';

async function readData(client: ProviderClient, checked: CheckedInputs, signal: AbortSignal): Promise<Value> {
  const { name, shape, typed } = checked;
  const response = await client.call('readData', { type: name, config: encodeValue(shape, typed) }, signal);
  checkResponse(response, checked);
  return withoutUnknowns(decodeValue(shape, response.state));
}

/** Validates a data source's inputs and reads it. `read` gives its typed state. */
export async function lookUp(
  client: ProviderClient,
  name: string,
  written: Mapping,
  signal: AbortSignal,
  read: typeof readData = readData,
): Promise<Answer<Mapping>> {
  const shape = client.schema.dataSources.get(name)?.shape;
  if (!shape) {
    const message = `the Terraform provider ${client.launch.source} has no data source ${name}`;
    return { ok: false, problems: [{ code: 'provider-error', message }] };
  }
  return withInputs({ name, shape, written, secrets: [client.config] }, async (checked) => {
    const request = { type: name, config: encodeValue(shape, checked.typed) };
    checkResponse(await client.call('validateData', request, signal), checked, 'invalid-value');
    const state = await read(client, checked, signal);
    if (state === null) throw new Failure({ code: 'not-found', message: `${name} found nothing` });
    return markOutputs(shape, toView(shape, state), checked.inputs, [client.config]);
  });
}
