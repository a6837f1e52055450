/**
 * The cache of unpacked providers, which projects share. Each folder is named after its archive's checksum and is put
 * in place by one rename. It is therefore complete or absent, and processes that install the same one need no lock.
 */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { renameWithRetry } from '../../../platform/rename.js';
import { cacheFolder } from '../../cache-folder.js';
import { installError } from './install-error.js';
import type { ProviderSource } from './provider-source.js';
import type { Environment } from '../../../core/environment.js';
import type { LocatedProvider, ResolvedRequest } from './request.js';

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

export async function programIn(folder: string, { name }: ProviderSource): Promise<string | undefined> {
  const pattern = new RegExp(`^terraform-provider-${name}(?:_.*|\\.exe)?$`, 'i');
  const found = (await namesIn(folder)).sort().find((file) => pattern.test(file));
  return found && join(folder, found);
}

type CacheContext = Pick<ResolvedRequest, 'source' | 'env' | 'signal' | 'access'>;

function folderOf({ source, env }: CacheContext, version: string, checksum: string): string {
  return join(cacheFolder(env), 'providers', source.namespace, source.name, version, checksum);
}

/** Returns undefined if the provider is not in the cache, or if its program has been removed or has changed in size. */
export async function findCached(
  context: CacheContext,
  version: string,
  checksum: string,
): Promise<LocatedProvider | undefined> {
  const folder = folderOf(context, version, checksum);
  const binary = await programIn(join(folder, 'files'), context.source);
  if (!binary) return undefined;
  const sizes = await Promise.all([stat(binary), readFile(join(folder, 'size'), 'utf8')]).catch(() => undefined);
  if (!sizes || String(sizes[0].size) !== sizes[1]) return undefined;
  return { binary, version, cacheKey: `${context.source.text} ${version} ${checksum}` };
}

async function makeWorkFolder(env: Environment): Promise<string> {
  const parent = join(cacheFolder(env), 'downloads');
  await mkdir(parent, { recursive: true });
  for (const name of await namesIn(parent)) {
    const touched = (await stat(join(parent, name)).catch(() => undefined))?.mtimeMs ?? Infinity;
    if (Date.now() - touched > ABANDONED_AFTER_MS) await rm(join(parent, name), { recursive: true, force: true });
  }
  return mkdtemp(join(parent, 'part-'));
}

/** Unpacks a provider into the cache unless it is there. `obtain` returns the path of an archive with that checksum. */
export async function ensureCached(
  context: CacheContext,
  version: string,
  checksum: string,
  obtain: (workFolder: string) => Promise<string>,
): Promise<LocatedProvider> {
  const cached = await findCached(context, version, checksum);
  if (cached) return cached;
  const title = `${context.source.text} ${version}`;
  if (context.access) {
    const hint = 'To install it, run: drystone validate';
    throw installError('provider-not-installed', `the Terraform provider ${title} is not installed`, hint);
  }
  const work = await makeWorkFolder(context.env);
  try {
    const [temporary, folder] = [join(work, 'package'), folderOf(context, version, checksum)];
    const { unpackArchive } = await import('./unpack-archive.js');
    await unpackArchive(await obtain(work), join(temporary, 'files'), title, context.signal);
    const program = await programIn(join(temporary, 'files'), context.source);
    if (!program || !(await stat(program)).isFile()) {
      const message = `the archive of ${title} holds no program terraform-provider-${context.source.name}`;
      throw installError('provider-not-installed', message, 'Try another version.');
    }
    await writeFile(join(temporary, 'size'), String((await stat(program)).size));
    await mkdir(dirname(folder), { recursive: true });
    for (let tries = 1; ; tries++) {
      const renameError = await renameWithRetry(temporary, folder).catch((thrown: unknown) => thrown);
      // The rename fails if another process has just installed the same provider. That copy is then used.
      const installed = await findCached(context, version, checksum);
      if (installed) return installed;
      if (tries === 3) throw renameError;
      await renameWithRetry(folder, join(work, `damaged-${tries}`)).catch(() => undefined);
    }
  } finally {
    await rm(work, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Returns a file's SHA-256. A provider can be a gigabyte in size, so the result is cached until the file changes. */
export async function checksumOf(path: string, { env, signal, access }: CacheContext): Promise<string> {
  const { size, mtimeMs, ctimeMs, ino } = await stat(path);
  const fingerprint = `${size} ${mtimeMs} ${ctimeMs} ${ino} `;
  const cacheFile = join(cacheFolder(env), 'checksums', createHash('sha256').update(path).digest('hex'));
  const cached = await readFile(cacheFile, 'utf8').catch(() => '');
  if (cached.startsWith(fingerprint) && cached.length === fingerprint.length + 64)
    return cached.slice(fingerprint.length);

  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 2 ** 20 })) hash.update(chunk as Buffer);
  const checksum = hash.digest('hex');
  if (access) return checksum;
  await mkdir(dirname(cacheFile), { recursive: true })
    .then(() => writeFile(cacheFile, fingerprint + checksum))
    .catch(() => undefined);
  return checksum;
}
