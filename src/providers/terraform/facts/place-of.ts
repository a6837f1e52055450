/** Finds the account, region or project that a provider uses, by reading its data sources. */
import { Failure } from '../../../core/diagnostic.js';
import { valueAt } from '../../../core/path.js';
import { entriesOf, isMapping, mappingOf, reveal, type Mapping } from '../../../core/value.js';
import type { Answer, Place } from '../../../plugin/provider-contract.js';
import { lookUp } from '../look-up.js';
import type { ProviderClient } from '../provider-client.js';
import type { ResourceType } from '../stored-object.js';
import { withTimeout } from '../with-timeout.js';
import { isStateOnly, officialName } from './known-providers.js';

/** A data source, its inputs, and the paths at which versions of the provider give the answer. */
type Question = readonly [type: string, inputs: Mapping, ...paths: string[]];

const GOOGLE: Readonly<Record<string, Question>> = { project: ['google_client_config', {}, 'project'] };
const QUESTIONS: Readonly<Record<string, Readonly<Record<string, Question>>>> = {
  aws: { account: ['aws_caller_identity', {}, 'account_id'], region: ['aws_region', {}, 'region', 'name'] },
  azurerm: { subscription: ['azurerm_client_config', {}, 'subscription_id'] },
  google: GOOGLE,
  'google-beta': GOOGLE,
  // A cluster has no id, so the uid of `kube-system` stands in for one. It stays the same if the cluster's address
  // changes.
  kubernetes: { cluster: ['kubernetes_namespace_v1', { metadata: { name: 'kube-system' } }, 'metadata.uid'] },
  local: {},
};

/** The outputs of those data sources that also tell who is signed in. */
const IDENTITIES: Readonly<Record<string, string>> = { aws_caller_identity: 'arn', azurerm_client_config: 'object_id' };

export interface Whereabouts {
  readonly place?: Place | undefined;
  readonly identity?: string | undefined;
}

const LOOKUP_TIMEOUT_MS = 10_000;

/** True if some services are sent elsewhere and STS is not, as for a store that only speaks S3's protocol. */
function bypassesSts({ config, launch: { env } }: ProviderClient): boolean {
  const endpoints = [reveal(config['endpoints'] ?? [])].flat().filter(isMapping);
  const services = [
    ...endpoints.flatMap((block) => Object.keys(block)),
    ...Object.keys(env).flatMap((name) => (env[name] && /^AWS_ENDPOINT_URL_(.+)/.exec(name)?.[1]?.toLowerCase()) || []),
  ];
  return services.length > 0 && !services.includes('sts') && !env['AWS_ENDPOINT_URL'];
}

/**
 * Gives no place unless every part of the place is known, because a partial place would hide a change in the
 * rest.
 */
export async function placeOf(client: ProviderClient, signal: AbortSignal): Promise<Whereabouts> {
  const { source } = client.launch;
  const name = officialName(source) ?? '';
  const questions = isStateOnly(source) ? {} : QUESTIONS[name];
  const mustAnswer = name === 'aws' && !reveal(client.config['skip_requesting_account_id'] ?? false);
  if (!questions || (name === 'aws' && !mustAnswer && bypassesSts(client))) return {};

  const place: Record<string, string> = {};
  let identity: string | undefined;
  for (const [part, [type, inputs, ...paths]] of Object.entries(questions)) {
    const ask = (until: AbortSignal): Promise<Answer<Mapping>> => lookUp(client, type, inputs, until);
    const found = await (mustAnswer ? ask(signal) : withTimeout(LOOKUP_TIMEOUT_MS, signal, ask));
    if (!found.ok && mustAnswer) throw new Failure(found.problems);
    const answer = found.ok && paths.map((path) => valueAt(reveal(found.value), path.split('.'))).find(Boolean);
    if (!found.ok || typeof answer !== 'string') return { identity };
    place[part] = answer;
    const who = valueAt(found.value, [IDENTITIES[type] ?? '']);
    if (typeof who === 'string') identity = who;
  }
  return { place, identity };
}

/** The provider's region or project is only a default where its types have a property of that name. */
export function placeFor({ shape, client }: ResourceType, place: Mapping, inputs: Mapping): Mapping {
  const counts = (part: string): boolean => {
    if (part !== 'region' && part !== 'project') return true;
    if (shape.fields.has(part)) return !inputs[part] && shape.fields.get(part)?.settable === true;
    // Before version 6, no type of the aws provider had a `region` property.
    return part === 'region' && !client.schema.resources.get('aws_vpc')?.shape.fields.has(part);
  };
  return mappingOf(entriesOf(place).filter(([part]) => counts(part)));
}
