import { Failure } from '../../core/diagnostic.js';
import type { Mapping } from '../../core/value.js';
import type { Answer } from '../../plugin/provider-contract.js';
import { withInputs } from './check-inputs.js';
import { checkResponse } from './read-diagnostics.js';
import type { ProviderClient } from './provider-client.js';
import { withoutUnknowns } from './stored-object.js';
import { decodeValue, encodeValue } from './values/codec.js';
import { markOutputs } from './values/mark-secrets.js';
import { toView } from './values/to-view.js';

/** Reads a data source. */
export async function lookUp(
  client: ProviderClient,
  name: string,
  written: Mapping,
  signal: AbortSignal,
): Promise<Answer<Mapping>> {
  const shape = client.schema.dataSources.get(name)?.shape;
  if (!shape) {
    const message = `the Terraform provider ${client.launch.source} has no data source ${name}`;
    return { ok: false, problems: [{ code: 'provider-error', message }] };
  }
  return withInputs({ name, shape, written, secrets: [client.config] }, async (checked) => {
    const request = { type: name, config: encodeValue(shape, checked.typed) };
    checkResponse(await client.call('validateData', request, signal), checked, 'invalid-value');
    const response = await client.call('readData', request, signal);
    checkResponse(response, checked);
    const state = withoutUnknowns(decodeValue(shape, response.state));
    if (state === null) throw new Failure({ code: 'not-found', message: `${name} found nothing` });
    return markOutputs(shape, toView(shape, state), checked.inputs, [client.config]);
  });
}
