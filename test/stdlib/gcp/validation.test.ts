import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { formatPath } from '../../../src/core/path.js';
import type { Declaration } from '../../../src/plugin/index.js';
import gcp from '../../../stdlib/providers/gcp/index.js';
import { BUCKET, DATASET, openGcp, TABLE, VIEW } from './open-gcp.js';

const id = { name: 'id', type: 'STRING' };
const day = { name: 'day', type: 'DATE' };
const count = { name: 'count', type: 'INT64' };
const range = { field: 'count', start: 0, end: 9, interval: 1 };
const nested = (levels: number): object =>
  levels === 1 ? id : { name: 'r', type: 'RECORD', fields: [nested(levels - 1)] };
const reader = { role: 'READER', user: 'ana@example.com' };
const LEAST = {
  [DATASET]: {},
  [BUCKET]: {},
  [TABLE]: { dataset: 'd', schema: [id, day, count] },
  [VIEW]: { dataset: 'd' },
};

test.each<[keyof typeof LEAST, object, string, RegExp]>([
  [DATASET, { name: 'sales-data' }, 'name', /underscores/],
  [DATASET, { location: 'eu-west-1' }, 'location', /europe-west1/],
  [DATASET, { location: 'ASIA' }, 'location', /EU, US/],
  [DATASET, { defaultTableExpirationDays: 0.01 }, 'defaultTableExpirationDays', /one hour/],
  [DATASET, { labels: { Team: 'a' } }, 'labels.Team', /lower-case letter/],
  [DATASET, { labels: { team: 'Sales' } }, 'labels.team', /capitals/],
  [DATASET, { labels: { 'drystone-mark': 'a' } }, 'labels.drystone-mark', /Drystone uses/],
  [DATASET, { labels: Object.fromEntries(Array.from({ length: 64 }, (_, n) => [`k${n}`, ''])) }, 'labels', /63/],
  [DATASET, { access: [{ role: 'READER' }] }, 'access[0]', /who gets/],
  [DATASET, { access: [{ ...reader, domain: 'example.com' }] }, 'access[0]', /user and domain/],
  [DATASET, { access: [{ user: 'ana@example.com' }] }, 'access[0]', /no role/],
  [DATASET, { access: [{ ...reader, role: 'admin' }] }, 'access[0].role', /no such role/],
  [DATASET, { access: [{ role: 'READER', view: 'p.d.v' }] }, 'access[0].role', /takes no role/],
  [DATASET, { access: [{ role: 'READER', iamMember: 'user:a@b.c' }] }, 'access[0].iamMember', /under "user"/],
  [DATASET, { access: [reader, { ...reader, role: 'roles/bigquery.dataViewer' }] }, 'access[1]', /already/],
  [TABLE, { name: 'a.b' }, 'name', /only letters/],
  [TABLE, { name: 'é'.repeat(600) }, 'name', /bytes/],
  [TABLE, { dataset: 'a/b' }, 'dataset', /underscores/],
  [TABLE, { schema: [id, { ...day, name: 'ID' }] }, 'schema[1].name', /twice/],
  [TABLE, { schema: [{ ...id, name: 'a.b' }] }, 'schema[0].name', /Dots/],
  [TABLE, { schema: [{ ...id, name: '_partitiontime' }] }, 'schema[0].name', /keeps for itself/],
  [TABLE, { schema: [{ ...id, type: 'TEXT' }] }, 'schema[0].type', /STRING/],
  [TABLE, { schema: [{ ...id, type: 'STRUCT' }] }, 'schema[0].type', /nothing in it/],
  [TABLE, { schema: [{ ...id, fields: [id] }] }, 'schema[0].fields', /not a RECORD/],
  [TABLE, { schema: [{ ...id, type: 'RANGE' }] }, 'schema[0].type', /rangeOf/],
  [TABLE, { schema: [nested(16)] }, `schema[0]${'.fields[0]'.repeat(14)}.fields`, /fields/],
  [TABLE, { partitioning: { field: 'days' } }, 'partitioning.field', /no column "days"/],
  [TABLE, { partitioning: { field: 'id' } }, 'partitioning.field', /type STRING/],
  [TABLE, { partitioning: { field: 'day', type: 'hour' } }, 'partitioning.field', /type DATE/],
  [TABLE, { partitioning: {}, rangePartitioning: range }, 'rangePartitioning', /both/],
  [TABLE, { rangePartitioning: { ...range, end: 0 } }, 'rangePartitioning.end', /greater/],
  [TABLE, { requirePartitionFilter: true }, 'requirePartitionFilter', /no partitions/],
  [TABLE, { clustering: ['id', 'ID'] }, 'clustering[1]', /twice/],
  [TABLE, { clustering: ['a', 'b', 'c', 'd', 'e'] }, 'clustering', /four/],
  [TABLE, { schema: [{ ...id, mode: 'REPEATED' }], clustering: ['id'] }, 'clustering[0]', /REPEATED/],
  [VIEW, { query: ' \n' }, 'query', /needs a query/],
  [BUCKET, { labels: { 'zoe\u0308': 'a' } }, 'labels["zoe\u0308"]', /separate accent \(U\+0308\).*copy: \u00eb/],
  [BUCKET, { labels: { a: 'zoe\u0308' } }, 'labels.a', /separate accent \(U\+0308\)/],
  [TABLE, { labels: { a: 'a\u200b' } }, 'labels.a', /invisible character \(U\+200B\)/],
  [DATASET, { labels: { a: '\u00c9' } }, 'labels.a', /U\+00C9.*no capitals/],
  [BUCKET, { name: 'My-Files' }, 'name', /lower-case letters/],
  [BUCKET, { name: 'a'.repeat(64) }, 'name', /63/],
  [BUCKET, { name: 'my-g00gle-files' }, 'name', /google/],
  [BUCKET, { name: '10.0.0.1' }, 'name', /IP address/],
  [BUCKET, { name: 'a..b' }, 'name', /two dots/],
  [BUCKET, { softDeleteDays: 3 }, 'softDeleteDays', /7 to 90/],
  [BUCKET, { location: 'us-east1', storageClass: 'MULTI_REGIONAL' }, 'storageClass', /STANDARD/],
  [BUCKET, { cors: [{ origins: ['example.com'] }] }, 'cors[0].origins[0]', /https/],
  [BUCKET, { lifecycleRules: [{ action: 'delete' }] }, 'lifecycleRules[0]', /which files/],
  [BUCKET, { lifecycleRules: [{ action: 'SetStorageClass', ageDays: 1 }] }, 'lifecycleRules[0]', /which class/],
  [
    BUCKET,
    { lifecycleRules: [{ action: 'Delete', ageDays: 1, storageClass: 'ARCHIVE' }] },
    'lifecycleRules[0].storageClass',
    /only goes/,
  ],
  [
    BUCKET,
    { lifecycleRules: [{ action: 'AbortIncompleteMultipartUpload', live: true }] },
    'lifecycleRules[0].live',
    /uploads/,
  ],
  [
    BUCKET,
    { lifecycleRules: [{ action: 'Delete', createdBefore: '2026-02-30' }] },
    'lifecycleRules[0].createdBefore',
    /no such day/,
  ],
])('%s refuses mistake %# once, before any call', async (type, inputs, path, words) => {
  const { harness } = await openGcp();
  const problems = await harness.validate(type, { ...LEAST[type], ...inputs });
  expect(problems.map((problem) => [formatPath(problem.path ?? []), `${problem.message} ${problem.hint}`])).toEqual([
    [path, expect.stringMatching(words)],
  ]);
  expect(harness.requests).toEqual([]);
});

