/**
 * Converts between a provider's state and a `RealObject`. The exact state is kept, encrypted, in the object's
 * `private`.
 */
import { Failure } from '../../core/diagnostic.js';
import { containsUnknown, mapChildren, reveal, secret, UNKNOWN } from '../../core/value.js';
import type { Json, Mapping, Secret, Value } from '../../core/value.js';
import type { RealObject } from '../../plugin/provider-contract.js';
import { idOf } from './facts/id-of.js';
import type { Message, Request, WireObject } from './protocol/messages.js';
import { checkResponse } from './read-diagnostics.js';
import type { Schema } from './schema/provider-schema.js';
import type { ProviderClient } from './provider-client.js';
import { decodeValue, encodeValue } from './values/codec.js';
import { markOutputs } from './values/mark-secrets.js';
import { keepBlanks, toView } from './values/to-view.js';

export interface Stored {
  /** The version of the provider that wrote it. Left out if that is not known. */
  readonly writer?: string | undefined;
  readonly schemaVersion: number;
  readonly state: Value;
  /** In base64. */
  readonly private?: string | undefined;
  readonly identity?: { readonly version: number; readonly data: Json } | undefined;
  /** True if it was found after a create that never replied. The create did not fail, so an update can finish it. */
  readonly recovered?: boolean | undefined;
  /** The tags with another stack's mark, by attribute. They have been taken out of `state`. */
  readonly hiddenTags?: Mapping | undefined;
}

/** One resource type of a running provider. */
export interface ResourceType extends Schema {
  readonly client: ProviderClient;
  readonly name: string;
}

export function resourceType(client: ProviderClient, name: string): ResourceType {
  const schema = client.schema.resources.get(name);
  if (schema) return { ...schema, client, name };
  const message = `version ${client.version} of the Terraform provider ${client.launch.source} has no type ${name}`;
  const hint =
    'Use a version of the provider that has it, or remove the resource from the state with "drystone state forget".';
  throw new Failure({ code: 'provider-error', message, hint });
}

export function seal(notes: object): Secret {
  return secret(JSON.stringify(notes));
}

export function unseal<T>(notes: Secret): T {
  return JSON.parse(notes.reveal() as string) as T;
}

export const toBase64 = (bytes: Uint8Array | undefined): string | undefined =>
  bytes?.length ? Buffer.from(bytes).toString('base64') : undefined;
export const fromBase64 = (text: string | undefined): Buffer => Buffer.from(text ?? '', 'base64');

export function withoutUnknowns(value: Value): Value {
  return value === UNKNOWN ? null : mapChildren(value, withoutUnknowns);
}

/** Decodes an object that a provider has returned. Its state is null if there is no object. */
export function receive({ client, name, shape, version }: ResourceType, wire: WireObject, before?: Stored): Stored {
  const schema = client.schema.identities.get(name);
  const data = schema ? decodeValue(schema.shape, wire.identity?.data) : null;
  const usable = schema && data !== null && !containsUnknown(data);
  return {
    writer: client.version,
    schemaVersion: version,
    state: decodeValue(shape, wire.state),
    private: toBase64(wire.private),
    identity: usable ? { version: schema.version, data: data as Json } : before?.identity,
    recovered: before?.recovered,
  };
}

/** The request fields that describe the prior object. Its state is null if there is none. */
export function send(
  { client, name, shape }: ResourceType,
  stored: Stored | undefined,
): Pick<Request<'read'>, 'type' | 'prior' | 'private' | 'identity'> {
  const schema = client.schema.identities.get(name);
  return {
    type: name,
    prior: encodeValue(shape, stored?.state ?? null),
    private: fromBase64(stored?.private),
    identity: schema && stored?.identity && { data: encodeValue(schema.shape, stored.identity.data) },
  };
}

const raw = (value: Value): Message<'Raw'> => ({ json: Buffer.from(JSON.stringify(value)) });

/** An identity that cannot be upgraded is dropped: the next read gives a new one. */
async function upgradeIdentity(type: ResourceType, { identity }: Stored): Promise<WireObject['identity']> {
  const { client, name } = type;
  const schema = client.schema.identities.get(name);
  if (!schema || !identity || identity.version > schema.version) return undefined;
  if (identity.version === schema.version) return { data: encodeValue(schema.shape, identity.data) };
  return (await client.call('upgradeIdentity', { type: name, version: identity.version, raw: raw(identity.data) }))
    .identity;
}

/** The object in the form that this version of the provider uses. */
export async function upgrade(type: ResourceType, stored: Stored): Promise<Stored> {
  const { client, name, version } = type;
  if (stored.writer === client.version && stored.schemaVersion === version) return stored;
  if (stored.schemaVersion > version) {
    const message = `this ${name} was written by a newer version of ${client.launch.source} than ${client.version}`;
    const hint = `Use ${stored.writer ? `version ${stored.writer} or later` : 'a newer version'} of the provider.`;
    throw new Failure({ code: 'provider-error', message, hint });
  }
  const response = await client.call('upgrade', { type: name, version: stored.schemaVersion, raw: raw(stored.state) });
  checkResponse(response, { name, shape: type.shape });
  const identity = await upgradeIdentity(type, stored);
  const upgraded = receive(type, { state: response.state, private: fromBase64(stored.private), identity });
  // A null state would be mistaken for an object that is gone.
  if (upgraded.state !== null)
    return { ...upgraded, state: withoutUnknowns(upgraded.state), hiddenTags: stored.hiddenTags };
  throw new Failure({ code: 'provider-error', message: `${name}: the provider could not read what is in state` });
}

export function restore(type: ResourceType, object: RealObject): Promise<Stored> {
  if (object.private) return upgrade(type, unseal(object.private));
  const message = `this ${type.name} was not recorded through a Terraform provider`;
  const hint = 'Remove it from the state with "drystone state forget", and then import it.';
  throw new Failure({ code: 'provider-error', message, hint });
}

export interface Description extends Pick<RealObject, 'ownership'> {
  readonly inputs: Mapping;
  /** The outputs that were last shown. */
  readonly shown?: Mapping | undefined;
  /** For a type that has no id of its own. */
  readonly fallbackId: string | Secret;
  /** Secrets that were sent and are not among the inputs. */
  readonly secrets?: Value;
}

export function outputsOf(type: ResourceType, state: Value, description: Omit<Description, 'fallbackId'>): Mapping {
  const { shape, client } = type;
  const { inputs, shown = {}, secrets = null } = description;
  const view = keepBlanks(shape, keepBlanks(shape, toView(shape, state), reveal(shown)), reveal(inputs));
  return markOutputs(shape, view, inputs, [client.config, secrets]);
}

export function realObjectOf(type: ResourceType, stored: Stored, description: Description): RealObject {
  const outputs = outputsOf(type, stored.state, description);
  const identity = stored.identity && JSON.stringify(stored.identity.data);
  const id = idOf(type.name, reveal(outputs), reveal(type.client.config['region'] ?? null)) ?? identity;
  const { fallbackId, inputs, ownership } = description;
  return { id: id ?? fallbackId, inputs, outputs, private: seal(stored), ...(ownership && { ownership }) };
}

/** The parts of an object that may hold secrets. */
export function secretsOf(object: RealObject | undefined): Value {
  return object ? [object.id, object.inputs, object.outputs] : null;
}
