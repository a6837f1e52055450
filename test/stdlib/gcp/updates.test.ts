import { describe, expect, test } from 'vitest';
import type { Emulator } from '../../../src/plugin/index.js';
import { emulator } from '../../../stdlib/providers/gcp/sandbox/emulator.js';
import { gcpProject, resourceOf } from './gcp-project.js';
import { BUCKET, DATASET, DATASETS, openGcp, TABLE, VIEW } from './open-gcp.js';

const SALES = `${DATASETS}/sales`;
const THING = `${SALES}/tables/thing`;
const FILES = 'storage/v1/b/thing';
const member = { dataset: 'sales', name: 'thing' };
const column = (name: string, more = {}) => ({ name, type: 'STRING', ...more });

async function withDataset() {
  const project = await gcpProject();
  await project.outside('POST', DATASETS, { datasetReference: { datasetId: 'sales' } });
  return project;
}

describe('an update keeps what was changed after the plan was made', () => {
  const rule = (age: number, prefix: string) => ({
    action: { type: 'Delete' },
    condition: { age, matchesPrefix: [prefix] },
  });
  const written = (ageDays: number, prefix: string) => ({ action: 'Delete', ageDays, prefixes: [prefix] });

  test.each([
    {
      type: DATASET,
      path: `${DATASETS}/thing`,
      before: { name: 'thing', defaultTableExpirationDays: 1 },
      theirs: { description: 'Theirs', defaultTableExpirationMs: '864000000' },
    },
    {
      type: TABLE,
      path: THING,
      before: { ...member, schema: [column('a')], partitioning: { expirationDays: 1 } },
      planned: { schema: [column('a'), column('b')] },
      theirs: {
        schema: {
          fields: [column('a', { description: 'Theirs', collation: 'und:ci', defaultValueExpression: '"x"' })],
        },
        timePartitioning: { expirationMs: '864000000' },
        clustering: { fields: ['a'] },
      },
      result: {
        schema: {
          fields: [{ description: 'Theirs', collation: 'und:ci', defaultValueExpression: '"x"' }, column('b')],
        },
      },
    },
    { type: VIEW, path: THING, before: { ...member, query: 'SELECT 1' }, theirs: { view: { query: 'SELECT 2' } } },
    {
      type: BUCKET,
      path: FILES,
      before: { name: 'thing', lifecycleRules: [written(1, 'a'), written(1, 'b')] },
      planned: { lifecycleRules: [written(1, 'a'), written(2, 'b')] },
      theirs: {
        versioning: { enabled: true },
        cors: [{ origin: ['*'] }],
        lifecycle: { rule: [rule(365, 'a'), rule(1, 'b')] },
      },
      result: { lifecycle: { rule: [rule(365, 'a'), rule(2, 'b')] } },
    },
  ])('in a $type', async ({ type, path, before, planned = {}, theirs, result = {} }) => {
    const { stack, outside, deploy, preview } = await withDataset();
    await deploy({ thing: resourceOf(type, { ...before, labels: { gone: 'x' } }) });
    const plan = await preview({ thing: resourceOf(type, { ...before, ...planned, labels: { ours: 'x' } }) });
    await outside('PATCH', path, { ...theirs, labels: { theirs: 'x' } });
    await stack.up({ plan });
    const real = await outside('GET', path);
    expect(real).toMatchObject({ ...theirs, ...result });
    expect(Object.keys(real.labels).sort()).toEqual(['drystone-mark', 'ours', 'theirs']);
    expect((await stack.drift()).drift).toMatchObject([{ kind: 'changed' }]);
  });
});

test('a new query keeps the view’s other settings, and the descriptions of its columns', async () => {
  const { harness, outside, deploy } = await withDataset();
  await deploy({ thing: resourceOf(VIEW, { ...member, query: 'SELECT 1' }) });
  const described = column('a', { description: 'Theirs' });
  const schema = { fields: [described, { name: 'b', type: 'RECORD', fields: [described] }] };
  const view = { userDefinedFunctionResources: [{ resourceUri: 'gs://code/f.js' }] };
  await outside('PATCH', THING, { schema, view });
  harness.requests.length = 0;
  await deploy({ thing: resourceOf(VIEW, { ...member, query: 'SELECT 2' }) });
  expect(harness.requests.find(({ method }) => method === 'PATCH')?.json).toMatchObject({ view });
  expect(await outside('GET', THING)).toMatchObject({ schema, view: { ...view, query: 'SELECT 2' } });
});

test.each(['failedPrecondition', 'conditionNotMet'])(
  'a patch that BigQuery refuses with %s is tried again',
  async (reason) => {
    const refusals = [{ status: 412, body: JSON.stringify({ error: { code: 412, errors: [{ reason }] } }) }];
    const sandbox: Emulator = {
      handle: (request, storage) => (request.method === 'PATCH' && refusals.pop()) || emulator.handle(request, storage),
    };
    const { outside, deploy } = await gcpProject(await openGcp({ sandbox }));
    await deploy({ sales: resourceOf(DATASET, { name: 'sales', projectAccess: false }) });
    expect(refusals).toEqual([]);
    expect((await outside('GET', SALES)).access).toHaveLength(2);
  },
);

test('a creator who has no email address stays an owner', async () => {
  const creator = {
    role: 'OWNER',
    iamMember: 'principal://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/subject/main',
  };
  const sandbox: Emulator = {
    handle(request, storage) {
      if (request.method !== 'POST') return emulator.handle(request, storage);
      const body = JSON.stringify({ ...JSON.parse(Buffer.from(request.body).toString()), access: [creator] });
      return emulator.handle({ ...request, body: Buffer.from(body) }, storage);
    },
  };
  const { stack, outside, deploy } = await gcpProject(await openGcp({ sandbox }));
  await deploy({ sales: resourceOf(DATASET, { name: 'sales' }) });
  expect(await stack.up()).toMatchObject({ changes: [], drift: [] });
  expect((await outside('GET', SALES)).access).toContainEqual(creator);
});
