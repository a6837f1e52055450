/** Which declared providers reach the same cloud as a built-in one, and what their settings mean to it. */
import type { Peer, PeerSettings } from '../core/graph.js';
import { valueAt } from '../core/path.js';
import { entriesOf, isList, isMapping, mappingOf, reveal, type Mapping, type Value } from '../core/value.js';
import { entryOf, type ProviderBlock } from '../language/index.js';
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
function mainOnes(source: string, cloud: Cloud, instances: readonly ProviderInstance[]): readonly ProviderInstance[] {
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

/** The peers of the built-in provider `source`. */
export function peersOf(source: string, declared: readonly ProviderInstance[]): Peer[] {
  const cloud = CLOUDS[source];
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
