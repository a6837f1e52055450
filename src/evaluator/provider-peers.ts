/** Which declared providers reach the same cloud as a built-in one, and what their settings mean to it. */
import type { Peer, PeerSettings } from '../core/graph.js';
import { valueAt } from '../core/path.js';
import {
  entriesOf,
  isList,
  isMapping,
  mappingOf,
  reveal,
  type JsonObject,
  type Mapping,
  type Value,
} from '../core/value.js';
import { entryOf, toValue, type Node, type ProviderBlock } from '../language/index.js';
import type { ProviderInstance } from './provider-instance.js';

/** Each setting by its name in the built-in provider, with its path in a Terraform provider's settings. */
type Paths = Readonly<Record<string, string>>;

interface Cloud extends Readonly<Record<keyof PeerSettings, Paths>> {
  /** The names of its Terraform providers. */
  readonly terraform: readonly string[];
}

const CLOUDS: Readonly<Record<string, Cloud>> = {
  aws: {
    terraform: ['aws'],
    place: { region: 'region' },
    signIn: {
      profile: 'profile',
      assumeRole: 'assumeRole',
      access_key: 'access_key',
      assume_role: 'assume_role',
      assume_role_with_web_identity: 'assume_role_with_web_identity',
    },
    defaults: { defaultTags: 'default_tags.tags' },
  },
  gcp: {
    terraform: ['google', 'google-beta'],
    place: { project: 'project' },
    signIn: {},
    defaults: { defaultLabels: 'default_labels', location: 'location' },
  },
  azure: {
    terraform: ['azurerm'],
    place: { subscription: 'subscription_id' },
    signIn: {},
    defaults: { defaultTags: 'default_tags', location: 'location' },
  },
};

/** Its two providers share no setting that says where the cluster is, so neither follows the other. They are only compared. */
const KUBERNETES: Cloud = {
  terraform: ['kubernetes'],
  place: {},
  signIn: { context: 'config_context', kubeconfigFile: 'config_path', kubeconfig: 'kubeconfig', host: 'host' },
  defaults: {},
};

/** A block may be written as a list of one. */
function settingAt(config: Mapping, path: string): Value | undefined {
  const [name = '', ...rest] = path.split('.');
  const outer = config[name];
  return valueAt(outer, isList(reveal(outer ?? null)) && rest.length > 0 ? [0, ...rest] : rest);
}

function isSet(value: Value): boolean {
  return isList(value) || isMapping(value) ? Object.keys(value).length > 0 : Boolean(value);
}

function pick(config: Mapping, paths: Paths): Mapping {
  const found = entriesOf(paths).map(
    ([name, path]) => [name, config[name] ?? settingAt(config, path) ?? null] as const,
  );
  return mappingOf(found.filter(([, value]) => isSet(reveal(value))));
}

function isTerraformOf({ terraform }: Cloud, { source }: Pick<ProviderInstance, 'source'>): boolean {
  return terraform.includes(/^terraform:.*\/([\w-]+)$/.exec(source.toLowerCase())?.[1] ?? '');
}

/** The name of the built-in provider for the cloud that `source` reaches. */
export function cloudOf(source: string): string | undefined {
  return entriesOf(CLOUDS).find(([name, cloud]) => name === source || isTerraformOf(cloud, { source }))?.[0];
}

/** The setting of a built-in provider that says where its objects go, such as `region`. */
export function placeSettingOf(cloud: string): string {
  return Object.keys(CLOUDS[cloud]?.place ?? {})[0] ?? '';
}

/** The declared Terraform providers that the built-in provider `source` could take its settings from. */
export function terraformPeersOf(source: string, declared: readonly ProviderInstance[]): readonly ProviderInstance[] {
  const cloud = CLOUDS[source];
  if (!cloud) return [];
  const peers = declared.filter((other) => isTerraformOf(cloud, other));
  return mainOnes(source, cloud, peers);
}

/** If one of the instances has the cloud's own name, it is the only one that counts. */
function mainOnes<T extends Pick<ProviderInstance, 'name'>>(
  source: string,
  cloud: Cloud,
  instances: readonly T[],
): readonly T[] {
  const namesake = instances.find(({ name }) => name === source || name === cloud.terraform[0]);
  return namesake ? [namesake] : instances;
}

/**
 * An instance's settings in a sandbox, where no environment variable gives a region, project or subscription. A
 * built-in provider and a simulated one of the same cloud take it from each other, if only one of them states it.
 */
