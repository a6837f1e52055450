import { readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import semver from 'semver';
import type { Answer } from '../../../plugin/provider-contract.js';

type Environment = Readonly<Record<string, string | undefined>>;

export interface LocateRequest {
  /** NAMESPACE/NAME or HOST/NAMESPACE/NAME. */
  readonly source: string;
  /** A version, or a constraint such as `~> 6.0`. Any version if left out. */
  readonly constraint?: string | undefined;
  /** The project's folder. */
  readonly dir: string;
  readonly env: Environment;
  readonly signal?: AbortSignal | undefined;
  readonly progress?: ((message: string) => void) | undefined;
}

export interface LocatedProvider {
  readonly binary: string;
  readonly version: string;
  /** Differs whenever the binary does. Any text. */
  readonly cacheKey: string;
}

const DEFAULT_HOSTS = ['registry.opentofu.org', 'registry.terraform.io'];
const PLATFORM = `${process.platform.replace('win32', 'windows')}_${process.arch.replace('x64', 'amd64')}`;

/** The folder for what is shared between projects and can be fetched or computed again. */
export function cacheFolder(env: Environment): string {
  return join(env['XDG_CACHE_HOME'] || join(env['HOME'] || homedir(), '.cache'), 'drystone');
}

function fits(version: string, constraint = ''): boolean {
  const range = constraint
    .replace(/~>\s*(\d+\.\d+\.\d+)/g, '~$1')
    .replace(/~>\s*(\d+)(\.\d+)?/g, '>=$1$2 $1.x')
    .replaceAll(',', ' ');
  return semver.satisfies(version, range);
}

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

/** Finds the newest fitting version of a provider in the mirror. */
export async function locateProvider({
  source,
  constraint,
  dir,
  env,
}: LocateRequest): Promise<Answer<LocatedProvider>> {
  const mirror = env['DRYSTONE_PROVIDER_MIRROR'];
  const addresses = source.split('/').length === 3 ? [source] : DEFAULT_HOSTS.map((host) => `${host}/${source}`);
  for (const address of mirror ? addresses : []) {
    const folder = resolve(dir, mirror ?? '', address);
    const versions = (await namesIn(folder)).filter((version) => fits(version, constraint));
    for (const version of semver.rsort(versions)) {
      const name = (await namesIn(join(folder, version, PLATFORM))).find((file) =>
        file.startsWith('terraform-provider-'),
      );
      if (name === undefined) continue;
      const binary = join(folder, version, PLATFORM, name);
      const { size, mtimeMs } = await stat(binary);
      return { ok: true, value: { binary, version, cacheKey: `${address} ${version} ${PLATFORM} ${size} ${mtimeMs}` } };
    }
  }
  const message = `the Terraform provider ${source}${constraint ? ` ${constraint}` : ''} is not installed`;
  const hint = 'Set DRYSTONE_PROVIDER_MIRROR to a folder that holds it.';
  return { ok: false, problems: [{ code: 'provider-not-installed', message, hint }] };
}
