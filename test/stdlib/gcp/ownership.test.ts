import { describe, expect, test } from 'vitest';
import type { Emulator } from '../../../src/plugin/index.js';
import { emulator } from '../../../stdlib/providers/gcp/sandbox/emulator.js';
import { codesOf, failure } from '../../support/project.js';
import { gcpProject } from './gcp-project.js';
import { BUCKET, DATASET, DATASETS, openGcp, TABLE, VIEW } from './open-gcp.js';

const tableReference = { projectId: 'sandbox-project', datasetId: 'sales', tableId: 'thing' };
const TABLES = `${DATASETS}/sales/tables`;
const BUCKETS = 'storage/v1/b?project=sandbox-project';
const FILES = 'storage/v1/b/files';
const OPEN = { publicAccessPrevention: false, uniformAccess: false };
const upload = (name: string) => `upload/${FILES}/o?uploadType=media&name=${encodeURIComponent(name)}`;

describe.each([
  [DATASET, {}, DATASETS, { datasetReference: { datasetId: 'thing' } }],
  [TABLE, { dataset: 'sales' }, TABLES, { tableReference }],
  [VIEW, { dataset: 'sales', query: 'SELECT 1' }, TABLES, { tableReference, view: { query: 'SELECT 1' } }],
  [BUCKET, {}, BUCKETS, { name: 'thing' }],
])('%s', (type, least, collection, body) => {
  const inputs = { ...least, name: 'thing' };
  const path = `${collection.split('?')[0]}/thing`;
  async function open(config = {}) {
    const opened = await openGcp({ config });
    await opened.harness.create(DATASET, { name: 'sales' });
    return opened;
  }

  test('is not taken over, but can be imported, changed and deleted', async () => {
    const { harness, outside } = await open();
    const theirs = await outside('POST', collection, body);
    const refusal = await harness.create(type, inputs).catch((thrown) => thrown);
    expect(refusal).toMatchObject({ code: 'already-exists', outcome: 'failed' });
    expect(await outside('GET', path)).toEqual(theirs);

    const imported = (await harness.import(type, /"import: (.+)"/.exec(refusal.hint)![1]!))!;
    const updated = await harness.update(imported, { ...inputs, labels: { a: 'b' } });
    expect((await outside('GET', path)).labels).toEqual({ a: 'b', 'drystone-mark': imported.mark });
    await harness.delete(updated);
    await expect(outside('GET', path)).rejects.toThrow(/notFound/);
  });

  test('a namesake made after it was deleted is left alone', async () => {
    const { harness, outside } = await open();
    const ours = await harness.create(type, inputs);
    await outside('DELETE', path);
    const theirs = await outside('POST', collection, body);
    expect(await harness.read(ours)).toBeUndefined();
    await expect(harness.update(ours, { ...inputs, labels: { a: 'b' } })).rejects.toMatchObject({ code: 'not-found' });
    await harness.delete(ours);
    expect(await outside('GET', path)).toEqual(theirs);
  });

  test('has the provider’s labels and a mark that never shows', async () => {
    const { harness, outside } = await open({ defaultLabels: { team: 'all', stage: 'dev' } });
    const object = await harness.create(type, { ...inputs, labels: { team: 'sales' } });
    const labels = { team: 'sales', stage: 'dev' };
    expect((await outside('GET', path)).labels).toEqual({ ...labels, 'drystone-mark': object.mark });
    expect((await harness.import(type, object.id))?.inputs.labels).toEqual(labels);
  });

  describe('in a stack', () => {
    const resource = { type: `gcp:${type}`, properties: inputs };
    const labelled = { ...resource, properties: { ...inputs, labels: { a: 'b' } } };
    async function openProject() {
      const project = await gcpProject();
      await project.outside('POST', DATASETS, { datasetReference: { datasetId: 'sales' } });
      return { ...project, markOf: async () => (await project.outside('GET', path)).labels?.['drystone-mark'] };
    }
    const id = type === TABLE || type === VIEW ? 'sales.thing' : 'thing';

    describe.each(['now', 'by the first release'])('that was recorded %s', (when) => {
      async function deployed(options = {}) {
        const project = await openProject();
        if ('import' in options) await project.outside('POST', collection, body);
        await project.deploy({ thing: { ...resource, options } });
        if (when !== 'now') await project.forgetOwnership();
        return project;
      }

      test.each(['no mark', 'another mark', 'a copy of our mark'])(
        'destroy leaves a namesake with %s',
        async (kind) => {
          const { stack, outside, markOf } = await deployed();
          const mark = { 'another mark': 'theirs', 'a copy of our mark': await markOf() }[kind];
          await outside('DELETE', path);
          const theirs = await outside('POST', collection, { ...body, labels: { 'drystone-mark': mark } });
          await stack.destroy();
          expect(await stack.state.list()).toEqual([]);
          expect(await outside('GET', path)).toEqual(theirs);
        },
      );

      test('a lost mark raises no question, and the next update writes it again', async () => {
        const { stack, outside, deploy, markOf } = await deployed();
        const mark = await markOf();
        await outside('PATCH', path, { labels: { 'drystone-mark': null } });
        expect(await stack.preview()).toMatchObject({ changes: [], drift: [], diagnostics: [] });
        expect((await deploy({ thing: labelled })).diagnostics).toEqual([]);
        expect(await markOf()).toBe(mark);
      });

      test('an imported one without a mark is deleted', async () => {
        const { stack, outside, write } = await deployed({ import: id });
        await outside('PATCH', path, { labels: { 'drystone-mark': null } });
        write({ thing: resource });
        await stack.destroy();
        await expect(outside('GET', path)).rejects.toThrow(/notFound/);
      });

      test('another stack imports it only with takeOver, and the first then leaves it alone', async () => {
        const first = await deployed();
        const second = await gcpProject(first);
        const takeOver = await first.markOf();
        expect(codesOf(await failure(second.deploy({ thing: { ...resource, options: { import: id } } })))).toEqual([
          'import-refused',
        ]);
        expect(await first.markOf()).toBe(takeOver);

        await second.deploy({ thing: { ...resource, options: { import: id, takeOver } } });
        expect(await first.markOf()).not.toBe(takeOver);
        expect(codesOf(await failure(first.stack.destroy()))).toEqual(['not-ours']);
        expect(await second.stack.preview()).toMatchObject({ changes: [], diagnostics: [] });
        await second.stack.destroy();
        await expect(first.outside('GET', path)).rejects.toThrow(/notFound/);
      });
    });

    test('an import writes the mark and nothing else', async () => {
      const { harness, outside, deploy, markOf } = await openProject();
      await outside('POST', collection, { ...body, labels: { a: 'b' } });
      const asItIs = {
        ...labelled.properties,
        ...(type === VIEW && { legacySql: true }),
        ...(type === BUCKET && OPEN),
      };
      await deploy({ thing: { ...resource, properties: asItIs, options: { import: id } } });
      const patches = harness.requests.filter(({ method }) => method === 'PATCH').map(({ json }) => json);
      expect(patches).toEqual([{ labels: { 'drystone-mark': await markOf() } }]);
    });
  });
});

