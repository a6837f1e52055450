import { Failure } from '../../core/diagnostic.js';
import { containsSecret, mapChildren, sameValue, secret, type Mapping } from '../../core/value.js';
import type { Answer, Connection, Fact, LookupRequest, RealObject } from '../../plugin/provider-contract.js';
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

/** What pulumi-random gives each password, and the Terraform bridge each object of a type that has no id. */
const NO_ID = ['none', 'missing ID'];

/** Nothing says that a provider's ids are unique, but two records of one object read back alike. */
async function sameObject(client: Client, name: string, a: RealObject, b: RealObject): Promise<Fact> {
  if (sameValue(a.outputs, b.outputs)) return true;
  const read = await catchFailure([], () =>
    Promise.all(
      [a, b].map((one) => readObject(client, typeIn(client.types.resources, name), one, client.context.signal)),
    ),
  );
  const [one, other] = read.ok ? read.value : [];
  if (!one || !other) return 'unknown';
  if (sameValue(one.outputs, other.outputs)) return true;
  return NO_ID.some((id) => sameValue(id, a.id)) ? false : 'unknown';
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
    sameObject: (type, a, b) => sameObject(client, type, a, b),
    factsOf: () => UNKNOWN_FACTS,
    close: () => client.close(),
  };
  return { ok: true, value: connection };
}
