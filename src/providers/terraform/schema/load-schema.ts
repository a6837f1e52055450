import { Failure } from '../../../core/diagnostic.js';
import type { Access } from '../../../plugin/plugin-loader.js';
import { cachedSchema } from '../../schema-cache.js';
import { decodeMessage } from '../protocol/messages.js';
import { PluginProcess, type Launch } from '../protocol/plugin-process.js';
import { indexSchema, type ProviderSchema, type RawSchema } from './provider-schema.js';

/** The cache holds the protocol, the length of the first answer, and both answers. */
const HEADER_BYTES = 5;

function unpack(body: Buffer): RawSchema {
  const end = HEADER_BYTES + body.readUInt32BE(1);
  return { protocol: body[0] === 5 ? 5 : 6, schemas: body.subarray(HEADER_BYTES, end), identities: body.subarray(end) };
}

function pack({ protocol, schemas, identities }: RawSchema): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, protocol);
  header.writeUInt32BE(schemas.length, 1);
  return Buffer.concat([header, schemas, identities]);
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
  const request = { subject: `the Terraform provider ${launch.source}`, cache, key: `1 ${cacheKey}`, access };
  return indexSchema(unpack(await cachedSchema(request, async () => pack(await ask(launch)))));
}