test('the provider’s location is the default, and a bucket’s name is claimed across projects', async () => {
  const [one, two] = [
    await openGcp({ config: { location: 'EU' } }),
    await openGcp({ config: { project: 'other-project' } }),
  ];
  const dataset = await one.harness.create(DATASET, { description: '' });
  expect(await one.outside('GET', `${DATASETS}/${dataset.inputs.name}`)).toMatchObject({ location: 'EU' });
  expect(dataset.inputs.name).toMatch(/^test_dev_sample_[a-z0-9]+$/);
  expect(await one.harness.read(dataset)).toEqual(dataset);
  const claims = (type: string) =>
    Promise.all([one, two].map(async ({ harness }) => (await harness.plan(type, { name: 'thing' })).claim));
  expect([new Set(await claims(BUCKET)).size, new Set(await claims(DATASET)).size]).toEqual([1, 2]);
});

test('a bucket is private by default, and its generated name avoids the forbidden words', async () => {
  const { harness, outside } = await openGcp({ project: 'Google-Ads' });
  const bucket = await harness.create(BUCKET, {});
  expect(bucket.id).toMatch(/^ads-dev-sample-/);
  expect((await outside('GET', `storage/v1/b/${bucket.id}`)).iamConfiguration).toMatchObject({
    publicAccessPrevention: 'enforced',
    uniformBucketLevelAccess: { enabled: true },
  });
});

