import { createHash } from 'node:crypto';
import type { Json, SandboxStorage } from '../../../../src/plugin/index.js';
import { checkCondition, getBucket, objectPrefix } from './buckets.js';
import { conform, parseJson } from './read-body.js';
import { etagOf, invalid, pageOf, Refusal, required, tick, type Exchange, type Route } from './route.js';

type Metadata = { readonly name?: string; readonly contentType?: string; readonly temporaryHold?: boolean };
/** A version that is no longer the current one has a `timeDeleted`. */
type Version = Metadata & { readonly name: string; readonly generation: string; readonly timeDeleted?: string };

const SHAPE = { name: 'string', contentType: 'string', temporaryHold: 'boolean' } as const;
const ALL = 'storage/v1/b/*/o';
const ONE = `${ALL}/*`;
const query = ['generation', 'ifGenerationMatch'];

export const objectRoutes: readonly Route[] = [
  { method: 'POST', path: `upload/${ALL}`, query: ['uploadType', 'name', 'ifGenerationMatch'], handle: insert },
  { method: 'GET', path: ALL, query: ['prefix', 'versions', 'maxResults', 'pageToken'], handle: list },
  { method: 'GET', path: ONE, query, handle: get },
  { method: 'DELETE', path: ONE, query, handle: remove },
];

/** A name cannot hold a line break, so one ends it in a key. */
const keyOf = (bucket: string, name: string, generation: string): string =>
  `${objectPrefix(bucket)}${name}\n${generation}`;

function currentVersion(storage: SandboxStorage, bucket: string, name: string): Version | undefined {
  const versions = storage.keys(keyOf(bucket, name, '')).map((key) => storage.get(key) as Version);
  return versions.find((version) => !version.timeDeleted);
}

function retire(storage: SandboxStorage, bucket: string, version: Version, keep: boolean): void {
  if (version.temporaryHold) {
    const message = `Object '${bucket}/${version.name}' is under active Temporary hold and cannot be deleted.`;
    throw new Refusal(403, 'retentionPolicyNotMet', message);
  }
  const key = keyOf(bucket, version.name, version.generation);
  if (keep) storage.set(key, { ...version, timeDeleted: new Date().toISOString() });
  else storage.delete(key);
}

function readUpload({ request, query }: Exchange): { metadata: Metadata; content: Uint8Array } {
  const contentType = request.headers['content-type'] ?? 'application/octet-stream';
  if (query.get('uploadType') === 'media') return { metadata: { contentType }, content: request.body };
  const boundary = /boundary="?([^";]+)/.exec(contentType)?.[1];
  if (query.get('uploadType') !== 'multipart' || !boundary)
    throw invalid('The sandbox takes media and multipart uploads only.');
  const parts = Buffer.from(request.body).toString('latin1').split(`--${boundary}`).slice(1, -1);
  const [json, content] = parts.map((part) => Buffer.from(part.slice(part.indexOf('\r\n\r\n') + 4, -2), 'latin1'));
  if (!json || !content) throw invalid('A multipart upload has two parts.');
  return { metadata: conform(parseJson(json.toString()), SHAPE, 'resource') as Metadata, content };
}

function insert(exchange: Exchange, bucket: string): Json {
  const { storage, query } = exchange;
  const { versioning, storageClass } = getBucket(storage, bucket).bucket;
  const { metadata, content } = readUpload(exchange);
  const name = query.get('name') ?? metadata.name;
  if (!name) throw required('name');
  if (/[\r\n]|^\.\.?$/.test(name) || Buffer.byteLength(name) > 1024)
    throw invalid('The specified object name is not valid.');

  const current = currentVersion(storage, bucket, name);
  checkCondition(query.get('ifGenerationMatch'), current?.generation ?? '0');
  if (current) retire(storage, bucket, current, versioning?.enabled === true);
  const now = tick(storage);
  const generation = `${now}000`;
  const version = {
    ...metadata,
    kind: 'storage#object',
    id: `${bucket}/${name}/${generation}`,
    name,
    bucket,
    generation,
    metageneration: '1',
    etag: etagOf(generation),
    storageClass,
    size: String(content.length),
    md5Hash: createHash('md5').update(content).digest('base64'),
    timeCreated: new Date(now).toISOString(),
  };
  storage.set(keyOf(bucket, name, generation), version);
  return version;
}

function list(exchange: Exchange, bucket: string): Json {
  const { storage, query } = exchange;
  getBucket(storage, bucket);
  const at = (key: string): Version => storage.get(key) as Version;
  const keys = storage
    .keys(objectPrefix(bucket) + (query.get('prefix') ?? ''))
    .filter((key) => query.get('versions') === 'true' || !at(key).timeDeleted);
  return { kind: 'storage#objects', ...pageOf(exchange, keys, 'items', at) };
}

function get({ storage, query }: Exchange, bucket: string, name: string): Version {
  getBucket(storage, bucket);
  if (query.get('alt') === 'media') throw new Refusal(501, 'notImplemented', 'The sandbox keeps no file contents.');
  const generation = query.get('generation');
  const version = generation
    ? (storage.get(keyOf(bucket, name, generation)) as Version | undefined)
    : currentVersion(storage, bucket, name);
  if (!version) throw new Refusal(404, 'notFound', `No such object: ${bucket}/${name}`);
  checkCondition(query.get('ifGenerationMatch'), version.generation);
  return version;
}

/** With versioning on, only a delete that names a generation removes anything for good. */
function remove(exchange: Exchange, bucket: string, name: string): undefined {
  const { storage, query } = exchange;
  const versioned = getBucket(storage, bucket).bucket.versioning?.enabled === true;
  retire(storage, bucket, get(exchange, bucket, name), versioned && !query.has('generation'));
}
