import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { chooseVersion } from './choose-version.js';
import { differsFromLock, installError } from './install-error.js';
import type { LockEntry } from './lock-file.js';
import { checksumOf, ensureCached, namesIn, programIn } from './package-cache.js';
import { DEFAULT_HOST, parseArchiveName, PLATFORM, PUBLIC_HOSTS, type ProviderSource } from './provider-source.js';
import type { Installed, Search } from './request.js';
import { isVersion } from './version-constraint.js';

interface Build {
  readonly form: 'archives' | 'programs';
  readonly version: string;
  readonly platform: string;
  readonly path: string;
}

/** Archives come first, since a registry's checksums cover only them. */
async function buildsIn(mirror: string, source: ProviderSource): Promise<Build[]> {
  const builds: Build[] = [];
  for (const host of source.host === DEFAULT_HOST ? PUBLIC_HOSTS : [source.host]) {
    const folder = join(mirror, host, source.namespace, source.name);
    for (const name of await namesIn(folder)) {
      const archive = parseArchiveName(source, name);
      if (archive) builds.push({ form: 'archives', ...archive, path: join(folder, name) });
      for (const platform of isVersion(name) ? await namesIn(join(folder, name)) : []) {
        const path = await programIn(join(folder, name, platform), source);
        if (path) builds.push({ form: 'programs', version: name, platform, path });
      }
    }
  }
  return builds.sort((a, b) => a.form.localeCompare(b.form));
}

async function entryFor(search: Search, version: string, builds: readonly Build[]): Promise<LockEntry> {
  const known = search.locked?.version === version ? search.locked : undefined;
  const entry = { version, archives: { ...known?.archives }, programs: { ...known?.programs } };
  for (const { form, platform, path } of builds) entry[form][platform] ??= await checksumOf(path, search);
  return entry;
}

/** Finds a provider in a folder with Terraform's packed or unpacked layout. It never uses the network. */
export async function fromMirror(search: Search, mirror: string): Promise<Installed> {
  const { source, locked } = search;
  if (!(await stat(mirror).catch(() => undefined))?.isDirectory()) {
    const message = `DRYSTONE_PROVIDER_MIRROR names ${mirror}, which is not a folder`;
    throw installError('provider-not-installed', message, 'Correct it, or unset it to use the registry.');
  }
  const all = await buildsIn(mirror, source);
  const offers = all.map(({ version, platform }) => ({ version, usable: platform === PLATFORM }));
  const version = chooseVersion(search, offers, `the mirror ${mirror}`);
  const builds = all.filter((build) => build.version === version);
  const { form, path } = builds.find(({ platform }) => platform === PLATFORM) as Build;

  const expected = locked?.version === version ? locked[form][PLATFORM] : undefined;
  if (expected && expected !== (await checksumOf(path, search))) throw differsFromLock(path, source.text);
  const entry = search.onLock && (await entryFor(search, version, builds));
  if (form === 'archives') {
    const checksum = expected ?? (await checksumOf(path, search));
    const located = await ensureCached(search, version, checksum, () => Promise.resolve(path));
    const program = !expected && locked?.version === version ? locked.programs[PLATFORM] : undefined;
    if (program && program !== (await checksumOf(located.binary, search))) throw differsFromLock(path, source.text);
    return { ...located, entry };
  }
  const { size, mtimeMs } = await stat(path);
  return { binary: path, version, cacheKey: `${source.text} ${version} ${PLATFORM} ${size} ${mtimeMs}`, entry };
}
