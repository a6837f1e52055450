/**
 * Unpacked providers, shared between projects. A folder is named for its archive's checksum and appears by one rename,
 * so it is either whole or absent, and processes that install the same one need no lock.
 */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cacheFolder } from './cache-folder.js';
import { installError } from './install-error.js';
import type { ProviderSource } from './provider-source.js';
import type { Environment, LocatedProvider, Search } from './request.js';

const ABANDONED_AFTER = 24 * 60 * 60 * 1000;

export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

export async function programIn(folder: string, { name }: ProviderSource): Promise<string | undefined> {
  const pattern = new RegExp(`^terraform-provider-${name}(?:_.*|\\.exe)?$`, 'i');
  const found = (await namesIn(folder)).sort().find((file) => pattern.test(file));
  return found && join(folder, found);
}

type Owner = Pick<Search, 'source' | 'env' | 'signal'>;

function folderOf({ source, env }: Owner, version: string, checksum: string): string {
  return join(cacheFolder(env), 'providers', source.namespace, source.name, version, checksum);
}

/** Undefined also if its program has since been removed or cut short. */
export async function findCached(
  owner: Owner,
  version: string,
  checksum: string,
): Promise<LocatedProvider | undefined> {
  const folder = folderOf(owner, version, checksum);
  const binary = await programIn(join(folder, 'files'), owner.source);
  if (!binary) return undefined;
  const sizes = await Promise.all([stat(binary), readFile(join(folder, 'size'), 'utf8')]).catch(() => undefined);
  if (!sizes || String(sizes[0].size) !== sizes[1]) return undefined;
  return { binary, version, cacheKey: `${owner.source.text} ${version} ${checksum}` };
}

async function makeWorkFolder(env: Environment): Promise<string> {
  const parent = join(cacheFolder(env), 'downloads');
  await mkdir(parent, { recursive: true });
  for (const name of await namesIn(parent)) {
    const touched = (await stat(join(parent, name)).catch(() => undefined))?.mtimeMs ?? Infinity;
    if (Date.now() - touched > ABANDONED_AFTER) await rm(join(parent, name), { recursive: true, force: true });
  }
  return mkdtemp(join(parent, 'part-'));
}

/** `obtain` gives the path of an archive with that checksum, and may use the folder that it is given. */
export async function ensureCached(
  owner: Owner,
  version: string,
  checksum: string,
  obtain: (workFolder: string) => Promise<string>,
): Promise<LocatedProvider> {
  const cached = await findCached(owner, version, checksum);
  if (cached) return cached;
  const title = `${owner.source.text} ${version}`;
  const work = await makeWorkFolder(owner.env);
  try {
    const [draft, folder] = [join(work, 'package'), folderOf(owner, version, checksum)];
    const { unpackArchive } = await import('./unpack-archive.js');
    await unpackArchive(await obtain(work), join(draft, 'files'), title, owner.signal);
    const program = await programIn(join(draft, 'files'), owner.source);
    if (!program || !(await stat(program)).isFile()) {
      const message = `the archive of ${title} holds no program terraform-provider-${owner.source.name}`;
      throw installError('provider-not-installed', message, 'Try another version.');
    }
    await writeFile(join(draft, 'size'), String((await stat(program)).size));
    await mkdir(dirname(folder), { recursive: true });
    for (let tries = 1; ; tries++) {
      const refusal = await rename(draft, folder).catch((thrown: unknown) => thrown);
      // Another process may have been first, which is as good.
      const installed = await findCached(owner, version, checksum);
      if (installed) return installed;
      if (tries === 3) throw refusal;
      await rename(folder, join(work, `damaged-${tries}`)).catch(() => undefined);
    }
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

/** A file's SHA-256. Programs run to a gigabyte, so it is remembered for as long as the file stays untouched. */
export async function checksumOf(path: string, { env, signal }: Owner): Promise<string> {
  const { size, mtimeMs, ctimeMs, ino } = await stat(path);
  const stamp = `${size} ${mtimeMs} ${ctimeMs} ${ino} `;
  const note = join(cacheFolder(env), 'checksums', createHash('sha256').update(path).digest('hex'));
  const noted = await readFile(note, 'utf8').catch(() => '');
  if (noted.startsWith(stamp) && noted.length === stamp.length + 64) return noted.slice(stamp.length);

  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 2 ** 20 })) hash.update(chunk as Buffer);
  const checksum = hash.digest('hex');
  await mkdir(dirname(note), { recursive: true })
    .then(() => writeFile(note, stamp + checksum))
    .catch(() => undefined);
  return checksum;
}
