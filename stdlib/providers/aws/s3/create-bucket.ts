import type { BucketLocationConstraint } from '@aws-sdk/client-s3';
import { ProviderError } from '../../../../src/plugin/index.js';
import { alreadyExists } from '../already-exists.js';
import { isAwsError } from '../connection/aws-error.js';
import type { S3 } from '../connection/services.js';
import { markOf, tagList, type Tags } from '../tags.js';
import type { OwnBucket } from './bucket-name.js';
import { readBucketTags } from './bucket-tags.js';

/** Who owns a bucket name: nobody, another account, or this account, with the bucket's mark. */
export type Owner = 'nobody' | 'other-account' | { readonly mark: string | undefined };

export async function ownerOf(s3: S3, bucket: OwnBucket): Promise<Owner> {
  try {
    return { mark: markOf(await readBucketTags(s3, bucket)) };
  } catch (thrown) {
    if (isAwsError(thrown, 'NoSuchBucket')) return 'nobody';
    const elsewhere = isAwsError(thrown, 'PermanentRedirect', 'AuthorizationHeaderMalformed');
    if (!elsewhere && !isAwsError(thrown, 'AccessDenied', 'AllAccessDisabled')) throw thrown;
    // S3 gives one answer for another account's bucket and for a missing permission.
    if (!(await isInAccount(s3, bucket.Bucket))) return 'other-account';
    if (elsewhere) return { mark: undefined };
    throw thrown;
  }
}

async function isInAccount(s3: S3, name: string): Promise<boolean> {
  let ContinuationToken: string | undefined;
  do {
    const page = await s3.send('ListBuckets', { Prefix: name, MaxBuckets: 1000, ContinuationToken });
    if (page.Buckets?.some(({ Name }) => Name === name)) return true;
    ContinuationToken = page.ContinuationToken;
  } while (ContinuationToken);
  return false;
}

/** Creates the bucket, unless an earlier try did. It checks first, because in us-east-1 a second create succeeds. */
export async function createBucket(s3: S3, bucket: OwnBucket, region: string, tags: Tags, mark: string): Promise<void> {
  const name = bucket.Bucket;
  const owner = await ownerOf(s3, bucket);
  if (owner === 'other-account') throw takenByOtherAccount(name);
  if (owner !== 'nobody') {
    if (owner.mark === mark) return;
    throw alreadyExists(`the bucket ${name}`, name, 'name');
  }

  const LocationConstraint = region === 'us-east-1' ? undefined : (region as BucketLocationConstraint);
  try {
    // The mark is part of the create call, so a crash cannot leave the bucket unmarked.
    const CreateBucketConfiguration = { LocationConstraint, Tags: tagList(tags, mark) };
    await s3.send('CreateBucket', { Bucket: name, CreateBucketConfiguration });
  } catch (thrown) {
    if (isAwsError(thrown, 'BucketAlreadyExists')) throw takenByOtherAccount(name);
    if (!isAwsError(thrown, 'BucketAlreadyOwnedByYou')) throw thrown;
    const current = await ownerOf(s3, bucket);
    const found = typeof current === 'object' ? current.mark : undefined;
    const ours = found === undefined ? thrown.afterLostReply : found === mark;
    if (!ours) throw alreadyExists(`the bucket ${name}`, name, 'name');
  }
}

function takenByOtherAccount(name: string): ProviderError {
  return new ProviderError(`another AWS account has a bucket named ${name}`, {
    code: 'already-exists',
    path: ['name'],
    hint: 'A bucket name must be unique across all AWS accounts. Choose another, or leave the name out to have one generated.',
  });
}
