import { createHash, randomUUID } from 'node:crypto';
import type { SandboxResponse } from '../../../../../src/plugin/index.js';
import { ACCOUNT, Refusal } from '../call.js';
import { parseXml, xmlReply } from '../xml.js';
import type { Routes } from './buckets.js';
import { all, BOOLEAN, checkedTags, documentOf, malformed, taggingOf, TEXT, textAt } from './documents.js';
import { bucketOf, saveVersions, versionsOf, type S3Call, type StoredVersion } from './stored-bucket.js';

type Content = NonNullable<StoredVersion['content']>;

const KEPT_HEADERS = /^(content-(type|encoding|disposition|language)|cache-control|expires|x-amz-meta-.*)$/;
const MAX_TAGS = 10;

export const objectRoutes: Routes = {
  PUT: putObject,
  GET: getObject,
  HEAD: (call) => ({ ...getObject(call), body: undefined }),
  DELETE(call) {
    const marker = remove(call, versioningOf(call), call.key, call.query.get('versionId') ?? undefined);
    return {
      status: 204,
      headers: marker ? { 'x-amz-delete-marker': 'true', 'x-amz-version-id': marker.id } : undefined,
    };
  },
  // As in every new bucket, access lists are switched off, and only the owner shows.
  'GET acl'(call) {
    find(call);
    const owner = { ID: ACCOUNT };
    const AccessControlList = { Grant: { Grantee: owner, Permission: 'FULL_CONTROL' } };
    return xmlReply('AccessControlPolicy', { Owner: owner, AccessControlList });
  },
  'GET tagging': (call) => xmlReply('Tagging', { TagSet: { Tag: find(call).content.tags.map((tag) => ({ ...tag })) } }),
  'PUT tagging'(call) {
    const { versions, content } = find(call);
    content.tags = taggingOf(call, MAX_TAGS);
    saveVersions(call, call.key, versions);
    return { status: 200 };
  },
};

export function deleteObjects(call: S3Call): SandboxResponse {
  const versioning = versioningOf(call);
  const document = documentOf(call, 'Delete', { 'Object+': { Key: TEXT, 'VersionId?': TEXT }, 'Quiet?': BOOLEAN });
  const named = all(document, 'Object').map((each) => ({
    Key: textAt(each, 'Key'),
    VersionId: textAt(each, 'VersionId'),
  }));
  if (named.length > 1000) throw malformed();
  for (const { Key = '', VersionId } of named) remove(call, versioning, Key, VersionId);
  return xmlReply('DeleteResult', { Deleted: textAt(document, 'Quiet') === 'true' ? [] : named });
}

/** `Enabled`, `Suspended`, or undefined if it has never been on. */
function versioningOf(call: S3Call): string | undefined {
  return textAt(parseXml(bucketOf(call).settings.versioning ?? ''), 'Status');
}

function addVersion(call: S3Call, versioning: string | undefined, key: string, content?: Content): StoredVersion {
  const version = { id: versioning === 'Enabled' ? randomUUID() : 'null', modified: new Date().toISOString(), content };
  saveVersions(call, key, [version, ...versionsOf(call, key).filter(({ id }) => id !== version.id)]);
  return version;
}

/** Gives the delete marker, if it made one. */
function remove(
  call: S3Call,
  versioning: string | undefined,
  key: string,
  versionId?: string,
): StoredVersion | undefined {
  if (versioning && versionId === undefined) return addVersion(call, versioning, key);
  const left = versionsOf(call, key).filter(({ id }) => id !== (versionId ?? 'null'));
  saveVersions(call, key, left);
  return undefined;
}

function find(call: S3Call): { versions: StoredVersion[]; version: StoredVersion; content: Content } {
  bucketOf(call);
  const versions = versionsOf(call, call.key);
  const wanted = call.query.get('versionId');
  const version = wanted === null ? versions[0] : versions.find(({ id }) => id === wanted);
  if (version?.content) return { versions, version, content: version.content };
  if (wanted === null) throw new Refusal('NoSuchKey', 'The specified key does not exist', 404);
  if (version) throw new Refusal('MethodNotAllowed', 'The specified version is a delete marker', 405);
  throw new Refusal('NoSuchVersion', 'The specified version does not exist', 404);
}

function putObject(call: S3Call): SandboxResponse {
  const { headers, body } = call.request;
  const versioning = versioningOf(call);
  if (headers['x-amz-copy-source'] ?? headers['x-amz-decoded-content-length'] ?? headers['if-match']) {
    throw new Refusal('NotImplemented', 'The sandbox does not emulate copies, streamed uploads or If-Match', 400);
  }
  if (Buffer.byteLength(call.key) > 1024) throw new Refusal('KeyTooLongError', 'Your key is too long');
  const sha256 = headers['x-amz-checksum-sha256'];
  if (sha256 !== undefined && sha256 !== createHash('sha256').update(body).digest('base64')) {
    throw new Refusal('BadDigest', 'The SHA256 you specified did not match the calculated checksum');
  }
  const kept = Object.entries(headers).flatMap(([name, value = '']) =>
    KEPT_HEADERS.test(name) ? [[name, value] as const] : [],
  );
  const metadata = kept.flatMap(([name, value]) =>
    name.startsWith('x-amz-meta-') ? name.slice('x-amz-meta-'.length) + value : [],
  );
  if (Buffer.byteLength(metadata.join('')) > 2048) {
    throw new Refusal('MetadataTooLarge', 'Your metadata headers exceed the maximum allowed metadata size');
  }
  const given = [...new URLSearchParams(headers['x-amz-tagging'])].map(([Key, Value]) => ({ Key, Value }));
  const tags = checkedTags(given, MAX_TAGS);
  if (headers['if-none-match'] === '*' && versionsOf(call, call.key)[0]?.content) {
    throw new Refusal('PreconditionFailed', 'At least one of the pre-conditions you specified did not hold', 412);
  }
  const etag = `"${createHash('md5').update(body).digest('hex')}"`;
  const content = {
    base64: Buffer.from(body).toString('base64'),
    etag,
    sha256,
    headers: Object.fromEntries(kept),
    tags,
  };
  const { id } = addVersion(call, versioning, call.key, content);
  return { status: 200, headers: { etag, ...(id === 'null' ? {} : { 'x-amz-version-id': id }) } };
}

function getObject(call: S3Call): SandboxResponse {
  const { version, content } = find(call);
  const body = Buffer.from(content.base64, 'base64');
  const checksum = call.request.headers['x-amz-checksum-mode'] === 'ENABLED' && content.sha256;
  const headers = {
    'content-type': 'binary/octet-stream',
    ...content.headers,
    'content-length': String(body.length),
    'last-modified': new Date(version.modified).toUTCString(),
    etag: content.etag,
    ...(version.id === 'null' ? {} : { 'x-amz-version-id': version.id }),
    ...(checksum ? { 'x-amz-checksum-sha256': checksum } : {}),
  };
  return { status: 200, headers, body };
}
