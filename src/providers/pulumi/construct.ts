/** Has a provider build one of its components, in a process of its own. It declares the children to a monitor. */
import { isMapping, mapChildren, reveal, UNKNOWN, type Mapping, type Value } from '../../core/value.js';
import type { Answer, ConstructRequest } from '../../plugin/provider-contract.js';
import { fromStruct } from '../../pulumi/struct.js';
import { SIGNATURE, signatureOf, SIGNATURES } from '../../pulumi/values.js';
import { catchFailure } from '../catch-failure.js';
import { confinedEnvironment, NO_STUB } from '../process/confined-environment.js';
import { fixAssets, signAssets } from './assets.js';
import { Client } from './client.js';
import { typeIn } from './connect.js';
import type { Launch } from './plugin-process.js';
import type { PackageTypes } from './schema.js';
import { viewOf } from './stored-object.js';

/** Only in this form does every SDK hand an unknown to a component as an output. */
function withOutputs(value: Value): Value {
  return reveal(value) === UNKNOWN ? { [SIGNATURE]: SIGNATURES.output } : mapChildren(value, withOutputs);
}

/** A child that is among the outputs stands for its id. */
function withIds(value: Value): Value {
  if (!isMapping(value) || signatureOf(value) !== SIGNATURES.resource) return mapChildren(value, withIds);
  return value['id'] === undefined ? (value['urn'] ?? null) : value['id'] || UNKNOWN;
}

export async function construct(
  launch: Launch,
  types: PackageTypes,
  request: ConstructRequest,
): Promise<Answer<Mapping>> {
  const { name, inputs, config, monitor, context } = request;
  const env = config ? context.env : confinedEnvironment(context.env, NO_STUB);
  const client = new Client({ ...launch, env }, types, config, context);
  try {
    return await catchFailure([client.settings, inputs], async () => {
      const { token: type, schema } = typeIn(types.components, request.type);
      const declaration = { fields: schema.inputs };
      const given = withOutputs(signAssets(fixAssets(inputs, declaration, context.files), declaration)) as Mapping;
      const { plugin, struct } = await client.running();
      const { project, stack, signal } = context;
      // Only in a preview does an SDK keep unknown values apart from missing ones.
      const how = { organization: 'organization', dryRun: true, acceptsOutputValues: true };
      const { state } = await plugin.call(
        'Construct',
        { project, stack, type, name, monitor, inputs: struct(given), ...how },
        signal,
      );
      return viewOf(withIds(fromStruct(state)) as Mapping, schema.outputs);
    });
  } finally {
    await client.close();
  }
}
