import type { Tag } from '@aws-sdk/client-s3';
import { arnOf } from '../arn.js';
import { AwsError } from '../connection/aws-error.js';
import type { S3 } from '../connection/services.js';
import { markOf, tagChanges, withMark, type TagList, type Tags } from '../tags.js';
import type { OwnBucket } from './bucket-name.js';

export async function readBucketTags(s3: S3, bucket: OwnBucket): Promise<TagList> {
  return (await s3.sendUnless(['NoSuchTagSet'], 'GetBucketTagging', bucket))?.TagSet ?? [];
}

const byKey = (list: TagList): Tags => Object.fromEntries(list.map(({ Key = '', Value = '' }) => [Key, Value]));

/** Replaces the `real` tags with the `wanted` ones. Both lists include the mark and the other reserved tags. */
export async function writeBucketTags(s3: S3, bucket: OwnBucket, real: TagList, wanted: TagList): Promise<void> {
  try {
    if (wanted.length === 0) await s3.send('DeleteBucketTagging', bucket);
    else await s3.send('PutBucketTagging', { ...bucket, Tagging: { TagSet: wanted as Tag[] } });
  } catch (thrown) {
    // A bucket with attribute-based access control refuses both calls. Only the message says that this is the reason.
    if (!(thrown instanceof AwsError && /\bABAC\b/.test(thrown.message))) throw thrown;
    const target = { ...bucket, ResourceArn: arnOf({ region: s3.region }, 's3', bucket.Bucket) };
    const { remove, set } = tagChanges(byKey(real), byKey(wanted));
    if (remove.length > 0) await s3.send('UntagResource', { ...target, TagKeys: remove });
    if (set.length > 0) await s3.send('TagResource', { ...target, Tags: set });
  }
}

/** Adds the mark and keeps the other tags. It waits until S3 shows the mark, or the next change could drop it. */
export async function markBucket(s3: S3, bucket: OwnBucket, mark: string): Promise<void> {
  const read = (): Promise<TagList> => readBucketTags(s3, bucket);
  const real = await read();
  if (markOf(real) === mark) return;
  await writeBucketTags(s3, bucket, real, withMark(real, mark));
  await s3.catchUp(read, (found) => markOf(found) === mark);
}
