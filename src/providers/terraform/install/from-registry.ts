import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { checkAgainstLock, entryWith, lockedArchives } from './check-against-lock.js';
import { chooseVersion } from './choose-version.js';
import { fetchFile, missingFile, registryError, type RegistryClient } from './fetch-file.js';
import { checksumMismatch, installError } from './install-error.js';
import { checksumOf, ensureCached, findCached } from './package-cache.js';
import { DEFAULT_HOST, PUBLIC_HOSTS } from './provider-source.js';
import { findRelease, listVersions, openRegistry, type Release } from './registry.js';
import type { Installed, LocatedProvider, ResolvedRequest } from './request.js';
import { signedChecksums } from './signed-checksums.js';

const MAX_ARCHIVE_BYTES = 4 * 2 ** 30;

/** Writes a download to `path`, over what an earlier try left there, and returns its SHA-256. */
async function saveArchive(
  { progress }: ResolvedRequest,
  title: string,
  path: string,
  chunks: AsyncIterable<Uint8Array>,
  total: number,
): Promise<string> {
  const hash = createHash('sha256');
  const file = await open(path, 'w');
  let received = 0;
  let reportedPercent = -1;
  try {
    for await (const chunk of chunks) {
      received += chunk.length;
      if (received > MAX_ARCHIVE_BYTES) throw registryError(`the archive of ${title} is over 4 GB`);
      const percent = total > 0 ? Math.min(100, Math.floor((received * 100) / total)) : 0;
      const size = total > 0 ? `: ${percent}% of ${Math.ceil(total / 1e6)} MB` : '';
      if (percent > reportedPercent) progress?.(`Downloading ${title}${size}`, percent / 100);
      reportedPercent = percent;
      hash.update(chunk);
      await file.appendFile(chunk);
    }
  } finally {
    await file.close();
  }
  return hash.digest('hex');
}

async function download(
  request: ResolvedRequest,
  title: string,
  release: Release,
  client: RegistryClient,
  path: string,
): Promise<string> {
  const checksum = await fetchFile(release.archive, client, (chunks, total) =>
    saveArchive(request, title, path, chunks, total),
  );
  if (checksum === undefined) throw missingFile(release.archive);
  if (checksum === release.checksum) return path;
  throw checksumMismatch(`the download of ${title}`, 'its publisher signed', 'Try again.');
}

async function findLocked(request: ResolvedRequest, version: string): Promise<LocatedProvider | undefined> {
  for (const checksum of lockedArchives(request, version)) {
    const cached = await findCached(request, version, checksum);
    if (cached) return cached;
  }
  return undefined;
}

/** Installs a provider from its registry. One that is locked and in the cache needs no network. */
export async function fromRegistry(request: ResolvedRequest): Promise<Installed> {
  const { source, env, locked, pinned, progress } = request;
  const cached = pinned && (await findLocked(request, pinned));
  if (cached) return cached;
  if (env['DRYSTONE_OFFLINE']) {
    const title = [source.text, pinned ?? request.constraint].filter(Boolean).join(' ');
    const hint = `Nothing is downloaded here. To install it, run: drystone provider add ${source.text}`;
    throw installError('provider-not-installed', `the Terraform provider ${title} is not installed`, hint);
  }

  const registry = await openRegistry(request);
  const version = chooseVersion(request, await listVersions(registry), `the registry ${registry.registry.host}`);
  const title = `${source.text} ${version}`;
  const release = await findRelease(registry, version);
  const archives = await signedChecksums(request, version, release, registry);
  const install = (): Promise<LocatedProvider> =>
    ensureCached(request, version, release.checksum, (folder) =>
      download(request, title, release, registry, join(folder, 'archive.zip')),
    );
  // DRYSTONE_PROVIDER_REGISTRY may name the other public registry. Any other address stands in for the source's host.
  const isPublic = source.host === DEFAULT_HOST && PUBLIC_HOSTS.includes(registry.registry.host);
  const host = await checkAgainstLock(request, {
    title: `${title} in the registry`,
    version,
    host: isPublic ? registry.registry.host : source.host,
    archives,
    programChecksum: async () => checksumOf((await install()).binary, request),
  });
  const located = await install();
  progress?.(`Installed ${title}${locked && locked.version !== version ? `, in place of ${locked.version}` : ''}.`);
  return { ...located, entry: entryWith(request, version, [[host, { archives }]]) };
}
