/** Which declared providers reach the same cloud as a built-in one, and what their settings mean to it. */
import type { Peer, PeerSettings } from '../core/graph.js';
import { valueAt } from '../core/path.js';
import { entriesOf, isList, isMapping, mappingOf, reveal, type Mapping, type Value } from '../core/value.js';
import type { ProviderInstance } from './provider-catalog.js';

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

/** The peers of the built-in provider `source`. One that has the cloud's own name is the only one that counts. */
export function peersOf(source: string, declared: readonly ProviderInstance[]): Peer[] {
  const cloud = CLOUDS[source];
  if (!cloud) return [];
  const peers = declared.filter(
    (other) =>
      other.source === source || cloud.terraform.includes(/^terraform:.*\/([\w-]+)$/.exec(other.source)?.[1] ?? ''),
  );
  const namesake = peers.find(({ name }) => name === source || name === cloud.terraform[0]);
  return (namesake ? [namesake] : peers).map(({ name }) => ({
    id: `provider:${name}`,
    settingsIn: (config) => ({
      place: pick(config, cloud.place),
      signIn: pick(config, cloud.signIn),
      defaults: pick(config, cloud.defaults),
    }),
  }));
}
