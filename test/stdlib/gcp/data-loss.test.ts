import { describe, expect, test } from 'vitest';
import { codesOf, failure } from '../../support/project.js';
import { gcpProject, resourceOf } from './gcp-project.js';
import { BUCKET, DATASET, DATASETS, openGcp, TABLE, VIEW } from './open-gcp.js';

const expiring = (expirationDays?: number) => ({ dataset: 'sales', partitioning: { expirationDays } });
const deleting = (...conditions: object[]) => ({
  lifecycleRules: conditions.map((condition) => ({ action: 'Delete', ...condition })),
});
const addDataset = (datasetId: string, more = {}) =>
  ['POST', DATASETS, { datasetReference: { datasetId }, ...more }] as const;

describe.each([
  [
    TABLE,
    expiring(365),
    expiring(1),
    'partitioning.expirationDays is cut from 365 days to 1, so older partitions are deleted',
  ],
  [TABLE, expiring(), expiring(1), 'partitioning.expirationDays is set to 1 day, so older partitions are deleted'],
  [
    DATASET,
    { defaultTableExpirationDays: 30 },
    { defaultTableExpirationDays: 2 },
    'defaultTableExpirationDays is cut from 30 days to 2',
  ],
  [DATASET, {}, { defaultPartitionExpirationDays: 2 }, 'defaultPartitionExpirationDays is set to 2 days'],
  [
    BUCKET,
    deleting({ ageDays: 7, prefixes: ['tmp/'] }),
    deleting({ ageDays: 7 }),
    'lifecycleRules has a new or wider rule (ageDays: 7) that deletes files',
  ],
  [BUCKET, {}, { softDeleteDays: 0 }, 'softDeleteDays is cut from 7 days to 0'],
])('a change %# that deletes data in a %s', (type, before, after, reason) => {
  test('is marked and guarded like a delete, and going back is not', async () => {
    const { stack, outside, deploy, preview } = await gcpProject();
    await outside(...addDataset('sales'));
    await deploy({ thing: resourceOf(type, before, { protect: true }) });
    const refusal = await failure(preview({ thing: resourceOf(type, after, { protect: true }) }));
    expect(codesOf(refusal)).toEqual(['protected']);

    await deploy({ thing: resourceOf(type, before) });
    expect((await preview({ thing: resourceOf(type, after) })).changes).toMatchObject([
      { action: 'update', dataLoss: true, reasons: [expect.stringContaining(reason)] },
    ]);
    expect(codesOf(await failure(stack.up()))).toEqual(['data-loss']);
    await stack.up({ allowDataLoss: ['thing'] });
    expect((await deploy({ thing: resourceOf(type, before, { protect: true }) })).summary.update).toBe(1);
  });
});

test('an expiry that is shorter than the inherited one is guarded, and other edits to that table are not', async () => {
  const { outside, deploy } = await gcpProject();
  await outside(...addDataset('sales', { defaultPartitionExpirationMs: 365 * 864e5 }));
  await deploy({ orders: resourceOf(TABLE, expiring()) });
  await deploy({ orders: resourceOf(TABLE, { ...expiring(), description: 'Orders' }) });
  expect(codesOf(await failure(deploy({ orders: resourceOf(TABLE, expiring(1)) })))).toEqual(['data-loss']);
  expect((await deploy({ orders: resourceOf(TABLE, expiring(400)) })).summary.update).toBe(1);
});

