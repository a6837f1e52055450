import type { SandboxResponse } from '../../../../../src/plugin/index.js';
import { xmlReply, type XmlContent } from '../xml.js';
import { bucketOf, objectsPrefix, versionsOf, type S3Call, type StoredVersion } from './stored-bucket.js';

/** S3 may give fewer than were asked for. Short pages expose a caller that does not paginate. */
const PAGE = 100;

interface Entry {
  readonly key: string;
  readonly version: StoredVersion;
  readonly latest: boolean;
}

export function listVersions(call: S3Call): SandboxResponse {
  const { name } = bucketOf(call);
  const { query } = call;
  const most = Math.min(PAGE, Number(query.get('max-keys') ?? PAGE));
  const entries = entriesAfter(call, query.get('key-marker') ?? '', query.get('version-id-marker'), most + 1);
  const page = entries.slice(0, most);
  const last = entries.length > most ? page.at(-1) : undefined;

  const encoding = query.get('encoding-type') ?? undefined;
  const spell = (key: string): string => (encoding ? encodeURIComponent(key).replaceAll('%20', '+') : key);
  const describe = ({ key, version: { id, modified, content }, latest }: Entry): XmlContent => ({
    Key: spell(key),
    VersionId: id,
    IsLatest: latest,
    LastModified: modified,
    ETag: content?.etag,
    Size: content && Buffer.byteLength(content.base64, 'base64'),
  });
  return xmlReply('ListVersionsResult', {
    Name: name,
    EncodingType: encoding,
    IsTruncated: last !== undefined,
    NextKeyMarker: last && spell(last.key),
    NextVersionIdMarker: last?.version.id,
    Version: page.filter(({ version }) => version.content).map(describe),
    DeleteMarker: page.filter(({ version }) => !version.content).map(describe),
  });
}

function entriesAfter(call: S3Call, afterKey: string, afterVersion: string | null, enough: number): Entry[] {
  const prefix = objectsPrefix(call.bucket);
  const entries: Entry[] = [];
  for (const stored of call.storage.keys(prefix + (call.query.get('prefix') ?? ''))) {
    const key = stored.slice(prefix.length);
    if (key < afterKey || (key === afterKey && !afterVersion)) continue;
    const versions = versionsOf(call, key).map((version, index) => ({ key, version, latest: index === 0 }));
    const start = key === afterKey ? versions.findIndex(({ version }) => version.id === afterVersion) + 1 : 0;
    entries.push(...versions.slice(start));
    if (entries.length >= enough) break;
  }
  return entries;
}
