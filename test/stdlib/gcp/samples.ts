import type { ChangeSample, Inputs, TypeSample } from '../../../src/testing/index.js';

const update = (set: Inputs, from?: Inputs, name?: string): ChangeSample => ({ action: 'update', set, from, name });
const replace = (set: Inputs, from?: Inputs, name?: string): ChangeSample => ({ action: 'replace', set, from, name });
const same = (set: Inputs, from?: Inputs): ChangeSample => ({ action: 'none', set, from });
/** A name that is left out again stays what it is. */
const rename = (name: string): ChangeSample => ({ ...replace({ name }), back: 'none' });

const labelled = [
  update({ labels: { team: 'sales', constructor: '' } }),
  update({ labels: { b: '3', c: '4' } }, { labels: { a: '1', b: '2' } }, 'one label of several'),
];
const described = [
  update({ description: 'In {{projectId}}, with "quotes" and é' }),
  update({ friendlyName: 'Sales' }),
  ...labelled,
];
const located = [replace({ location: 'europe-west1' }), same({ location: 'eu' }, { location: 'EU' })];
const forceDestroy: ChangeSample = { ...update({ forceDestroy: true }), recordedOnly: true };

const parents = {
  first: { type: 'bigquery:Dataset', inputs: { name: 'first' } },
  second: { type: 'bigquery:Dataset', inputs: { name: 'second' } },
};
const member = [...described, rename('größe 2-b'), replace({ dataset: 'second' })];

const id = { name: 'id', type: 'INT64', mode: 'REQUIRED' };
const at = { name: 'at', type: 'TIMESTAMP' };
const who = { name: 'who', type: 'STRUCT', fields: [{ name: 'country', type: 'STRING' }] };
const daily = { field: 'at' };
const readers = { role: 'READER', group: 'analysts@example.com' };
const site = { origins: ['https://example.com'] };
const monthOld = { action: 'Delete', ageDays: 30 };
const cooling = { action: 'SetStorageClass', storageClass: 'NEARLINE', ageDays: 0, prefixes: ['{{projectId}}/', 'b/'] };

export const samples: TypeSample[] = [
  {
    type: 'bigquery:Dataset',
    parents: {
      reports: { type: 'bigquery:Dataset', inputs: { name: 'reports' } },
      view: { type: 'bigquery:View', inputs: { dataset: 'reports', name: 'totals', query: 'SELECT 1' } },
    },
    inputs: { access: [readers] },
    changes: [
      ...described,
      ...located,
      rename('Sales_2026'),
      update({ defaultTableExpirationDays: 0.1 }),
      update({ defaultPartitionExpirationDays: 90 }),
      update({ access: undefined }),
      update(
        {
          access: [
            { role: 'writer', user: 'Ana@Example.com' },
            { role: 'roles/bigquery.metadataViewer', domain: 'example.com' },
            { role: 'OWNER', user: 'bo@example.com' },
            { role: 'READER', specialGroup: 'allAuthenticatedUsers' },
            { role: 'READER', iamMember: 'allUsers' },
            { view: 'sandbox-project.reports.totals' },
          ],
        },
        undefined,
        'every kind of grant',
      ),
      same({ access: [{ role: 'roles/bigquery.dataViewer', group: 'Analysts@example.com' }] }),
      update({ projectAccess: false }),
      forceDestroy,
    ],
  },
  {
    type: 'bigquery:Table',
    parents,
    inputs: { dataset: 'first', schema: [id, at, who] },
    changes: [
      ...member,
      { ...update({ schema: [id, { name: 'days', type: 'RANGE', rangeOf: 'DATE' }, at, who] }), back: 'replace' },
      { ...update({ schema: [{ ...id, mode: undefined }, at, who] }, undefined, 'a relaxed column'), back: 'replace' },
      update({ schema: [id, { ...at, description: '{{projectId}}' }, who] }, undefined, 'a column’s description'),
      same({
        schema: [
          { ...who, type: 'record' },
          { ...at, mode: 'nullable' },
          { ...id, name: 'ID', type: 'INTEGER' },
        ],
      }),
      replace({ partitioning: {} }),
      replace({ partitioning: { ...daily, type: 'month' } }, { partitioning: daily }, 'the size of partitions'),
      update({ partitioning: { ...daily, expirationDays: 7 } }, { partitioning: daily }, 'partition expiry'),
      replace({ rangePartitioning: { field: 'id', start: 0, end: 1000, interval: 10 } }),
      update({ requirePartitionFilter: true }, { partitioning: daily }),
      update({ clustering: ['id', 'at'] }),
    ],
  },
  {
    type: 'bigquery:View',
    parents,
    inputs: { dataset: 'first', query: 'SELECT 1 AS one\n' },
    changes: [
      ...member,
      update({ query: "SELECT '{{projectId}}' AS text" }),
      same({ query: ' SELECT 1 AS one' }),
      update({ legacySql: true }),
    ],
  },
  {
    type: 'storage:Bucket',
    inputs: {},
    changes: [
      ...labelled,
      ...located,
      rename('acme_files-1'),
      update({ storageClass: 'nearline' }),
      update({ versioning: true }),
      update({ softDeleteDays: 0 }),
      update({ publicAccessPrevention: false }),
      update({ uniformAccess: false }),
      update({ encryptionKey: 'projects/p/locations/us/keyRings/r/cryptoKeys/k' }),
      update({
        lifecycleRules: [
          cooling,
          { action: 'Delete', live: false, newerVersions: 2, daysSinceNoncurrent: 3, noncurrentBefore: '2026-01-02' },
          { action: 'Delete', createdBefore: '2026-01-03', customTimeBefore: '2026-01-04', daysSinceCustomTime: 4 },
          { action: 'Delete', suffixes: ['.tmp'], storageClasses: ['ARCHIVE'] },
          { action: 'AbortIncompleteMultipartUpload', ageDays: 1 },
        ],
      }),
      same(
        { lifecycleRules: [{ ...cooling, prefixes: cooling.prefixes.toReversed() }, monthOld] },
        { lifecycleRules: [monthOld, cooling] },
      ),
      update({ cors: [site, { origins: ['*'], methods: ['put'], responseHeaders: ['ETag'], maxAgeSeconds: 60 }] }),
      update({ website: { indexPage: 'index.html' } }),
      update({ website: { indexPage: 'i', errorPage: 'e' } }, { website: { indexPage: 'i' } }, 'one page of a website'),
      forceDestroy,
    ],
  },
];
