/** Translates settings between a built-in provider and a Terraform provider of the same cloud. */
import { declarationOf, type Declarations } from '../core/declaration.js';
import { valueAt } from '../core/path.js';
import {
  containsSecret,
  containsUnknown,
  isList,
  isMapping,
  keysOf,
  mappingOf,
  reveal,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../core/value.js';

interface Rule {
  readonly from: string;
  /** The settings that it may give. */
  readonly to: readonly string[];
  /** Gives a value for each of `to`, where null leaves one out. Undefined if the value has no counterpart. */
  readonly convert: (value: Value, target: Declarations) => readonly Value[] | undefined;
}

export interface Translation {
  readonly settings: Mapping;
  /** The settings that choose an account or a server, and that the other provider cannot be given. */
  readonly lost: readonly string[];
}

const same = (from: string, to: string): Rule => ({ from, to: [to], convert: (value) => [value] });
const lost = (from: string): Rule => ({ from, to: [], convert: () => undefined });
/** A Terraform block is a mapping, or a list of them. */
const blocksIn = (value: Value): Mapping[] => (isList(value) ? value : [value]).filter(isMapping);
const present = (fields: Readonly<Record<string, Value | undefined>>): Mapping =>
  mappingOf(Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value] as const] : [])));

const AZURE_CLOUDS: readonly (readonly [environment: string, endpoint: string])[] = [
  ['public', 'https://management.azure.com'],
  ['usgovernment', 'https://management.usgovcloudapi.net'],
  ['china', 'https://management.chinacloudapi.cn'],
];

function toAssumeRole(value: Value): Value[] {
  const { roleArn, sessionName, externalId, durationSeconds } = value as Mapping;
  const duration = typeof durationSeconds === 'number' ? `${durationSeconds}s` : null;
  return [present({ role_arn: roleArn, session_name: sessionName, external_id: externalId, duration })];
}

function fromAssumeRole(value: Value): Value[] | undefined {
  const [role, next] = blocksIn(value);
  if (next) return undefined;
  const { role_arn: roleArn, session_name: sessionName, external_id: externalId } = role ?? {};
  return [roleArn ? present({ roleArn, sessionName, externalId }) : null];
}

/** The provider has no setting for all services, so each gets the address. */
function toEndpoints(address: Value, target: Declarations): Value[] | undefined {
  const block = declarationOf(target['endpoints']);
  const services = keysOf(block.fields ?? declarationOf(block.items).fields ?? {});
  return services.length > 0 ? [mappingOf(services.map((service) => [service, address])), true] : undefined;
}

function fromEndpoints(value: Value): Value[] | undefined {
  const blocks = blocksIn(value);
  const addresses = [...new Set(blocks.flatMap((block) => Object.values(block)).filter(Boolean))];
  if (addresses.length === 0) return [null];
  return addresses.length === 1 && blocks.some((block) => block['sts']) ? addresses : undefined;
}

/** By the name of the built-in provider. */
const TO_TERRAFORM: Readonly<Record<string, readonly Rule[]>> = {
  aws: [
    same('region', 'region'),
    same('profile', 'profile'),
    { from: 'assumeRole', to: ['assume_role'], convert: toAssumeRole },
    { from: 'endpoint', to: ['endpoints', 's3_use_path_style'], convert: toEndpoints },
    { from: 'defaultTags', to: ['default_tags'], convert: (tags) => [{ tags }] },
  ],
  gcp: [
    same('project', 'project'),
    // A location such as EU is not a region.
    {
      from: 'location',
      to: ['region'],
      convert: (name) => [typeof name === 'string' && /^[a-z]+-[a-z]+\d+$/i.test(name) ? name.toLowerCase() : null],
    },
    same('defaultLabels', 'default_labels'),
    lost('endpoint'),
  ],
  azure: [
    same('subscription', 'subscription_id'),
    {
      from: 'endpoint',
      to: ['environment'],
      convert: (address) => AZURE_CLOUDS.find(([, known]) => address === known || address === `${known}/`)?.slice(0, 1),
    },
  ],
};

const TO_BUILT_IN: Readonly<Record<string, readonly Rule[]>> = {
  aws: [
    same('region', 'region'),
    same('profile', 'profile'),
    { from: 'assume_role', to: ['assumeRole'], convert: fromAssumeRole },
    { from: 'endpoints', to: ['endpoint'], convert: fromEndpoints },
    { from: 'default_tags', to: ['defaultTags'], convert: (block) => [valueAt(blocksIn(block), [0, 'tags']) ?? null] },
    ...['access_key', 'assume_role_with_web_identity', 'shared_config_files', 'shared_credentials_files'].map(lost),
  ],
  gcp: [
    same('project', 'project'),
    same('region', 'location'),
    same('default_labels', 'defaultLabels'),
    ...['universe_domain', 'storage_custom_endpoint', 'big_query_custom_endpoint'].map(lost),
  ],
  azure: [
    same('subscription_id', 'subscription'),
    { from: 'environment', to: ['endpoint'], convert: (name) => AZURE_CLOUDS.find(([one]) => one === name)?.slice(1) },
    lost('metadata_host'),
  ],
};

/**
 * The settings that make the provider `source`, which declares `target`, act where another one with `config` does.
 * `cloud` is the name of the built-in one of the two. What comes from an unknown or a secret is one too.
 */
export function translateSettings(cloud: string, source: string, config: Value, target: Declarations): Translation {
  const isBuiltIn = source === cloud;
  const settings: [string, Value][] = cloud === 'azure' && !isBuiltIn ? [['features', {}]] : [];
  const lostNames: string[] = [];
  const undecided: string[] = [];
  for (const { from, to, convert } of (isBuiltIn ? TO_BUILT_IN : TO_TERRAFORM)[cloud] ?? []) {
    const given = valueAt(config, [from]) ?? null;
    if (given === null) continue;
    const values = containsUnknown(given) ? to.map(() => UNKNOWN) : convert(reveal(given), target);
    if (!values) lostNames.push(from);
    else if (to.length === 0) undecided.push(from);
    for (const [at, name] of to.entries()) {
      const value = values?.[at] ?? null;
      if (value !== null) settings.push([name, containsSecret(given) && value !== true ? secret(value) : value]);
    }
  }
  // Settings with an unknown are translated again during the apply, when it shows whether the undecided ones are set.
  const comesAgain = settings.some(([, value]) => containsUnknown(value));
  return { settings: mappingOf(settings), lost: comesAgain ? lostNames : [...lostNames, ...undecided] };
}
