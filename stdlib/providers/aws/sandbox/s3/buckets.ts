import type { SandboxResponse } from '../../../../../src/plugin/index.js';
import { bodyText, load, Refusal } from '../call.js';
import { xmlReply } from '../xml.js';
import { all, documentOf, TAG, taggingOf, tagsIn, TEXT, textAt } from './documents.js';
import { acceptPolicy } from './policies.js';
import { SETTING_RULES, type SettingRules } from './setting-rules.js';
import { bucketOf, BUCKETS, objectsPrefix, saveBucket, type S3Call, type StoredBucket } from './stored-bucket.js';

/** Handlers by method and subresource, such as `PUT cors`. */
export type Routes = Readonly<Record<string, (call: S3Call) => SandboxResponse>>;

const NO_CONTENT = { status: 204 };
const BAD_NAME =
  /\.\.|\.-|-\.|^\d+(\.\d+){3}$|^(xn--|sthree-|amzn-s3-demo-)|(-s3alias|--ol-s3|\.mrap|--x-s3|--table-s3)$/;

export const accountRoutes: Routes = {
  GET(call) {
    const Bucket = call.storage
      .keys(BUCKETS + (call.query.get('prefix') ?? ''))
      .flatMap((key) => load<StoredBucket>(call, key) ?? [])
      .map(({ name, created, region }) => ({ Name: name, CreationDate: created, BucketRegion: region }));
    return xmlReply('ListAllMyBucketsResult', { Buckets: { Bucket } });
  },
};

export const bucketRoutes: Routes = {
  PUT: createBucket,
  HEAD: (call) => ({ status: 200, headers: { 'x-amz-bucket-region': bucketOf(call).region } }),
  DELETE(call) {
    const { name } = bucketOf(call);
    if (call.storage.keys(objectsPrefix(name)).length > 0) {
      throw new Refusal('BucketNotEmpty', 'The bucket you tried to delete is not empty', 409);
    }
    call.storage.delete(BUCKETS + name);
    return NO_CONTENT;
  },

  'GET tagging'(call) {
    const { tags } = bucketOf(call);
    if (tags.length === 0) throw new Refusal('NoSuchTagSet', 'The TagSet does not exist', 404);
    return xmlReply('Tagging', { TagSet: { Tag: tags.map((tag) => ({ ...tag })) } });
  },
  'PUT tagging': (call) => change(call, () => ({ tags: taggingOf(call, 50) })),
  'DELETE tagging': (call) => change(call, () => ({ tags: [] })),

  'GET policy'(call) {
    const { policy } = bucketOf(call);
    if (!policy) throw new Refusal('NoSuchBucketPolicy', 'The bucket policy does not exist', 404);
    return { status: 200, headers: { 'content-type': 'application/json' }, body: policy };
  },
  'PUT policy': (call) => change(call, (bucket) => ({ policy: acceptPolicy(call, bucket) })),
  'DELETE policy': (call) => change(call, () => ({ policy: undefined })),

  ...Object.fromEntries(
    Object.entries(SETTING_RULES).flatMap(([word, rules]) => Object.entries(settingRoutes(word, rules))),
  ),
};

function change(call: S3Call, changes: (bucket: StoredBucket) => Partial<StoredBucket>): SandboxResponse {
  const bucket = bucketOf(call);
  saveBucket(call, { ...bucket, ...changes(bucket) });
  return NO_CONTENT;
}

function initialDocument({ root, initial }: SettingRules): string | undefined {
  return initial === undefined ? undefined : `<${root}>${initial}</${root}>`;
}

function settingRoutes(word: string, rules: SettingRules): Routes {
  const set = (call: S3Call, document: () => string | undefined): SandboxResponse =>
    change(call, ({ settings }) => ({ settings: { ...settings, [word]: document() } }));
  const accept = (call: S3Call): string => {
    const document = documentOf(call, rules.root, rules.shape);
    rules.check?.(document);
    return bodyText(call);
  };
  return {
    [`GET ${word}`](call) {
      const body = bucketOf(call).settings[word];
      if (!body) throw new Refusal(rules.missing ?? '', `The ${word} configuration does not exist`, 404);
      return { status: 200, headers: { 'content-type': 'application/xml' }, body };
    },
    [`PUT ${word}`]: (call) => ({ ...set(call, () => accept(call)), status: 200 }),
    [`DELETE ${word}`](call) {
      if (word === 'versioning') throw new Refusal('MethodNotAllowed', 'Versioning can only be suspended', 405);
      return set(call, () => (rules.missing ? undefined : initialDocument(rules)));
    },
  };
}

export function newBucket(name: string, region: string): StoredBucket {
  const settings = Object.entries(SETTING_RULES).map(([word, rules]) => [word, initialDocument(rules)] as const);
  return { name, region, created: new Date().toISOString(), tags: [], settings: Object.fromEntries(settings) };
}

function createBucket(call: S3Call): SandboxResponse {
  const { bucket: name, region } = call;
  if (!/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(name) || BAD_NAME.test(name)) {
    throw new Refusal('InvalidBucketName', 'The specified bucket is not valid');
  }
  const shape = { 'LocationConstraint?': TEXT, 'Tags?': { 'Tag*': TAG } };
  const document = call.request.body.length > 0 ? documentOf(call, 'CreateBucketConfiguration', shape) : undefined;
  const location = textAt(document, 'LocationConstraint');
  if (location === 'us-east-1') throw new Refusal('InvalidLocationConstraint', 'The location constraint is not valid');
  if ((location ?? 'us-east-1') !== region) {
    const message = 'The location constraint is incompatible with the region that this request was sent to';
    throw new Refusal('IllegalLocationConstraintException', message);
  }
  const tags = tagsIn(all(document, 'Tags', 'Tag'), 50);
  const existing = load<StoredBucket>(call, BUCKETS + name);
  if (!existing) saveBucket(call, { ...newBucket(name, region), tags });
  else if (region !== 'us-east-1' || existing.region !== region) {
    // In us-east-1 alone, S3 answers as if it had made the bucket.
    throw new Refusal('BucketAlreadyOwnedByYou', 'You already own the named bucket', 409);
  }
  return { status: 200, headers: { location: `/${name}` } };
}
