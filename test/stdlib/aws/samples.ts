import { fileURLToPath } from 'node:url';
import type { ChangeSample, Given, Parents, TypeSample } from '../../../src/testing/index.js';
import aws from '../../../stdlib/providers/aws/index.js';

export const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));

const update = (set: Given, more: Partial<ChangeSample> = {}): ChangeSample => ({ set, action: 'update', ...more });
const replace = (set: Given, more: Partial<ChangeSample> = {}): ChangeSample => ({ set, action: 'replace', ...more });
const none = (name: string, from: Given, set: Given): ChangeSample => ({ name, from, set, action: 'none' });

const tagChanges = [
  update({ tags: { team: 'sales', 'cost centre': 'a+b=c' } }),
  update({ tags: { empty: '' } }, { name: 'a tag without a value' }),
  update({ tags: { a: '2', c: '3' } }, { name: 'one tag of several', from: { tags: { a: '1', b: '2' } } }),
];

const provisioned = { billingMode: 'provisioned', readCapacity: 5, writeCapacity: 5 };
const byStatus = { name: 'by-status', partitionKey: { name: 'status' } };
const byDay = {
  name: 'by-day',
  partitionKey: { name: 'day' },
  sortKey: { name: 'total', type: 'number' },
  projection: 'include',
  include: ['b', 'a'],
};

const table: TypeSample = {
  type: 'dynamodb:Table',
  inputs: { partitionKey: { name: 'id' } },
  changes: [
    replace({ name: 'second-table' }, { from: { name: 'first-table' } }),
    replace({ partitionKey: { name: 'id', type: 'binary' } }, { from: { name: 'same-table' } }),
    replace({ sortKey: { name: 'at', type: 'number' } }),
    replace(
      { localIndexes: [{ name: 'by-total', sortKey: { name: 'total', type: 'number' }, projection: 'keysOnly' }] },
      { from: { sortKey: { name: 'at' } } },
    ),
    update(provisioned),
    update(provisioned, { name: 'the billing of a table with an index', from: { globalIndexes: [byStatus] } }),
    update({ readCapacity: 7 }, { from: { ...provisioned, globalIndexes: [byStatus] } }),
    update({ writeCapacity: 7 }, { from: provisioned }),
    update({ globalIndexes: [byStatus, byDay] }),
    update(
      { globalIndexes: [{ ...byStatus, partitionKey: { name: 'status', type: 'number' } }] },
      { name: "the type of an index's key", from: { globalIndexes: [byStatus] } },
    ),
    update(
      { globalIndexes: [{ ...byStatus, writeCapacity: 9 }] },
      { name: "an index's capacity", from: { ...provisioned, globalIndexes: [byStatus] } },
    ),
    none(
      'the order of indexes',
      { globalIndexes: [byStatus, byDay] },
      { globalIndexes: [{ ...byDay, include: ['a', 'b'] }, byStatus] },
    ),
    none('a default spelt out', {}, { partitionKey: { name: 'id', type: 'STRING' }, billingMode: 'ondemand' }),
    update({ timeToLiveAttribute: 'expires' }),
    update({ stream: 'newImage' }),
    update({ stream: 'keysOnly' }, { name: "a stream's view", from: { stream: 'newAndOldImages' } }),
    update({ pointInTimeRecovery: true }),
    update({ deletionProtection: true }),
    ...tagChanges,
  ],
};

const item: TypeSample = {
  type: 'dynamodb:Item',
  parents: {
    table: { type: table.type, inputs: { partitionKey: { name: 'id' }, sortKey: { name: 'n', type: 'number' } } },
    other: { type: table.type, inputs: { partitionKey: { name: 'id' }, sortKey: { name: 'n' } } },
  },
  inputs: (parents) => ({ table: parents.table.id, key: { n: 1, id: 'a/b%2F ü' } }),
  changes: [
    update({ attributes: { text: '', price: 1.5, on: false, constructor: 'x', deep: { list: [1, 'two', null, {}] } } }),
    replace({ key: { id: 'c', n: 2 } }),
    replace((parents) => ({ table: parents.other.id }), { name: 'table' }),
  ],
  except: {
    retry: 'An item carries no mark, so a create refuses every item that exists. After a crash, find comes first.',
    refuse: 'Without a mark, find cannot tell an identical item from its own. items.test.ts covers the refusal.',
  },
};

const logs = { name: 'logs', prefix: 'logs/', expireAfterDays: 90 };
const archive = {
  name: 'archive',
  enabled: false,
  prefix: 'a&b/',
  tags: { kind: 'report' },
  transitions: [
    { afterDays: 90, storageClass: 'glacierFlexibleRetrieval' },
    { afterDays: 30, storageClass: 'infrequentAccess' },
  ],
  oldVersionTransitions: [{ afterDays: 10, storageClass: 'glacierDeepArchive' }],
  deleteOldVersionsAfterDays: 400,
};
const tidy = { name: 'tidy', abortUploadsAfterDays: 7, removeDeleteMarkers: true };
const KMS_KEY = 'arn:aws:kms:eu-west-1:123456789012:key/11111111-2222-3333-4444-555555555555';

