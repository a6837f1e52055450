import { BigQuery } from '@google-cloud/bigquery';
import { Storage } from '@google-cloud/storage';
import { OAuth2Client } from 'google-auth-library';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { memoryStorage, serveSandbox, type SandboxOptions } from '../../../src/providers/serve-sandbox.js';
import { emulator } from '../../../stdlib/providers/gcp/sandbox/emulator.js';

async function sdks(options?: SandboxOptions) {
  const served = await serveSandbox(emulator, memoryStorage(), options);
  onTestFinished(() => served.close());
  const authClient = new OAuth2Client();
  authClient.setCredentials({ access_token: 'dummy', expiry_date: Date.now() + 36e5 });
  const common = { projectId: 'some-project', apiEndpoint: served.url, retryOptions: { autoRetry: false } };
  return {
    url: served.url,
    bigquery: new BigQuery({ ...common, authClient }),
    storage: new Storage(common),
    stranger: new Storage({ ...common, projectId: 'other-project' }),
  };
}

const refusal = (code: number, reason: string, message = /./) => ({
  code,
  errors: [{ reason, message: expect.stringMatching(message) }],
});
const id = { name: 'id', type: 'STRING' };
const upload = { resumable: false, validation: 'md5' } as const;

describe('BigQuery', () => {
  test('a dataset gets the server defaults, and 64-bit numbers come back as text', async () => {
    const { bigquery } = await sdks();
    const [, dataset] = await bigquery.createDataset('sales', { defaultTableExpirationMs: 3_600_000 as never });
    expect(dataset).toMatchObject({
      id: 'some-project:sales',
      location: 'US',
      maxTimeTravelHours: '168',
      defaultTableExpirationMs: '3600000',
      creationTime: expect.stringMatching(/^\d{13}$/),
    });
    expect(dataset.access).toHaveLength(4);
    await expect(bigquery.createDataset('sales')).rejects.toMatchObject(refusal(409, 'duplicate'));
  });

  test.each([
    ['a-b', {}, /Invalid dataset ID/],
    ['a', { location: 'eu-west-1' }, /Location/],
    ['a', { descripton: 'x' }, /Unknown name "descripton"/],
    ['a', { description: 5 }, /resource.description/],
    ['a', { defaultTableExpirationMs: '1000' }, /at least 3600000/],
    ['a', { defaultTableExpirationMs: '1.5' }, /Invalid value/],
    ['a', { labels: { Team: 'x' } }, /Label key/],
    ['a', { labels: { team: 'X' } }, /Label value/],
    ['a', { access: [{ role: 'READER', domain: 'a.com' }] }, /one owner/],
    ['a', { access: [{ role: 'OWNER', domain: 'a.com', userByEmail: 'a@a.com' }] }, /exactly one/],
  ])('refuses the dataset %s %j', async (name, options, message) => {
    const { bigquery } = await sdks();
    await expect(bigquery.createDataset(name, options as never)).rejects.toMatchObject(
      refusal(400, 'invalid', message),
    );
  });

  test('a patch merges, null removes, and a stale etag is refused', async () => {
    const { bigquery } = await sdks();
    const [dataset, first] = await bigquery.createDataset('sales', { description: 'd', labels: { a: '1', b: '2' } });
    const access = [{ role: 'roles/bigquery.dataOwner', iamMember: 'user:Ana@example.com' }];
    const [second] = await dataset.setMetadata({ etag: first.etag, labels: { a: null, c: '3' }, access });
    expect(second.description).toBe('d');
    expect(second.labels).toEqual({ b: '2', c: '3' });
    expect(second.access).toEqual([{ role: 'OWNER', userByEmail: 'ana@example.com' }]);
    await expect(dataset.setMetadata({ etag: first.etag })).rejects.toMatchObject(refusal(412, 'failedPrecondition'));
    await expect(dataset.setMetadata({ location: 'EU' })).rejects.toMatchObject(refusal(400, 'invalid'));
  });

  test.each([
    [{ schema: [id, { name: 'ID', type: 'DATE' }] }, /already exists in schema/],
    [{ schema: [{ name: 'a.b', type: 'DATE' }] }, /Invalid field name/],
    [{ schema: [{ name: 'a', type: 'TEXT' }] }, /Invalid value/],
    [{ schema: [{ name: 'a', type: 'RECORD' }] }, /has no schema/],
    [{ schema: [id], timePartitioning: { type: 'DAY', field: 'id' } }, /time partitioning/],
    [{ schema: [id], clustering: { fields: ['nope'] } }, /cannot be found/],
    [{ schema: [id], requirePartitionFilter: true }, /non-partitioned/],
  ])('refuses the table %j', async (options, message) => {
    const [dataset] = await (await sdks()).bigquery.createDataset('sales');
    await expect(dataset.createTable('t', options)).rejects.toMatchObject(refusal(400, 'invalid', message));
  });

  test('a schema may only grow or relax, and new fields come last', async () => {
    const [dataset] = await (await sdks()).bigquery.createDataset('sales');
    const [table] = await dataset.createTable('t', { schema: [{ name: 'n', type: 'INT64', mode: 'REQUIRED' }] });
    const n = { name: 'n', type: 'INTEGER' };
    for (const [schema, message] of [
      [[id], /n is missing/],
      [[{ ...n, type: 'FLOAT' }], /changed type/],
      [[{ ...n, mode: 'REPEATED' }], /changed mode/],
      [[n, { ...id, mode: 'REQUIRED' }], /Cannot add required/],
    ] as const) {
      await expect(table.setMetadata({ schema: [...schema] })).rejects.toMatchObject(refusal(400, 'invalid', message));
    }
    await expect(table.setMetadata({ timePartitioning: { type: 'DAY' } })).rejects.toMatchObject({ code: 400 });
    expect((await table.setMetadata({ schema: [id, n] }))[0].schema.fields).toEqual([n, id]);
  });

  test('tables and views share their names, and a view needs its tables', async () => {
    const [dataset] = await (await sdks()).bigquery.createDataset('sales');
    await dataset.createTable('t', {});
    await expect(dataset.createTable('t', { view: 'SELECT 1' })).rejects.toMatchObject(refusal(409, 'duplicate'));
    await expect(dataset.createTable('v', { view: 'DROP TABLE t' })).rejects.toMatchObject(
      refusal(400, 'invalidQuery'),
    );
    await expect(dataset.createTable('v', { view: 'SELECT * FROM `sales.nope`' })).rejects.toMatchObject(
      refusal(404, 'notFound', /Table some-project:sales.nope/),
    );
    const view = '-- not FROM `sales.old`\nSELECT * FROM `sales.t` JOIN `public-data.samples.words` USING (id)';
    expect((await dataset.createTable('v', { view }))[1].type).toBe('VIEW');
  });

  test('lists come in pages, and a dataset with tables needs deleteContents', async () => {
    const [dataset] = await (await sdks()).bigquery.createDataset('sales');
    for (const name of ['a', 'b', 'c']) await dataset.createTable(name, {});
    const [first, next] = await dataset.getTables({ maxResults: 2, autoPaginate: false });
    const [second, end] = await dataset.getTables({ ...next, autoPaginate: false });
    expect([first.map((table) => table.id), second.map((table) => table.id), end]).toEqual([['a', 'b'], ['c'], null]);
    await expect(dataset.delete()).rejects.toMatchObject(refusal(400, 'resourceInUse'));
    await dataset.delete({ force: true });
    await expect(dataset.table('a').getMetadata()).rejects.toMatchObject(refusal(404, 'notFound', /Dataset/));
  });

  test('a table expires when its dataset says so', async () => {
    const [dataset] = await (await sdks()).bigquery.createDataset('sales', { defaultTableExpirationMs: '3600000' });
    const [table, { expirationTime }] = await dataset.createTable('t', {});
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Number(expirationTime));
    onTestFinished(() => clock.mockRestore());
    const storage = memoryStorage();
    storage.set('dataset/some-project/sales', {});
    storage.set('table/some-project/sales/t', table.metadata);
    const rawPath = '/bigquery/v2/projects/some-project/datasets/sales/tables/t';
    const request = {
      method: 'GET',
      rawPath,
      url: new URL(rawPath, 'http://127.0.0.1'),
      headers: {},
      body: Buffer.of(),
    };
    expect(emulator.handle(request, storage).status).toBe(404);
    clock.mockReturnValue(Number(expirationTime) - 1);
    expect(emulator.handle(request, storage).status).toBe(200);
  });
});

