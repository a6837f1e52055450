import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure } from '../../../core/diagnostic.js';
import type { Access } from '../../../plugin/plugin-loader.js';
import { decodeMessage } from '../protocol/messages.js';
import { PluginProcess, type Launch } from '../protocol/plugin-process.js';
import { indexSchema, type ProviderSchema, type RawSchema } from './provider-schema.js';

/** A file is a checksum of the rest, the protocol, the length of the first answer, and both answers. */
const CHECKSUM_BYTES = 32;
const HEADER_BYTES = 5;

const sha256 = (data: string | Uint8Array): Buffer => createHash('sha256').update(data).digest();

async function readCached(file: string): Promise<RawSchema | undefined> {
  const bytes = await readFile(file).catch(() => undefined);
  const body = bytes?.subarray(CHECKSUM_BYTES);
  if (!bytes || !body || !sha256(body).equals(bytes.subarray(0, CHECKSUM_BYTES))) return undefined;
  const end = HEADER_BYTES + body.readUInt32BE(1);
  return { protocol: body[0] === 5 ? 5 : 6, schemas: body.subarray(HEADER_BYTES, end), identities: body.subarray(end) };
}

async function writeCached(file: string, { protocol, schemas, identities }: RawSchema): Promise<void> {
  const header = Buffer.alloc(HEADER_BYTES, protocol);
  header.writeUInt32BE(schemas.length, 1);
  const body = Buffer.concat([header, schemas, identities]);
  const draft = `${file}.${randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(draft, [sha256(body), body]);
    await rename(draft, file);
  } catch {
    // A cache that cannot be written only costs time.
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

async function ask(launch: Launch): Promise<RawSchema> {
  const plugin = await PluginProcess.start(launch);
  try {
    const schemas = await plugin.callRaw('schema', {});
    const { diagnostics } = decodeMessage(plugin.protocol, 'Schemas', schemas);
    const failure = diagnostics.find(({ severity }) => severity === 1);
    if (failure) {
      const message = `the Terraform provider ${launch.source} cannot describe its types: ${failure.summary}`;
      throw new Failure({ code: 'provider-error', message, hint: failure.detail || undefined });
    }
    const identities = await plugin.callRaw('identitySchemas', {}).catch((thrown: unknown) => {
      // Older providers do not have this call.
      if (plugin.alive) return new Uint8Array();
      throw thrown;
    });
    return { protocol: plugin.protocol, schemas, identities };
  } finally {
    await plugin.close();
  }
}

/** The provider's schema, from the cache if it is there and whole. */
export async function loadSchema(launch: Launch, cache: string, cacheKey: string, access?: Access): Promise<ProviderSchema> {
  const file = join(cache, 'schemas', sha256(`1 ${cacheKey}`).toString('hex'));
  const cached = await readCached(file);
  if (!cached && access === 'no-code') {
    const message = `the types of the Terraform provider ${launch.source} are not known until it has run`;
    throw new Failure({ code: 'provider-not-installed', message });
  }
  const raw = cached ?? (await ask(launch));
  if (!cached && !access) await writeCached(file, raw);
  return indexSchema(raw);
}