test('a stranger’s bucket, which answers "forbidden", is taken and not ours', async () => {
  const errors = [{ reason: 'forbidden', message: 'you do not have storage.buckets.get access' }];
  const sandbox: Emulator = {
    handle: (request, storage) =>
      request.rawPath === `/${FILES}`
        ? { status: 403, body: JSON.stringify({ error: { code: 403, errors } }) }
        : emulator.handle(request, storage),
  };
  const theirs = await openGcp({ sandbox, config: { project: 'other-project' } });
  const bucket = await theirs.harness.create(BUCKET, { name: 'files' });
  await expect(theirs.harness.find(BUCKET, { name: 'files' }, bucket.mark)).rejects.toMatchObject({
    code: 'permission-denied',
  });
  await expect(theirs.harness.read(bucket)).rejects.toMatchObject({ code: 'permission-denied' });

  const { harness } = await openGcp({ sandbox, storage: theirs.harness.storage });
  expect(await harness.find(BUCKET, { name: 'files' }, 'mark')).toBeUndefined();
  await expect(harness.create(BUCKET, { name: 'files' })).rejects.toMatchObject({
    code: 'already-exists',
    outcome: 'failed',
    hint: expect.stringContaining('all Google customers'),
  });
});

test('an update sends only what differs, for the version that it read', async () => {
  const { harness, outside } = await openGcp();
  const bucket = await harness.create(BUCKET, { name: 'files' });
  await outside('PATCH', FILES, { logging: { logBucket: 'logs' } });
  await harness.update(bucket, { name: 'files', versioning: true });
  const { url, json } = harness.requests.at(-1)!;
  expect([url.search, json]).toEqual(['?ifMetagenerationMatch=2', { versioning: { enabled: true } }]);
});

test('a lifecycle rule never loses a condition that the program cannot say', async () => {
  const { harness, outside } = await openGcp();
  const large = { action: { type: 'Delete' }, condition: { age: 1, matchesPrefix: ['b', 'a'], sizeAboveBytes: '999' } };
  await outside('POST', BUCKETS, { name: 'files', lifecycle: { rule: [large] } });
  const written = { action: 'Delete', ageDays: 1, prefixes: ['a', 'b'] };
  const old = { action: 'Delete', ageDays: 400 };
  const withRules = (...lifecycleRules: object[]) => ({ name: 'files', lifecycleRules });
  const rules = async () => (await outside('GET', FILES)).lifecycle.rule;

  const bucket = await harness.update((await harness.import(BUCKET, 'files'))!, withRules(written, old));
  await expect(harness.update(bucket, withRules({ ...written, ageDays: 2 }, old))).rejects.toThrow('sizeAboveBytes');
  const plain = { action: { type: 'Delete' }, condition: { age: 400 } };
  expect(await rules()).toEqual([large, plain]);
  await harness.update(bucket, withRules(old));
  expect(await rules()).toEqual([plain]);
});

describe('contents', () => {
  test('a dataset with someone’s table is deleted only with forceDestroy', async () => {
    const { harness, outside } = await openGcp();
    const dataset = await harness.create(DATASET, { name: 'sales' });
    await outside('POST', TABLES, { tableReference });
    await expect(harness.delete(dataset)).rejects.toMatchObject({
      code: 'not-empty',
      outcome: 'failed',
      message: expect.stringContaining('"thing"'),
      hint: expect.stringContaining('forceDestroy'),
    });
    expect((await outside('GET', TABLES)).totalItems).toBe(1);
    await harness.delete(await harness.update(dataset, { name: 'sales', forceDestroy: true }));
    expect(await harness.read(dataset)).toBeUndefined();
  });

  test.each([undefined, 'lost-replies'] as const)(
    'so is a bucket with pages of files and versions (faults: %s)',
    async (faults) => {
      const { harness, outside } = await openGcp({ faults });
      harness.sandbox.calm = true;
      const bucket = await harness.create(BUCKET, { name: 'files', versioning: true });
      const odd = ['{{projectId}}', 'a/../b', 'folder/', '/:?#%é ', 'http://x'];
      for (const name of [...odd, ...odd, ...Array.from({ length: 45 }, (_, n) => `f${n}`)])
        await outside('POST', upload(name), 'x');
      await expect(harness.delete(bucket)).rejects.toMatchObject({ code: 'not-empty', outcome: 'failed' });
      expect(harness.storage.keys('object/')).toHaveLength(55);

      harness.sandbox.calm = false;
      await harness.delete(await harness.update(bucket, { name: 'files', versioning: true, forceDestroy: true }));
      expect(await harness.read(bucket)).toBeUndefined();
      expect(harness.progress).toContain('deleted 55 of its files');
    },
  );
});
