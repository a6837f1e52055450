import { Failure } from '../../core/diagnostic.js';
import { containsSecret, mapChildren, sameValue, secret, type Mapping } from '../../core/value.js';
import type { Answer, Connection, LookupRequest } from '../../plugin/provider-contract.js';
import { fromStruct } from '../../pulumi/struct.js';
import { catchFailure } from '../catch-failure.js';
import { applyObject } from './apply-object.js';
import { fixAssets, signAssets } from './assets.js';
import { requireValid, type Client } from './client.js';
import { UNKNOWN_FACTS } from './plan-from-schema.js';
import { planObject } from './plan-object.js';
import { importObject, readObject } from './read-object.js';
import type { PulumiType } from './schema.js';
import { secretsOf, viewOf } from './stored-object.js';

/** State may name a type that this version of the provider does not have. */
export function typeIn<Schema>(
  types: { get(name: string): PulumiType<Schema> | undefined },
  name: string,
): PulumiType<Schema> {
  const type = types.get(name);
  if (type) return type;
  const hint = 'Use the version of the provider that made it.';
  throw new Failure({ code: 'unknown-type', message: `this version of the provider has no type ${name}`, hint });
}

async function lookUp(client: Client, { type: name, inputs, signal }: LookupRequest): Promise<Mapping> {
  const { token, schema } = typeIn(client.types.functions, name);
  const { plugin, struct } = await client.running();
  const declaration = { fields: schema.inputs };
  const args = struct(signAssets(fixAssets(inputs, declaration, client.context.files), declaration));
  const answer = await plugin.call('Invoke', { token, args }, signal);
  requireValid(answer, `${client.context.name}:${name}`);
  const outputs = viewOf(fromStruct(answer.values), schema.outputs, inputs);
  // Any part of the result may have been computed from a secret.
  return { ...inputs, ...(containsSecret(inputs) ? (mapChildren(outputs, secret) as Mapping) : outputs) };
}

export async function connect(client: Client): Promise<Answer<Connection>> {
  const { settings } = client;
  const started = await catchFailure([settings], () => client.running());
  if (!started.ok) return started;
  const typeOf = (name: string): PulumiType => typeIn(client.types.resources, name);
  const connection: Connection = {
    place: undefined,
    plan: (request) =>
      catchFailure([settings, request.inputs, secretsOf(request.prior)], () =>
        planObject(client, typeOf(request.type), request),
      ),
    async apply(request) {
      const result = await catchFailure([], () => applyObject(client, typeOf(request.type), request));
      return result.ok ? result.value : { outcome: 'failed', problems: result.problems };
    },
    read: ({ type, prior, signal }) =>
      catchFailure([settings, secretsOf(prior)], () => readObject(client, typeOf(type), prior, signal)),
    import: ({ type, id, signal }) => catchFailure([settings], () => importObject(client, typeOf(type), id, signal)),
    find: () => Promise.resolve({ ok: true, value: { status: 'cannot-tell' } }),
    lookup: (request) => catchFailure([settings, request.inputs], () => lookUp(client, request)),
    // Nothing says that a provider's ids are unique.
    sameObject: (_type, a, b) => Promise.resolve(sameValue(a.outputs, b.outputs) || 'unknown'),
    factsOf: () => UNKNOWN_FACTS,
    close: () => client.close(),
  };
  return { ok: true, value: connection };
}
