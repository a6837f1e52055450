import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { checkAgainstLock, entryWith, lockedChecksums } from './check-against-lock.js';
import { chooseVersion } from './choose-version.js';
import { installError } from './install-error.js';
import type { HostChecksums, LockEntry } from './lock-file.js';
import { checksumOf, ensureCached, namesIn, programIn } from './package-cache.js';
import { DEFAULT_HOST, parseArchiveName, PLATFORM, PUBLIC_HOSTS, type ProviderSource } from './provider-source.js';
import type { Installed, LocatedProvider, ResolvedRequest } from './request.js';
import { isVersion } from '../../version-constraint.js';

interface Build {
  readonly host: string;
  readonly form: keyof HostChecksums;
  readonly version: string;
  readonly platform: string;
  readonly path: string;
}

/** Lists the mirror's builds of a provider. Archives come first, because a registry has checksums only for them. */
async function buildsIn(mirror: string, source: ProviderSource): Promise<Build[]> {
  const builds: Build[] = [];
  for (const host of source.host === DEFAULT_HOST ? PUBLIC_HOSTS : [source.host]) {
    const folder = join(mirror, host, source.namespace, source.name);
    for (const name of await namesIn(folder)) {
      const archive = parseArchiveName(source, name);
      if (archive) builds.push({ host, form: 'archives', ...archive, path: join(folder, name) });
      for (const platform of isVersion(name) ? await namesIn(join(folder, name)) : []) {
        const path = await programIn(join(folder, name, platform), source);
        if (path) builds.push({ host, form: 'programs', version: name, platform, path });
      }
    }
  }
  return builds.sort((a, b) => a.form.localeCompare(b.form));
}

async function entryFor(request: ResolvedRequest, version: string, builds: readonly Build[]): Promise<LockEntry> {
  const locked = lockedChecksums(request, version);
  const additions: [string, Partial<HostChecksums>][] = [];
  for (const { host, form, platform, path } of builds) {
    if (locked.get(host)?.[form][platform]) continue;
    additions.push([host, { [form]: { [platform]: await checksumOf(path, request) } }]);
  }
  return entryWith(request, version, additions);
}

/** An archive is unpacked into the cache. A program is run from where it is. */
async function install(request: ResolvedRequest, { form, version, path }: Build): Promise<LocatedProvider> {
  if (form === 'archives') {
    return ensureCached(request, version, await checksumOf(path, request), () => Promise.resolve(path));
  }
  const { size, mtimeMs } = await stat(path);
  return { binary: path, version, cacheKey: `${request.source.text} ${version} ${PLATFORM} ${size} ${mtimeMs}` };
}

/** Finds a provider in a folder with Terraform's packed or unpacked layout. It never uses the network. */
export async function fromMirror(request: ResolvedRequest, mirror: string): Promise<Installed> {
  const { source } = request;
  if (!(await stat(mirror).catch(() => undefined))?.isDirectory()) {
    const message = `DRYSTONE_PROVIDER_MIRROR names ${mirror}, which is not a folder`;
    throw installError('provider-not-installed', message, 'Correct it, or unset it to use the registry.');
  }
  const all = await buildsIn(mirror, source);
  const available = all.map(({ version, platform }) => ({ version, usable: platform === PLATFORM }));
  const version = chooseVersion(request, available, `the mirror ${mirror}`);
  const builds = all.filter((build) => build.version === version);
  const build = builds.find(({ platform }) => platform === PLATFORM) as Build;

  const host = await checkAgainstLock(request, {
    title: build.path,
    version,
    host: build.host,
    archives: build.form === 'archives' ? { [PLATFORM]: await checksumOf(build.path, request) } : {},
    programChecksum: async () => checksumOf((await install(request, build)).binary, request),
  });
  const toLock = builds.map((each) => (each.host === build.host ? { ...each, host } : each));
  const entry = request.onLock && (await entryFor(request, version, toLock));
  return { ...(await install(request, build)), entry };
}