describe('Cloud Storage', () => {
  test('a bucket gets the server defaults, and its name is taken for every project', async () => {
    const { storage, stranger } = await sdks();
    const [bucket] = await storage.createBucket('files', { location: 'europe-west1' });
    expect(bucket.metadata).toMatchObject({
      location: 'EUROPE-WEST1',
      locationType: 'region',
      storageClass: 'STANDARD',
      metageneration: '1',
      softDeletePolicy: { retentionDurationSeconds: '604800' },
      iamConfiguration: { publicAccessPrevention: 'inherited', uniformBucketLevelAccess: { enabled: false } },
    });
    await expect(storage.createBucket('files')).rejects.toMatchObject(refusal(409, 'conflict', /already own/));
    await expect(stranger.createBucket('files')).rejects.toMatchObject(refusal(409, 'conflict', /not available/));
    expect((await stranger.getBuckets())[0]).toEqual([]);
  });

  test.each([
    ['Files', {}, /Invalid bucket name/],
    ['my-google-files', {}, /Invalid bucket name/],
    ['files', { location: 'mars' }, /location/],
    ['files', { versioning: true }, /resource.versioning/],
    ['files', { softDeletePolicy: { retentionDurationSeconds: 60 } }, /Soft delete/],
    ['files', { lifecycle: { rule: [{ action: { type: 'Delete' }, condition: {} }] } }, /one condition/],
    ['files', { lifecycle: { rule: [{ action: { type: 'SetStorageClass' }, condition: { age: 1 } }] } }, /class/],
  ])('refuses the bucket %s %j', async (name, options, message) => {
    const { storage } = await sdks();
    await expect(storage.createBucket(name, options as never)).rejects.toMatchObject(refusal(400, 'invalid', message));
  });

  test('a patch merges and counts, and a stale metageneration is refused', async () => {
    const [bucket] = await (await sdks()).storage.createBucket('files', { website: { mainPageSuffix: 'i' } });
    const [next] = await bucket.setMetadata({ website: { notFoundPage: 'e' } }, { ifMetagenerationMatch: 1 });
    expect(next).toMatchObject({ metageneration: '2', website: { mainPageSuffix: 'i', notFoundPage: 'e' } });
    await expect(bucket.setMetadata({}, { ifMetagenerationMatch: 1 })).rejects.toMatchObject(
      refusal(412, 'conditionNotMet'),
    );
  });

  test('earlier versions keep a bucket from being deleted', async () => {
    const [bucket] = await (await sdks()).storage.createBucket('files', { versioning: { enabled: true } });
    const file = bucket.file('a/b c.txt');
    await file.save('one', upload);
    await expect(file.save('two', { ...upload, preconditionOpts: { ifGenerationMatch: 0 } })).rejects.toMatchObject({
      code: 412,
    });
    await file.delete();
    expect((await bucket.getFiles())[0]).toEqual([]);
    await expect(bucket.delete()).rejects.toMatchObject(refusal(409, 'conflict', /not empty/));
    for (const version of (await bucket.getFiles({ versions: true }))[0]) await version.delete();
    await bucket.delete();
    await expect(bucket.getMetadata()).rejects.toMatchObject(refusal(404, 'notFound'));
  });
});

