import { installError } from './install-error.js';

export const DEFAULT_HOST = 'registry.opentofu.org';
/** Both public registries list the same providers, so a mirror or a state file may name either. */
export const PUBLIC_HOSTS: readonly string[] = [DEFAULT_HOST, 'registry.terraform.io'];

const SYSTEMS: Readonly<Record<string, string>> = { win32: 'windows', sunos: 'solaris' };
const PROCESSORS: Readonly<Record<string, string>> = { x64: 'amd64', ia32: '386' };
export const PLATFORM = `${SYSTEMS[process.platform] ?? process.platform}_${PROCESSORS[process.arch] ?? process.arch}`;

/** A parsed source. Each part is safe to use as a folder name and in a URL. */
export interface ProviderSource {
  readonly host: string;
  readonly namespace: string;
  readonly name: string;
  /** The canonical form: in lower case, and without the default host. */
  readonly text: string;
}

const SOURCE = /^(?:([a-z\d][a-z\d.-]*(?::\d+)?)\/)?([a-z\d][\w-]*)\/([a-z\d][\w-]*)$/;

export function parseSource(written: string): ProviderSource {
  const [, host = DEFAULT_HOST, namespace, name] = SOURCE.exec(written.toLowerCase()) ?? [];
  if (namespace && name) {
    return { host, namespace, name, text: `${host === DEFAULT_HOST ? '' : `${host}/`}${namespace}/${name}` };
  }
  const example = /^[a-z][a-z\d-]*$/.test(written) ? written : 'aws';
  const hint = `Write its publisher and its name, as in hashicorp/${example}.`;
  throw installError('invalid-value', `${JSON.stringify(written)} is not the name of a Terraform provider`, hint);
}

/** Reads the version and the platform from the name of a release archive. Undefined for any other file. */
export function parseArchiveName(
  { name }: ProviderSource,
  file: string,
): { readonly version: string; readonly platform: string } | undefined {
  const pattern = new RegExp(`^terraform-provider-${name}_v?([^_]+)_([a-z\\d]+_[a-z\\d]+)\\.zip$`, 'i');
  const [, version, platform] = pattern.exec(file) ?? [];
  return version && platform ? { version, platform } : undefined;
}