export function withSharedPlace(
  instance: ProviderInstance,
  declared: readonly ProviderInstance[],
): ProviderBlock['config'] {
  const own = instance.block?.config;
  for (const [source, cloud] of entriesOf(CLOUDS)) {
    const isSimulated = (one: ProviderInstance): boolean => isTerraformOf(cloud, one) && !one.block?.allowInSandbox;
    const isBuiltIn = instance.source === source;
    if (!isBuiltIn && !isSimulated(instance)) continue;
    const others = declared.filter(isBuiltIn ? isSimulated : (one) => one.source === source);
    const [peer] = mainOnes(source, cloud, others);
    const shared = entriesOf(cloud.place).flatMap((names) => {
      const [key, peerKey] = isBuiltIn ? names : ([names[1], names[0]] as const);
      const entry = entryOf(own, key) ? undefined : entryOf(peer?.block?.config, peerKey);
      return entry ? { ...entry, key } : [];
    });
    if (!shared[0] || (own && (own.kind !== 'mapping' || own.merges.length > 0))) return own;
    return {
      kind: 'mapping',
      span: own?.span ?? shared[0].keySpan,
      entries: [...(own?.entries ?? []), ...shared],
      merges: [],
    };
  }
  return own;
}

const AWS_ACCOUNT: Paths = { profile: 'profile', assumeRole: 'assume_role' };
const AWS_ROLE: Paths = { roleArn: 'role_arn', sessionName: 'session_name', externalId: 'external_id' };

function terraformRole(role: Node): Mapping {
  return mappingOf(
    entriesOf(AWS_ROLE).flatMap(([key, name]) => {
      const entry = entryOf(role, key);
      return entry ? [[name, toValue(entry.value, { type: 'string' })] as const] : [];
    }),
  );
}

/** The provider from which a new one took settings. */
export interface Neighbour {
  readonly name: string;
  /** The settings that were copied, by their names in the new provider. */
  readonly copied: readonly string[];
  /** Its other settings. */
  readonly left: readonly string[];
}

/**
 * The settings that point a new Terraform provider at the same place as the program's main provider of that cloud. They
 * are copied as written, so an expression stays one. Keys and tokens are never copied.
 */
export function settingsFromNeighbour(
  source: string,
  blocks: readonly ProviderBlock[],
): { readonly config?: JsonObject; readonly neighbour?: Neighbour } {
  const [builtIn, cloud] = entriesOf(CLOUDS).find(([, one]) => isTerraformOf(one, { source })) ?? [];
  if (!builtIn || !cloud) return {};
  const peers = blocks
    .map((block) => ({ ...block, source: block.source?.text ?? block.name }))
    .filter((block) => block.source === builtIn || isTerraformOf(cloud, block));
  const [peer] = mainOnes(builtIn, cloud, peers);
  if (!peer?.config) return {};
  const { name, config: written } = peer;
  if (written.kind !== 'mapping') return { neighbour: { name, copied: [], left: ['config'] } };

  // A profile or a role picks the account, so it belongs to the place.
  const names = new Map(entriesOf({ ...cloud.place, ...(builtIn === 'aws' && AWS_ACCOUNT) }));
  const newName = (key: string, value: Node): string | undefined => {
    if (peer.source !== builtIn) return [...names.values()].find((one) => one === key);
    return key === 'assumeRole' && (value.kind !== 'mapping' || value.merges.length > 0) ? undefined : names.get(key);
  };
  const copies = written.entries.flatMap(({ key, value }) => {
    const copy = newName(key, value);
    return copy
      ? [[copy, key === 'assumeRole' ? terraformRole(value) : toValue(value, { type: 'string' })] as const]
      : [];
  });
  const others = written.entries.filter(({ key, value }) => !newName(key, value)).map(({ key }) => key);
  const left = written.merges.length > 0 ? [...others, '<<'] : others;
  const neighbour = { name, copied: copies.map(([key]) => key), left };
  return { neighbour, ...(copies.length > 0 && { config: mappingOf(copies) as JsonObject }) };
}

/** The peers of the built-in provider `source`. */
export function peersOf(source: string, declared: readonly ProviderInstance[]): Peer[] {
  const cloud = source === 'kubernetes' ? KUBERNETES : CLOUDS[source];
  if (!cloud) return [];
  const peers = declared.filter((other) => other.source === source || isTerraformOf(cloud, other));
  return mainOnes(source, cloud, peers).map(({ name }) => ({
    id: `provider:${name}`,
    settingsIn: (config) => ({
      place: pick(config, cloud.place),
      signIn: pick(config, cloud.signIn),
      defaults: pick(config, cloud.defaults),
    }),
  }));
}
