import type { PutObjectCommandInput } from '@aws-sdk/client-s3';
import { ProviderError, type PlanContext } from '../../../../src/plugin/index.js';
import { alreadyExists } from '../already-exists.js';
import { arnOf } from '../arn.js';
import { isAwsError } from '../connection/aws-error.js';
import { openS3, type S3 } from '../connection/services.js';
import { defineResource } from '../define.js';
import type { Settings } from '../settings.js';
import { mergeTags, withMark } from '../tags.js';
import { bucketClaim, checkImportedName, noSuchBucket, ownBucket, type OwnBucket } from './bucket-name.js';
import { contentTypeOf } from './content-type.js';
import { keptSettings } from './kept-settings.js';
import { checkObject, MARK_METADATA, objectInputs, type ObjectInputs } from './object-inputs.js';
import { versionsOf } from './object-versions.js';
import { headObject, markIn, objectUrl, outputsOf, readObject, sha256, type ObjectAt } from './read-object.js';

/** The part of the context that both planning hooks and operations have. */
type WithInputs = Pick<PlanContext<ObjectInputs, Settings>, 'inputs' | 'place' | 'readFile'>;

const idOf = ({ inputs }: WithInputs): string => `${inputs.bucket}/${inputs.key}`;
const objectAt = (context: WithInputs): ObjectAt => ({
  ...ownBucket(context, context.inputs.bucket),
  Key: context.inputs.key,
});

export const object = defineResource({
  description: 'One file in an S3 bucket, from text in the program or from a file of the project.',
  example: `bucket: acme-site
key: index.html
content: <h1>Hello</h1>`,
  inputs: objectInputs,
  outputs: {
    arn: { type: 'string', stable: true, description: 'The Amazon Resource Name (ARN), for use in policies.' },
    url: {
      type: 'string',
      stable: true,
      description: 'The HTTPS address of the object. Reading it still needs permission.',
    },
    sha256: { type: 'string', from: ['content', 'source'], description: 'The SHA-256 hash of the content.' },
  },
  claim: ({ inputs }) => bucketClaim(inputs.bucket, `/objects/${inputs.key}`),
  parent: ({ inputs }) => bucketClaim(inputs.bucket),
  derive: {
    tags: mergeTags,
    contentType: ({ inputs }) =>
      inputs.contentType ??
      contentTypeOf(inputs.key, inputs.source) ??
      (inputs.source === undefined ? 'text/plain' : 'application/octet-stream'),
  },
  predict: {
    id: idOf,
    arn: (context) => arnOf(context.place, 's3', idOf(context)),
    url: ({ inputs, place }) => objectUrl(place, inputs.bucket, inputs.key),
    sha256: (context) => sha256(bytesOf(context)),
  },
  check: ({ inputs, report }) => checkObject(inputs, report),

  async create(context) {
    const { inputs, mark } = context;
    const s3 = await openS3(context);
    const request = putRequest(context, mark);
    try {
      await s3.send('PutObject', { ...request, IfNoneMatch: '*' });
    } catch (thrown) {
      if (isAwsError(thrown, 'NoSuchBucket')) throw noSuchBucket(inputs.bucket);
      if (!isAwsError(thrown, 'PreconditionFailed')) throw thrown;
      if (markIn(await headObject(s3, objectAt(context))) !== mark) {
        throw alreadyExists(`the object ${idOf(context)}`, idOf(context), 'key');
      }
      // An earlier run made it, perhaps from other inputs.
      if (!thrown.afterLostReply) await s3.send('PutObject', request);
    }
    return { id: idOf(context), outputs: outputsOf(context.place, inputs, sha256(request.Body)), ownership: { mark } };
  },

  read: (context) =>
    readObject(context, objectAt(context), context.inputs, { mark: context.mark, sha256: context.outputs.sha256 }),

  async update(context) {
    const { inputs, mark } = context;
    const s3 = await openS3(context);
    const request = putRequest(context, mark);
    await s3.send('PutObject', { ...(await keptSettings(s3, objectAt(context))), ...request });
    return { outputs: outputsOf(context.place, inputs, sha256(request.Body)), ownership: { mark } };
  },

  // Metadata changes only by writing the object again, so a tag holds the mark until the next update.
  async setMark(context) {
    const s3 = await openS3(context);
    const at = objectAt(context);
    const { TagSet } = await s3.send('GetObjectTagging', at);
    await s3.send('PutObjectTagging', { ...at, Tagging: { TagSet: withMark(TagSet, context.mark) } });
  },

  async delete(context) {
    const { bucket, key } = context.inputs;
    const s3 = await openS3(context);
    const target = ownBucket(context, bucket);
    const deleted = await s3.sendUnless(['NoSuchBucket'], 'DeleteObject', { ...target, Key: key });
    if (deleted?.DeleteMarker) await deleteOwnVersions(s3, target, key, context.mark);
  },

  async find(context) {
    const head = await headObject(await openS3(context), objectAt(context));
    return markIn(head) === context.mark ? readObject(context, objectAt(context), context.inputs) : undefined;
  },

  import(context) {
    const [, Bucket = '', Key] = /^([^/]*)(?:\/(.+))?/s.exec(context.id) ?? [];
    const form = "the bucket's name, a slash and the key, such as acme-site/css/site.css";
    checkImportedName(Bucket, form);
    if (Key !== undefined) return readObject(context, { ...ownBucket(context, Bucket), Key }, undefined);
    throw new ProviderError(`"${context.id}" names no object`, { code: 'invalid-value', hint: `The id is ${form}.` });
  },

  lookup: { by: ['bucket', 'key'], id: idOf },
});

function bytesOf({ inputs, readFile }: WithInputs): Uint8Array {
  return inputs.source === undefined ? Buffer.from(inputs.content ?? '') : readFile(inputs.source);
}

function putRequest(context: WithInputs, mark: string): PutObjectCommandInput & { Body: Uint8Array } {
  const { inputs } = context;
  const Body = bytesOf(context);
  const tags = Object.entries(inputs.tags).map((pair) => pair.map(encodeURIComponent).join('='));
  return {
    ...objectAt(context),
    Body,
    // S3 checks the bytes against it and keeps it, so a later read can tell a change without a download.
    ChecksumSHA256: Buffer.from(sha256(Body), 'hex').toString('base64'),
    ContentType: inputs.contentType,
    CacheControl: inputs.cacheControl,
    ContentEncoding: inputs.contentEncoding,
    ContentDisposition: inputs.contentDisposition,
    Metadata: { ...inputs.metadata, [MARK_METADATA]: mark },
    Tagging: tags.join('&') || undefined,
  };
}

/**
 * In a versioned bucket a delete only hides the object, and what is left would keep the bucket from being deleted.
 * Versions that others wrote stay, and so do the markers that hide them.
 */
async function deleteOwnVersions(s3: S3, bucket: OwnBucket, Key: string, mark: string): Promise<void> {
  const versions = await versionsOf(s3, bucket, Key);
  let othersLeft = false;
  for (const { VersionId } of versions.filter(({ isMarker }) => !isMarker)) {
    const at = { ...bucket, Key, VersionId };
    if (markIn(await headObject(s3, at)) === mark) await s3.send('DeleteObject', at);
    else othersLeft = true;
  }
  if (othersLeft) return;
  for (const { VersionId } of versions.filter(({ isMarker }) => isMarker)) {
    await s3.send('DeleteObject', { ...bucket, Key, VersionId });
  }
}