describe('a bucket', () => {
  const tmp = { ageDays: 7, prefixes: ['tmp/'] };
  const archived = { storageClasses: ['ARCHIVE'] };
  const moving = (storageClass: string, ageDays: number) => ({ action: 'SetStorageClass', storageClass, ageDays });
  async function lossesOf(before: object, after: object) {
    const { harness } = await openGcp();
    const planned = await harness.plan(BUCKET, { ...after }, await harness.create(BUCKET, { ...before }));
    expect(planned.action).toBe('update');
    return planned.destroysData?.map(({ path }) => path.join()) ?? [];
  }

  test.each<[string, object, object]>([
    ['a younger age', tmp, { ...tmp, ageDays: 6 }],
    ['no age', tmp, { prefixes: ['tmp/'] }],
    ['a shorter prefix', tmp, { ...tmp, prefixes: ['t'] }],
    ['one more prefix', tmp, { ...tmp, prefixes: ['tmp/', 'logs/'] }],
    ['a shorter suffix', { suffixes: ['.tar.gz'] }, { suffixes: ['.gz'] }],
    ['one more class', archived, { storageClasses: ['ARCHIVE', 'COLDLINE'] }],
    ['current versions too', { ...tmp, live: false }, tmp],
    ['fewer versions', { newerVersions: 3 }, { newerVersions: 2 }],
    ['fewer days as an earlier version', { daysSinceNoncurrent: 3 }, { daysSinceNoncurrent: 2 }],
    ['no custom time', { ...tmp, daysSinceCustomTime: 0 }, tmp],
    ['a later date', { createdBefore: '2026-01-01' }, { createdBefore: '2026-01-02' }],
    ['no date', { ...tmp, noncurrentBefore: '2026-01-01' }, tmp],
    ['an earlier move to a class that is deleted', moving('ARCHIVE', 90), moving('ARCHIVE', 30)],
  ])('loses files by a rule with %s, and none the other way round', async (_name, narrow, wide) => {
    const other = { ...archived, ageDays: 500 };
    expect(await lossesOf(deleting(narrow, other), deleting(other, wide))).toEqual(['lifecycleRules']);
    expect(await lossesOf(deleting(wide, other), deleting(other, narrow))).toEqual([]);
  });

  test.each<[string, object, object]>([
    ['lifecycleRules', {}, deleting(tmp)],
    ['lifecycleRules', deleting(moving('NEARLINE', 30)), deleting({ ageDays: 30 })],
    ['storageClass', deleting(archived), { ...deleting(archived), storageClass: 'ARCHIVE' }],
    ['versioning', { ...deleting({ live: true }), versioning: true }, deleting({ live: true })],
  ])('loses files by change %#, to %s', async (path, before, after) => {
    expect(await lossesOf(before, after)).toEqual([path]);
  });

  test.each<[string, object, object]>([
    ['a rule is removed', deleting(tmp), {}],
    ['two rules are joined', deleting(tmp, { ...tmp, prefixes: ['a'] }), deleting({ ...tmp, prefixes: ['a', 'tmp/'] })],
    ['a rule is split', deleting({ ageDays: 7 }), deleting(tmp, { ageDays: 9 })],
    ['files are moved', deleting(tmp), deleting(tmp, moving('ARCHIVE', 1))],
    ['uploads are aborted', {}, deleting({ action: 'AbortIncompleteMultipartUpload', ageDays: 1 })],
    ['versioning is switched off', { ...deleting(tmp), versioning: true }, deleting(tmp)],
  ])('loses none if %s', async (_name, before, after) => {
    expect(await lossesOf(before, after)).toEqual([]);
  });

  test('loses files by a rule that only seems to be within one with a condition on size', async () => {
    const { outside, deploy } = await gcpProject();
    await deploy({ files: resourceOf(BUCKET, { name: 'files', ...deleting({ ageDays: 1 }) }) });
    const large = { action: { type: 'Delete' }, condition: { age: 1, sizeAboveBytes: '999' } };
    await outside('PATCH', 'storage/v1/b/files', { lifecycle: { rule: [large] } });
    const files = resourceOf(BUCKET, { name: 'files', ...deleting({ ageDays: 1 }, { ageDays: 400 }) });
    expect(codesOf(await failure(deploy({ files })))).toEqual(['data-loss']);
  });
});

describe('the plan says which expiry a new table or view takes from a dataset', () => {
  const members = (dataset: string) => ({
    plain: resourceOf(TABLE, { dataset }),
    daily: resourceOf(TABLE, { ...expiring(), dataset }),
    own: resourceOf(TABLE, { ...expiring(90), dataset }),
    view: resourceOf(VIEW, { dataset, query: 'SELECT 1' }),
  });
  const whole = ['it takes an expiry from its dataset: it is deleted 30 days after it is created'];
  const notes = {
    plain: whole,
    daily: ['it takes an expiry from its dataset: partitions older than 2 days are deleted'],
    own: [],
    view: whole,
  };
  const notesIn = ({ changes }: { changes: readonly { address: string; reasons: readonly string[] }[] }) =>
    Object.fromEntries(changes.map(({ address, reasons }) => [address, reasons]));

  test('in the program, as it will be', async () => {
    const { deploy, preview } = await gcpProject();
    await deploy({ sales: resourceOf(DATASET, { defaultTableExpirationDays: 1, defaultPartitionExpirationDays: 1 }) });
    const sales = resourceOf(DATASET, { defaultTableExpirationDays: 30, defaultPartitionExpirationDays: 2 });
    expect(notesIn(await preview({ sales, ...members('${sales}') }))).toEqual({ sales: [], ...notes });
  });

  test('in the cloud, which each plan reads once', async () => {
    const { harness, outside, preview } = await gcpProject();
    await outside(...addDataset('sales'));
    expect(Object.values(notesIn(await preview(members('sales')))).flat()).toEqual([]);
    await outside('PATCH', `${DATASETS}/sales`, { defaultTableExpirationMs: 30 * 864e5 });
    expect(notesIn(await preview(members('sales')))).toEqual({ ...notes, daily: whole, own: whole });

    await outside('PATCH', `${DATASETS}/sales`, { defaultPartitionExpirationMs: 2 * 864e5 });
    harness.requests.length = 0;
    expect(notesIn(await preview(members('sales')))).toEqual(notes);
    expect(harness.requests.filter(({ url }) => url.pathname.endsWith('/sales'))).toHaveLength(1);
  });
});