test('a rate limit is 403 in BigQuery and 429 in Cloud Storage', async () => {
  const { bigquery, storage } = await sdks({ fault: () => 'throttle' });
  await expect(bigquery.getDatasets()).rejects.toMatchObject(refusal(403, 'rateLimitExceeded'));
  await expect(storage.getBuckets()).rejects.toMatchObject(refusal(429, 'rateLimitExceeded'));
});

test.each([
  ['POST', 'storage/v1/b?project=p', '{', 400],
  ['POST', 'storage/v1/b?project=p', 'null', 400],
  ['POST', 'storage/v1/b?project=p', '{"name":"files","__proto__":{}}', 400],
  ['POST', 'storage/v1/b', '{"name":"files"}', 400],
  ['GET', 'storage/v1/b?project=p&colour=red', undefined, 400],
  ['GET', 'storage/v1/b?project=p&pageToken=abcd', undefined, 400],
  ['GET', 'storage/v1/b/%E0', undefined, 400],
  ['POST', 'bigquery/v2/projects/p/queries', '{}', 501],
])('answers %s %s %s with %d', async (method, path, body, code) => {
  const { url } = await sdks();
  const reply = await fetch(`${url}/${path}`, { method, body, headers: { 'content-type': 'application/json' } });
  expect(await reply.json()).toMatchObject({ error: { code } });
});
