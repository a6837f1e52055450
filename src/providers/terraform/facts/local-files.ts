/** The files of the provider `local`. It overwrites whatever is at a path, and cannot import. */
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';
import { containsSecret, reveal, secret, UNKNOWN, type Mapping, type Value } from '../../../core/value.js';
import { withCaseOnDisk } from '../../../platform/path-case.js';
import type { ResourceType, Stored } from '../stored-object.js';
import { toTyped } from '../values/to-typed.js';

export function isLocalFile({ name }: ResourceType): boolean {
  return name === 'local_file' || name === 'local_sensitive_file';
}

/** Gives the same claim as `local:File` does. The id cannot be used, because it is a hash of the content. */
export function fileClaim(filename: Value | undefined, dir: string): Value {
  const path = reveal(filename ?? null);
  if (typeof path !== 'string') return UNKNOWN;
  const fromProject = relative(dir, resolve(dir, path)).split(sep).join('/');
  const claim = `file ${withCaseOnDisk(dir, fromProject)} (local)`;
  return containsSecret(filename) ? secret(claim) : claim;
}

/** The file at a path as the provider would have recorded it. It has the form of `inputs` if they give its content. */
export async function readLocalFile(
  type: ResourceType,
  filename: string,
  inputs: Mapping = {},
): Promise<Stored | undefined> {
  const { client, shape, version } = type;
  const read = (path: Value | undefined): Promise<Buffer | undefined> | undefined =>
    typeof path === 'string' ? readFile(resolve(client.launch.dir, path)).catch(() => undefined) : undefined;
  const bytes = await read(filename);
  if (!bytes) return undefined;

  const { content, sensitive_content: hidden, content_base64: encoded, source, ...rest } = inputs;
  const text = content ?? hidden ?? encoded;
  const given = typeof text === 'string' ? Buffer.from(text, encoded ? 'base64' : 'utf8') : await read(source);
  const digest = (hash: string, form: 'hex' | 'base64' = 'hex'): string => createHash(hash).update(bytes).digest(form);
  const view = {
    file_permission: type.name === 'local_file' ? '0777' : '0700',
    directory_permission: type.name === 'local_file' ? '0777' : '0700',
    filename,
    ...(given?.equals(bytes) ? inputs : { ...rest, content: bytes.toString() }),
    id: digest('sha1'),
    content_md5: digest('md5'),
    content_sha1: digest('sha1'),
    content_sha256: digest('sha256'),
    content_sha512: digest('sha512'),
    content_base64sha256: digest('sha256', 'base64'),
    content_base64sha512: digest('sha512', 'base64'),
  };
  return { writer: client.version, schemaVersion: version, state: toTyped(shape, view) };
}
