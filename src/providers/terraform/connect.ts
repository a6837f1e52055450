import type { Diagnostic } from '../../core/diagnostic.js';
import { isMapping, reveal, type Mapping } from '../../core/value.js';
import type { Answer, Connection, ObjectFacts, ProviderContext, RealObject } from '../../plugin/provider-contract.js';
import { adoptInstance, type Adopted, type StateInstance } from './adopt-instance.js';
import { applyObject, prepareCall } from './apply-object.js';
import { withInputs, type CheckedInputs } from './check-inputs.js';
import { claimOf, type Scope } from './facts/claim-of.js';
import { holdsData } from './facts/holds-data.js';
import { placeOf, type Whereabouts } from './facts/place-of.js';
import { findExisting } from './find/find-existing.js';
import { findCreated, findLeftover, findUpdated } from './find/recover.js';
import { lookUp } from './look-up.js';
import { planObject } from './plan-object.js';
import type { PluginProcess } from './protocol/plugin-process.js';
import { checkResponse } from './read-diagnostics.js';
import { importObject, readObject } from './read-object.js';
import { sameObject } from './same-object.js';
import { declareSettings } from './schema/declare.js';
import { catchFailure, redactProblems } from '../catch-failure.js';
import { CAPABILITIES, ProviderClient } from './provider-client.js';
import { resourceType, secretsOf, type ResourceType } from './stored-object.js';
import { encodeValue } from './values/codec.js';

/** Providers enable features according to Terraform's version. This is the first version with write-only attributes. */
const TERRAFORM_VERSION = '1.11.0';

export interface TerraformConnection extends Connection {
  sameObject: NonNullable<Connection['sameObject']>;
  /** Like the provider's `adopt`, but it can plan, so it also leaves out the properties that have their default. */
  adopt(instance: StateInstance, fallbackId: string): Promise<Answer<Adopted>>;
}

export async function configure(
  plugin: PluginProcess,
  checked: CheckedInputs,
  signal: AbortSignal,
): Promise<Diagnostic[]> {
  const config = encodeValue(checked.shape, checked.typed);
  const early = checkResponse(await plugin.call('validateProvider', { config }, signal), checked, 'invalid-value');
  const request = { terraformVersion: TERRAFORM_VERSION, config, capabilities: CAPABILITIES };
  const late = checkResponse(await plugin.call('configure', request, signal), checked);
  return [...early, ...late].filter((warning) => !isAboutEqualEndpoints(warning, checked.inputs));
}

/** The aws provider warns of a service that is set under two of its names, even if all have the same address. */
function isAboutEqualEndpoints({ path, message }: Diagnostic, settings: Mapping): boolean {
  if (path?.[0] !== 'endpoints' || !message.endsWith('Invalid Attribute Combination')) return false;
  const blocks = [reveal(settings['endpoints'] ?? [])].flat().filter(isMapping);
  return new Set(blocks.flatMap((block) => Object.values(block))).size === 1;
}

/** Returns undefined if `work` fails, which means that the fact is not known. The next call will report the cause. */
async function unlessFailed<T>(work: () => Promise<T>): Promise<T | undefined> {
  const result = await catchFailure([], work);
  return result.ok ? result.value : undefined;
}

export function factsOf(
  client: ProviderClient,
  scope: Scope,
  name: string,
  object: RealObject,
): ObjectFacts | undefined {
  if (!client.schema.resources.get(name)) return undefined;
  const type = resourceType(client, name);
  return { claim: claimOf(type, object.outputs, scope), ...holdsData(type, object.inputs) };
}

function connectionOf(
  client: ProviderClient,
  context: ProviderContext,
  { place, identity }: Whereabouts,
  warnings: Diagnostic[],
): TerraformConnection {
  const { config } = client;
  const typeOf = (name: string): ResourceType => resourceType(client, name);
  return {
    place,
    identity,
    async plan(request) {
      const planned = await planObject(client, request, context, place);
      if (!planned.ok || warnings.length === 0) return planned;
      // A connection has no other way to show the warnings about its settings.
      const told = redactProblems(warnings.splice(0), [config]).map((each) => ({ ...each, path: undefined }));
      return { ok: true, value: { ...planned.value, warnings: [...told, ...planned.value.warnings] } };
    },
    async apply(request) {
      const result = await applyObject(client, request);
      if (result.outcome !== 'failed' || request.action !== 'create') return result;
      const asked = { ...request, inputs: request.planned.inputs };
      const object = await unlessFailed(() => findLeftover(typeOf(request.type), asked, result.problems, place));
      return object ? { ...result, outcome: 'partial', object } : result;
    },
    read: ({ type, prior, signal }) =>
      catchFailure([config, secretsOf(prior)], () => readObject(typeOf(type), prior, signal)),
    find: (request) => catchFailure([config, request.inputs], () => findCreated(typeOf(request.type), request, place)),
    findUpdated: (request) => unlessFailed(() => findUpdated(typeOf(request.type), request, place)),
    findExisting: ({ type, planned, signal }) => unlessFailed(() => findExisting(typeOf(type), planned, place, signal)),
    prepareCall: ({ type, planned }) => unlessFailed(() => prepareCall(typeOf(type), planned)),
    sameObject: async (type, a, b) => (await unlessFailed(() => sameObject(typeOf(type), a, b))) ?? 'unknown',
    factsOf: (type, object) => factsOf(client, { instance: context.name, place }, type, object),
    import: ({ type, id, inputs, signal }) =>
      catchFailure([config, inputs ?? null], () => importObject(typeOf(type), id, inputs, signal)),
    lookup: ({ type, inputs, signal }) => lookUp(client, type, inputs, signal),
    adopt: (instance, fallbackId) => adoptInstance(client, instance, fallbackId),
    close: () => client.close(),
  };
}

/**
 * Starts a new process, because a provider process holds only one configuration. `offline` is the unconfigured
 * client.
 */
export function connect(
  offline: ProviderClient,
  written: Mapping,
  context: ProviderContext,
): Promise<Answer<TerraformConnection>> {
  const { launch, schema, version } = offline;
  const { signal, env } = context;
  const settings = { name: `the provider ${context.name}`, shape: schema.settings.shape };
  return withInputs(
    { ...settings, written, declarations: declareSettings(schema.settings), secrets: [] },
    async (checked) => {
      let warnings: Diagnostic[] = [];
      const client = new ProviderClient({ ...launch, env, confinement: undefined }, schema, version, {
        config: checked.inputs,
        signal,
        configure: async (plugin) => void (warnings = await configure(plugin, checked, signal)),
      });
      try {
        await client.running();
        return connectionOf(client, context, await placeOf(client, signal), warnings);
      } catch (thrown) {
        await client.close();
        throw thrown;
      }
    },
  );
}
