import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { HeadObjectOutput, HeadObjectRequest } from '@aws-sdk/client-s3';
import { ProviderError, type Existing, type Place, type WithOwnership } from '../../../../src/plugin/index.js';
import { arnOf } from '../arn.js';
import { AwsError } from '../connection/aws-error.js';
import { openS3, type S3 } from '../connection/services.js';
import type { Context } from '../define.js';
import { markOf, tagsOf } from '../tags.js';
import type { OwnBucket } from './bucket-name.js';
import { domainName } from './bucket.js';
import { MARK_METADATA, type ObjectInputs } from './object-inputs.js';

/** Longer text is not shown as `content`; a change to it still shows in `sha256`. */
const MAX_TEXT_BYTES = 1024 * 1024;

export interface ObjectOutputs {
  readonly arn: string;
  readonly url: string;
  readonly sha256: string;
}

export interface ObjectAt extends OwnBucket {
  readonly Key: string;
  readonly VersionId?: string | undefined;
}

export function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

export function objectUrl(place: Place, bucket: string, key: string): string {
  return `https://${domainName(place, bucket)}/${key.split('/').map(encodeURIComponent).join('/')}`;
}

export function outputsOf(place: Place, { bucket, key }: ObjectInputs, hash: string): ObjectOutputs {
  return { arn: arnOf(place, 's3', `${bucket}/${key}`), url: objectUrl(place, bucket, key), sha256: hash };
}

export function headObject(s3: S3, at: HeadObjectRequest): Promise<HeadObjectOutput | undefined> {
  return s3.sendUnless(['NotFound', 'NoSuchKey', 'NoSuchBucket'], 'HeadObject', at);
}

/** The checksum of an object that is encrypted with KMS needs kms:Decrypt, which a read-only role often lacks. */
async function headWithChecksum(
  s3: S3,
  at: ObjectAt,
): Promise<{ head: HeadObjectOutput | undefined; denied: boolean }> {
  try {
    return { head: await headObject(s3, { ...at, ChecksumMode: 'ENABLED' }), denied: false };
  } catch (thrown) {
    if (!(thrown instanceof AwsError && thrown.code === 'permission-denied')) throw thrown;
    return { head: await headObject(s3, at), denied: true };
  }
}

/** The hash of the object's bytes, if S3 has one. That of a multipart upload ends in `-N`, and hashes the parts. */
function hashIn({ ChecksumSHA256: checksum }: HeadObjectOutput): string | undefined {
  return checksum && !checksum.includes('-') ? Buffer.from(checksum, 'base64').toString('hex') : undefined;
}

export function markIn(head: HeadObjectOutput | undefined): string | undefined {
  return head?.Metadata?.[MARK_METADATA];
}

/**
 * `known` says whether the program gives the bytes as content or as a file. They are downloaded only if the hash does
 * not identify them. `recorded` is what the state says about the object.
 */
export async function readObject(
  context: Context,
  at: ObjectAt,
  known: ObjectInputs | undefined,
  recorded?: { readonly mark: string; readonly sha256: string | undefined },
): Promise<(Existing<ObjectInputs, ObjectOutputs> & WithOwnership) | undefined> {
  const s3 = await openS3(context);
  const { head, denied } = await headWithChecksum(s3, at);
  if (!head) return undefined;
  // A role that may not read the checksum may not download either. An overwrite by someone else drops the mark from
  // the metadata, so an object that still has it holds the recorded bytes.
  const stored = denied && markIn(head) === recorded?.mark ? recorded?.sha256 : hashIn(head);
  const unchanged =
    known?.source !== undefined || (known?.content !== undefined && stored === sha256(Buffer.from(known.content)));
  const { hash, text } = stored && unchanged ? { hash: stored, text: known.content } : await download(s3, at);
  const { TagSet } = await s3.send('GetObjectTagging', at);

  const inputs = {
    bucket: at.Bucket,
    key: at.Key,
    source: known?.source,
    content: known?.source === undefined ? (text ?? known?.content) : undefined,
    contentType: head.ContentType,
    cacheControl: head.CacheControl,
    contentEncoding: head.ContentEncoding,
    contentDisposition: head.ContentDisposition,
    metadata: Object.fromEntries(Object.entries(head.Metadata ?? {}).filter(([name]) => name !== MARK_METADATA)),
    tags: tagsOf(TagSet),
  };
  const ownership = { mark: markOf(TagSet) ?? markIn(head) };
  return { id: `${at.Bucket}/${at.Key}`, inputs, outputs: outputsOf(context.place, inputs, hash), ownership };
}

async function download(s3: S3, at: ObjectAt): Promise<{ hash: string; text: string | undefined }> {
  const { Body } = await s3.send('GetObject', at);
  const hash = createHash('sha256');
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of Body as AsyncIterable<Buffer>) {
      hash.update(chunk);
      size += chunk.length;
      if (size <= MAX_TEXT_BYTES) chunks.push(chunk);
    }
  } catch (cause) {
    const hint = 'Check your network, and run the command again.';
    throw new ProviderError(`the download of ${at.Key} from S3 was cut short`, { hint, cause });
  }
  const bytes = Buffer.concat(chunks);
  return { hash: hash.digest('hex'), text: size <= MAX_TEXT_BYTES && isUtf8(bytes) ? bytes.toString() : undefined };
}