const bucket: TypeSample = {
  type: 's3:Bucket',
  inputs: {},
  changes: [
    update({ versioning: true }),
    replace({ name: 'second.bucket' }, { from: { name: 'first-bucket' } }),
    update({ encryption: 'kms' }),
    update({ kmsKey: KMS_KEY }, { from: { encryption: 'kms' } }),
    update({ bucketKey: false }, { from: { encryption: 'kms' } }),
    update({ blockPublicAccess: false }),
    update({ lifecycleRules: [logs, archive, tidy] }),
    none('the order of lifecycle rules', { lifecycleRules: [logs, tidy] }, { lifecycleRules: [tidy, logs] }),
    update({
      cors: [
        { allowedOrigins: ['https://*.example.com'] },
        {
          allowedOrigins: ['*'],
          allowedMethods: ['put', 'HEAD'],
          allowedHeaders: ['*'],
          exposeHeaders: ['ETag'],
          maxAgeSeconds: 60,
        },
      ],
    }),
    update({ website: { errorDocument: '404.html' } }),
    update({ website: { redirectTo: 'https://example.com' } }, { name: 'a redirect', from: { website: {} } }),
    update({ forceDestroy: true }, { recordedOnly: true }),
    ...tagChanges,
  ],
};

const buckets = { bucket: { type: bucket.type, inputs: {} }, other: { type: bucket.type, inputs: {} } };
const reading = ({ outputs }: Parents[string], Action = ['s3:GetObject', 's3:GetObjectTagging']) => ({
  Effect: 'Allow',
  Principal: { AWS: '210987654321' },
  Action,
  Resource: [`${outputs.arn}/*`],
});

const bucketPolicy: TypeSample = {
  type: 's3:BucketPolicy',
  parents: buckets,
  inputs: (parents) => ({ bucket: parents.bucket.id, policy: { Statement: [reading(parents.bucket)] } }),
  changes: [
    update(
      (parents) => ({
        policy: {
          Id: 'ours',
          Statement: { ...reading(parents.bucket), Condition: { Bool: { 'aws:SecureTransport': true } } },
        },
      }),
      { name: 'policy' },
    ),
    none('the same policy as reordered JSON text', {}, (parents) => ({
      policy: JSON.stringify({
        Statement: reading(parents.bucket, ['s3:GetObjectTagging', 's3:GetObject']),
        Version: '2012-10-17',
      }),
    })),
    replace((parents) => ({ bucket: parents.other.id, policy: { Statement: [reading(parents.other)] } }), {
      name: 'bucket',
    }),
  ],
};

const object: TypeSample = {
  type: 's3:Object',
  parents: buckets,
  inputs: (parents) => ({ bucket: parents.bucket.id, key: 'pages/a b+ü?.html', content: '<h1>Grüße</h1>' }),
  changes: [
    update({ content: '' }),
    update({ content: undefined, source: 'site.css' }),
    update({ contentType: 'text/plain; charset=utf-8' }),
    update({ cacheControl: 'max-age=60' }),
    update({ contentEncoding: 'identity' }),
    update({ contentDisposition: 'attachment' }),
    update({ metadata: { 'made-by': 'a test' } }),
    replace({ key: 'other.json' }),
    replace((parents) => ({ bucket: parents.other.id }), { name: 'bucket' }),
    ...tagChanges,
  ],
};

const secret: TypeSample = {
  type: 'secretsmanager:Secret',
  inputs: { value: 'first-value' },
  changes: [
    update({ value: 'second-value' }),
    replace({ name: 'app/second' }, { from: { name: 'app/first', recoveryDays: 0 } }),
    update({ description: 'For the shop' }, { from: { description: 'For the warehouse' } }),
    update({ description: 'For the shop' }, { name: 'a first description' }),
    update({ kmsKey: KMS_KEY }),
    update({ recoveryDays: 7 }, { recordedOnly: true }),
    ...tagChanges,
  ],
};

export const samples = [table, item, bucket, bucketPolicy, object, secret];

const tags = { team: 'sales' };
const EVERYTHING: Record<string, Given> = {
  [table.type]: {
    ...provisioned,
    globalIndexes: [byStatus, byDay],
    timeToLiveAttribute: 'expires',
    stream: 'newImage',
    pointInTimeRecovery: true,
    deletionProtection: true,
    tags,
  },
  [bucket.type]: {
    versioning: true,
    encryption: 'kms',
    blockPublicAccess: false,
    lifecycleRules: [logs],
    cors: [{ allowedOrigins: ['*'] }],
    website: {},
    tags,
  },
  [object.type]: { content: 'other', cacheControl: 'no-cache', tags },
  [secret.type]: { value: 'second-value', description: 'For the shop', kmsKey: KMS_KEY, tags },
};

/** The same calls in far fewer cases: one update that changes everything at once, and one replacement. */
export const condensedSamples = samples.map((sample): TypeSample => {
  const set = EVERYTHING[sample.type];
  if (!set) return sample;
  const replacement = sample.changes?.filter(({ action }) => action === 'replace').slice(0, 1) ?? [];
  const unchanged = Object.keys(aws.resources?.[sample.type as 's3:Bucket'].inputs ?? {});
  return { ...sample, changes: [update(set, { name: 'everything at once' }), ...replacement], unchanged };
});
