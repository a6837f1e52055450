import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { HeadObjectOutput } from '@aws-sdk/client-s3';
import { ProviderError, type Existing, type Place, type WithOwnership } from '../../../../src/plugin/index.js';
import { arnOf } from '../arn.js';
import { openS3, type S3 } from '../connection/services.js';
import type { Context } from '../define.js';
import { markOf, tagsOf } from '../tags.js';
import type { OwnBucket } from './bucket-name.js';
import { domainName } from './bucket.js';
import { MARK_METADATA, type ObjectInputs } from './object-inputs.js';

/** Longer text is not shown as `content`; a change to it still shows in `sha256`. */
const MOST_TEXT = 1024 * 1024;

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

export function headObject(s3: S3, at: ObjectAt): Promise<HeadObjectOutput | undefined> {
  return s3.sendUnless(['NotFound', 'NoSuchKey', 'NoSuchBucket'], 'HeadObject', { ...at, ChecksumMode: 'ENABLED' });
}

export function markIn(head: HeadObjectOutput | undefined): string | undefined {
  return head?.Metadata?.[MARK_METADATA];
}

/** `known` says whether the program gives the bytes as content or as a file. They are downloaded only if need be. */
export async function readObject(
  context: Context,
  at: ObjectAt,
  known: ObjectInputs | undefined,
): Promise<(Existing<ObjectInputs, ObjectOutputs> & WithOwnership) | undefined> {
  const s3 = await openS3(context);
  const head = await headObject(s3, at);
  if (!head) return undefined;
  // The checksum of an upload in parts ends in their number, and is not that of the whole.
  const checksum = head.ChecksumSHA256?.includes('-') ? undefined : head.ChecksumSHA256;
  const told = checksum && Buffer.from(checksum, 'base64').toString('hex');
  const unchanged =
    known?.source !== undefined || (known?.content !== undefined && told === sha256(Buffer.from(known.content)));
  const { hash, text } = told && unchanged ? { hash: told, text: known.content } : await download(s3, at);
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
      if (size <= MOST_TEXT) chunks.push(chunk);
    }
  } catch (cause) {
    const hint = 'Check your network, and run the command again.';
    throw new ProviderError(`the download of ${at.Key} from S3 was cut short`, { hint, cause });
  }
  const bytes = Buffer.concat(chunks);
  return { hash: hash.digest('hex'), text: size <= MOST_TEXT && isUtf8(bytes) ? bytes.toString() : undefined };
}
