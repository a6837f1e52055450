/** The provider registry protocol: service discovery, a provider's versions, and where one of its builds is. */
import type { Path } from '../../../core/path.js';
import { valueAt } from '../../../core/path.js';
import { isList, type Value } from '../../../core/value.js';
import type { AvailableVersion } from './choose-version.js';
import { fetchDocument, missingFile, registryError, safeUrl, type RegistryClient } from './fetch-file.js';
import { DEFAULT_HOST, PLATFORM } from './provider-source.js';
import type { ResolvedRequest } from './request.js';

export interface Registry extends RegistryClient {
  /** The provider's address in the registry's API. It ends in a slash. */
  readonly base: URL;
}

export interface Release {
  readonly filename: string;
  readonly checksum: string;
  readonly archive: URL;
  readonly sums: URL;
  /** Left out if the registry has no key for the publisher. */
  readonly signing?: { readonly signature: URL; readonly keys: readonly string[] };
}

async function fetchJson(url: URL, client: RegistryClient): Promise<Value | undefined> {
  const bytes = await fetchDocument(url, client);
  try {
    return bytes && (JSON.parse(bytes.toString()) as Value);
  } catch {
    const hint = 'Check the address, and whether a proxy or a sign-in page answers in its place.';
    throw registryError(`${url.host} did not answer as a provider registry does`, hint);
  }
}

function textAt(value: Value | undefined, ...path: Path): string {
  const found = valueAt(value, path);
  return typeof found === 'string' ? found : '';
}

function listAt(value: Value | undefined, ...path: Path): readonly Value[] {
  const found = valueAt(value, path);
  return isList(found) ? found : [];
}

export async function openRegistry({ source, env, signal }: ResolvedRequest): Promise<Registry> {
  const address = (source.host === DEFAULT_HOST && env['DRYSTONE_PROVIDER_REGISTRY']) || source.host;
  const written = address.includes('://') ? address : `https://${address}`;
  if (!URL.canParse(written)) {
    const hint = 'Check DRYSTONE_PROVIDER_REGISTRY. It takes an address such as https://registry.example.com.';
    throw registryError(`the address of the registry for ${source.text} cannot be read`, hint);
  }
  const registry = new URL(written);
  const token = env[`TF_TOKEN_${registry.hostname.replaceAll('-', '__').replaceAll('.', '_')}`]?.trim();
  // fetch would reject such a token with an error that shows it.
  if (token && !/^[!-~]+$/.test(token)) {
    throw registryError(`the token for ${registry.host} holds a space or a line break`, 'Copy it again.');
  }
  const client = { registry, token, tokenOrigins: [registry.origin], env, signal };
  const discovery = safeUrl('/.well-known/terraform.json', registry, registry);
  const service = textAt(await fetchJson(discovery, client), 'providers.v1');
  if (!service) throw registryError(`${registry.host} is not a provider registry`, 'Check its address.');
  const base = safeUrl(`${service.replace(/\/$/, '')}/${source.namespace}/${source.name}/`, discovery, registry);
  return { ...client, base, tokenOrigins: [registry.origin, base.origin] };
}

export async function listVersions(registry: Registry): Promise<AvailableVersion[]> {
  return listAt(await fetchJson(new URL('versions', registry.base), registry), 'versions').map((each) => {
    const platforms = listAt(each, 'platforms').map((one) => `${textAt(one, 'os')}_${textAt(one, 'arch')}`);
    const protocols = listAt(each, 'protocols').map((one) => textAt(one).split('.')[0]);
    const isSupported = protocols.length === 0 || protocols.includes('5') || protocols.includes('6');
    return {
      version: textAt(each, 'version'),
      usable: isSupported && (platforms.length === 0 || platforms.includes(PLATFORM)),
    };
  });
}

export async function findRelease(registry: Registry, version: string): Promise<Release> {
  const url = new URL(`${version}/download/${PLATFORM.replace('_', '/')}`, registry.base);
  const answer = await fetchJson(url, registry);
  if (answer === undefined) throw missingFile(url);
  const required = (name: string): string => {
    if (!textAt(answer, name)) throw registryError(`the answer of ${url.host} about version ${version} lacks ${name}`);
    return textAt(answer, name);
  };
  const link = (name: string): URL => safeUrl(required(name), url, registry.registry);
  const keys = listAt(answer, 'signing_keys', 'gpg_public_keys').map((key) => textAt(key, 'ascii_armor'));
  return {
    filename: required('filename'),
    checksum: required('shasum').toLowerCase(),
    archive: link('download_url'),
    sums: link('shasums_url'),
    ...(keys.length > 0 && { signing: { signature: link('shasums_signature_url'), keys } }),
  };
}