test('a mistake in the provider’s settings says that it is there', async () => {
  const { harness } = await openGcp({ config: { location: 'Mars', defaultLabels: { Team: 'a' } } });
  expect((await harness.validate(BUCKET, {})).map(({ message }) => message)).toEqual([
    expect.stringContaining('the provider’s location'),
    expect.stringContaining('the provider’s defaultLabels'),
  ]);
});

test('the examples deploy, and so do columns 15 levels deep', async () => {
  const { harness } = await openGcp();
  await harness.create(DATASET, { name: 'sales' });
  for (const type of harness.provider.resourceTypes) {
    const object = await harness.create(type, parse(harness.provider.resourceSchema(type)?.example ?? ''));
    expect(await harness.read(object)).toEqual(object);
  }
  const deep = await harness.create(TABLE, { dataset: 'sales', schema: [nested(15)] });
  expect(await harness.read(deep)).toEqual(deep);
});

test('every setting and property has a description', () => {
  const undescribed = (fields: object = {}): string[] =>
    Object.entries(fields).flatMap(([name, field]: [string, Declaration]) => [
      ...(field.description ? [] : [name]),
      ...undescribed(field.fields ?? (field.items as Declaration | undefined)?.fields),
    ]);
  const all = Object.values(gcp.resources ?? {}).flatMap(({ inputs, outputs }) => [inputs, outputs]);
  expect([gcp.config, ...all].flatMap(undescribed)).toEqual([]);
});
