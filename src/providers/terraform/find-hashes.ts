/** Some providers store a hash of a long or secret text in its place. No schema says so. */
import type { Mapping } from '../../core/value.js';
import { changesOf } from './drop-defaults.js';
import type { ResourceType, Stored } from './stored-object.js';
import { partsOf, type Part } from './values/writable-part.js';

/** SHA-1, SHA-256 or SHA-512, in hexadecimal. */
const DIGEST = /^([\da-f]{40}|[\da-f]{64}|[\da-f]{128})$/;
/** Names of fields whose true value may look like a hash. */
const HOLDS_DIGEST = /hash|sha\d|sum$|digest|print|etag|commit|revision|version|token|(^|_)(id|name|ref|sha|tag)$/;
/** Names of fields that hold a document, which is never a bare digest. */
const HOLDS_DOCUMENT = /(^|_)(data|script|body|pem)$/;

/**
 * Finds the values that may be a hash of what the program wrote. A plan proves it, because the provider hashes
 * the value again. If an older provider wrote the state (`isOlder`), the plan proves nothing.
 */
export async function findHashes(
  type: ResourceType,
  stored: Stored,
  inputs: Mapping,
  isOlder: boolean,
): Promise<Part[]> {
  const digests = partsOf(type.shape, inputs).filter(({ value }) => typeof value === 'string' && DIGEST.test(value));
  const changes = digests.length > 0 && type.client.configured ? await changesOf(type, stored, inputs) : undefined;
  return digests.filter(({ path }) => {
    const name = String(path.at(-1));
    if (HOLDS_DIGEST.test(name)) return false;
    return !changes || isOlder || changes.includes(String(path[0])) || HOLDS_DOCUMENT.test(name);
  });
}
