import { ACCOUNT, load, Refusal, save, type Call } from '../call.js';
import type { Tag } from '../tag-rules.js';

/** A request to S3, addressed in path style. */
export interface S3Call extends Call {
  readonly bucket: string;
  readonly key: string;
  readonly query: URLSearchParams;
}

export interface StoredBucket {
  readonly name: string;
  readonly region: string;
  readonly created: string;
  tags: Tag[];
  policy?: string | undefined;
  /** XML documents, by subresource. */
  readonly settings: Record<string, string | undefined>;
}

export interface StoredVersion {
  /** `null` if it was written while versioning was off. */
  readonly id: string;
  readonly modified: string;
  /** Left out for a delete marker. */
  readonly content?: {
    readonly base64: string;
    readonly etag: string;
    readonly sha256?: string | undefined;
    readonly headers: Readonly<Record<string, string>>;
    tags: Tag[];
  };
}

export const BUCKETS = 's3/buckets/';
export const objectsPrefix = (bucket: string): string => `s3/objects/${bucket}/`;

export function bucketOf(call: S3Call): StoredBucket {
  const bucket = load<StoredBucket>(call, BUCKETS + call.bucket);
  if (!bucket) throw new Refusal('NoSuchBucket', 'The specified bucket does not exist', 404);
  if (bucket.region !== call.region) {
    throw new Refusal('PermanentRedirect', 'The bucket must be addressed using the endpoint of its region', 301);
  }
  const owner = call.request.headers['x-amz-expected-bucket-owner'];
  if (owner !== undefined && owner !== ACCOUNT) throw new Refusal('AccessDenied', 'Access Denied', 403);
  return bucket;
}

export function saveBucket(call: Call, bucket: StoredBucket): void {
  save(call, BUCKETS + bucket.name, bucket);
}

/** Newest first. */
export function versionsOf(call: S3Call, key: string): StoredVersion[] {
  return load<StoredVersion[]>(call, objectsPrefix(call.bucket) + key) ?? [];
}

export function saveVersions(call: S3Call, key: string, versions: StoredVersion[]): void {
  if (versions.length > 0) save(call, objectsPrefix(call.bucket) + key, versions);
  else call.storage.delete(objectsPrefix(call.bucket) + key);
}
