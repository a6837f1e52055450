import type { ListObjectVersionsRequest } from '@aws-sdk/client-s3';
import { ProviderError } from '../../../../src/plugin/index.js';
import type { S3 } from '../connection/services.js';
import type { OwnBucket } from './bucket-name.js';

export interface Version {
  readonly Key: string;
  readonly VersionId: string | undefined;
  /** It holds nothing, and only says that the object was deleted. */
  readonly isMarker: boolean;
}

type Position = Pick<ListObjectVersionsRequest, 'Prefix' | 'KeyMarker' | 'VersionIdMarker'>;

async function listVersions(
  s3: S3,
  bucket: OwnBucket,
  from: Position,
): Promise<{ versions: Version[]; next?: Position }> {
  // XML cannot hold every character that a key can, so keys are asked for encoded.
  const page = await s3.send('ListObjectVersions', { ...bucket, ...from, EncodingType: 'url' });
  const decode = (key = ''): string => (page.EncodingType ? decodeURIComponent(key.replaceAll('+', ' ')) : key);
  const versions = [
    ...(page.Versions ?? []).map(({ Key, VersionId }) => ({ Key: decode(Key), VersionId, isMarker: false })),
    ...(page.DeleteMarkers ?? []).map(({ Key, VersionId }) => ({ Key: decode(Key), VersionId, isMarker: true })),
  ];
  if (!page.IsTruncated) return { versions };
  return {
    versions,
    next: { ...from, KeyMarker: decode(page.NextKeyMarker), VersionIdMarker: page.NextVersionIdMarker },
  };
}

/** Every version of exactly this key. */
export async function versionsOf(s3: S3, bucket: OwnBucket, key: string): Promise<Version[]> {
  const found: Version[] = [];
  for (let from: Position | undefined = { Prefix: key }; from;) {
    const { versions, next } = await listVersions(s3, bucket, from);
    found.push(...versions.filter(({ Key }) => Key === key));
    // The key itself sorts before every longer one that starts with it.
    from = next?.KeyMarker === key ? next : undefined;
  }
  return found;
}

/** Deletes every version of every object. Deleted versions leave the listing, so it always asks for the first page. */
export async function emptyBucket(s3: S3, bucket: OwnBucket, progress: (message: string) => void): Promise<void> {
  for (let deleted = 0; ;) {
    const { versions } = await listVersions(s3, bucket, {});
    if (versions.length === 0) return;
    const fitsXml = ({ Key }: Version): boolean => !/[\p{Cc}\uFFFE\uFFFF]/u.test(Key);
    for (const { Key, VersionId } of versions.filter((version) => !fitsXml(version))) {
      await s3.send('DeleteObject', { ...bucket, Key, VersionId });
    }
    const Objects = versions.filter(fitsXml).map(({ Key, VersionId }) => ({ Key, VersionId }));
    const result =
      Objects.length > 0 ? await s3.send('DeleteObjects', { ...bucket, Delete: { Objects, Quiet: true } }) : undefined;
    const refused = result?.Errors?.find(({ Code = '' }) => !/^(NoSuch|InternalError|SlowDown)/.test(Code));
    if (refused) {
      throw new ProviderError(
        `S3 would not delete "${refused.Key}" from the bucket ${bucket.Bucket}: ${refused.Message}`,
        {
          code: refused.Code === 'AccessDenied' ? 'permission-denied' : 'provider-error',
          hint: 'Emptying a bucket needs the permission s3:DeleteObjectVersion, and no object in it may be locked.',
        },
      );
    }
    deleted += versions.length;
    progress(`deleted ${deleted} objects and versions`);
  }
}
