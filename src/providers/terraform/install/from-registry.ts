import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { entriesOf, fieldOf } from '../../../core/value.js';
import { chooseVersion } from './choose-version.js';
import { fetchFile, missingFile, registryError, type Client } from './fetch-file.js';
import { checksumMismatch, differsFromLock, installError } from './install-error.js';
import { checksumOf, ensureCached, findCached } from './package-cache.js';
import { PLATFORM } from './provider-source.js';
import { findRelease, listVersions, openRegistry, type Release } from './registry.js';
import type { Installed, Search } from './request.js';
import { signedChecksums } from './signed-checksums.js';

const MOST_ARCHIVE_BYTES = 4 * 2 ** 30;

async function download(
  { progress }: Search,
  title: string,
  release: Release,
  client: Client,
  path: string,
): Promise<string> {
  const hash = createHash('sha256');
  const file = await open(path, 'wx');
  let [received, told] = [0, -1];
  try {
    const found = await fetchFile(release.archive, client, async (chunk, total) => {
      received += chunk.length;
      if (received > MOST_ARCHIVE_BYTES) throw registryError(`${release.filename} is over 4 GB`);
      const percent = total > 0 ? Math.min(100, Math.floor((received * 100) / total)) : 0;
      const size = total > 0 ? `: ${percent}% of ${Math.ceil(total / 1e6)} MB` : '';
      if (percent > told) progress?.(`Downloading ${title}${size}`, percent / 100);
      told = percent;
      hash.update(chunk);
      await file.appendFile(chunk);
    });
    if (!found) throw missingFile(release.archive);
  } finally {
    await file.close();
  }
  if (hash.digest('hex') === release.checksum) return path;
  throw checksumMismatch(`the download of ${title}`, 'its publisher signed', 'Try again.');
}

/** A provider that is locked and in the cache needs no network. */
export async function fromRegistry(search: Search): Promise<Installed> {
  const { source, env, locked, pinned, progress } = search;
  const lockedSum = locked?.archives[PLATFORM];
  const cached = pinned && lockedSum && (await findCached(search, pinned, lockedSum));
  if (cached) return cached;
  if (env['DRYSTONE_OFFLINE']) {
    const title = [source.text, pinned ?? search.constraint].filter(Boolean).join(' ');
    const hint = `Nothing is downloaded here. To install it, run: drystone provider add ${source.text}`;
    throw installError('provider-not-installed', `the Terraform provider ${title} is not installed`, hint);
  }

  const registry = await openRegistry(search);
  const version = chooseVersion(search, await listVersions(registry), `the registry ${registry.registry.host}`);
  const title = `${source.text} ${version}`;
  const release = await findRelease(registry, version);
  const archives = await signedChecksums(search, version, release, registry);
  const known = locked?.version === version ? locked : undefined;
  if (entriesOf(known?.archives ?? {}).some(([platform, sum]) => (fieldOf(archives, platform) ?? sum) !== sum)) {
    throw differsFromLock(`${title} in the registry`, source.text);
  }

  const located = await ensureCached(search, version, release.checksum, (folder) =>
    download(search, title, release, registry, join(folder, 'archive.zip')),
  );
  const program = known?.programs[PLATFORM];
  if (program && !known.archives[PLATFORM] && program !== (await checksumOf(located.binary, search))) {
    throw differsFromLock(`${title} in the registry`, source.text);
  }
  progress?.(`Installed ${title}${locked && !known ? `, in place of ${locked.version}` : ''}.`);
  return {
    ...located,
    entry: { version, archives: { ...known?.archives, ...archives }, programs: known?.programs ?? {} },
  };
}
