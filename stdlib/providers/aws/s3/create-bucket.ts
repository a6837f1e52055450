import type { BucketLocationConstraint } from '@aws-sdk/client-s3';
import { ProviderError } from '../../../../src/plugin/index.js';
import { alreadyExists } from '../already-exists.js';
import { isAwsError } from '../connection/aws-error.js';
import type { S3 } from '../connection/services.js';
import { markOf, tagList, type Tags } from '../tags.js';
import type { OwnBucket } from './bucket-name.js';
import { readBucketTags } from './bucket-tags.js';

/** Who has a name: nobody, another account, or this one, with the mark that the bucket shows here. */
export type Holder = 'nobody' | 'stranger' | { readonly mark: string | undefined };

export async function holderOf(s3: S3, bucket: OwnBucket): Promise<Holder> {
  try {
    return { mark: markOf(await readBucketTags(s3, bucket)) };
  } catch (thrown) {
    if (isAwsError(thrown, 'NoSuchBucket')) return 'nobody';
    const elsewhere = isAwsError(thrown, 'PermanentRedirect', 'AuthorizationHeaderMalformed');
    if (!elsewhere && !isAwsError(thrown, 'AccessDenied', 'AllAccessDisabled')) throw thrown;
    // S3 gives one answer for another account's bucket and for a missing permission.
    if (!(await isInAccount(s3, bucket.Bucket))) return 'stranger';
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

/** Makes the bucket, unless an earlier try has. It looks first, since in us-east-1 S3 "creates" one that exists. */
export async function createBucket(s3: S3, bucket: OwnBucket, region: string, tags: Tags, mark: string): Promise<void> {
  const name = bucket.Bucket;
  const holder = await holderOf(s3, bucket);
  if (holder === 'stranger') throw takenByStranger(name);
  if (holder !== 'nobody') {
    if (holder.mark === mark) return;
    throw alreadyExists(`the bucket ${name}`, name, 'name');
  }

  const LocationConstraint = region === 'us-east-1' ? undefined : (region as BucketLocationConstraint);
  try {
    // With the mark in the very call that makes the bucket, no crash can leave it unmarked.
    const CreateBucketConfiguration = { LocationConstraint, Tags: tagList(tags, mark) };
    await s3.send('CreateBucket', { Bucket: name, CreateBucketConfiguration });
  } catch (thrown) {
    if (isAwsError(thrown, 'BucketAlreadyExists')) throw takenByStranger(name);
    if (!isAwsError(thrown, 'BucketAlreadyOwnedByYou')) throw thrown;
    const rival = await holderOf(s3, bucket);
    const found = typeof rival === 'object' ? rival.mark : undefined;
    const ours = found === undefined ? thrown.afterLostReply : found === mark;
    if (!ours) throw alreadyExists(`the bucket ${name}`, name, 'name');
  }
}

function takenByStranger(name: string): ProviderError {
  return new ProviderError(`another AWS account has a bucket named ${name}`, {
    code: 'already-exists',
    path: ['name'],
    hint: 'Bucket names are shared by the whole world. Choose another, or leave the name out to have one made up.',
  });
}
