import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UNKNOWN } from '../../../src/testing/index.js';
import { columnReplacements, mergeColumns, type Column } from '../../../stdlib/providers/gcp/bigquery/columns.js';
import { evolveFields } from '../../../stdlib/providers/gcp/sandbox/table-schema.js';
import { DATASET, DATASETS, openGcp, TABLE, VIEW } from './open-gcp.js';

const id = { name: 'id', type: 'STRING' };
const at = { name: 'at', type: 'TIMESTAMP' };
const who = (...fields: object[]) => ({ name: 'who', type: 'RECORD', fields });
const ORDERS = `${DATASETS}/sales/tables/orders`;

async function withTable(inputs: object, datasetInputs = {}) {
  const opened = await openGcp();
  await opened.harness.create(DATASET, { name: 'sales', ...datasetInputs });
  const base = { dataset: 'sales', name: 'orders', ...inputs };
  return { ...opened, base, table: await opened.harness.create(TABLE, base) };
}

describe('schemas', () => {
  test.each([
    [[who(id)], 'the column "id" cannot be removed or renamed in place'],
    [[id, who(at)], 'the column "who.id" cannot be removed or renamed in place'],
    [[id, who({ ...id, type: 'BYTES' })], 'BigQuery cannot change the type of the column "who.id" in place'],
    [
      [{ ...id, mode: 'REQUIRED' }, who(id)],
      'BigQuery cannot change the column "id" from NULLABLE to REQUIRED in place',
    ],
    [
      [{ ...id, mode: 'REPEATED' }, who(id)],
      'BigQuery cannot change the column "id" from NULLABLE to REPEATED in place',
    ],
    [[id, who(id, { ...at, mode: 'REQUIRED' })], 'BigQuery cannot add the REQUIRED column "who.at" in place'],
  ])('replacement %# says why', async (schema, reason) => {
    const { harness, base, table } = await withTable({ schema: [id, who(id)] });
    expect(await harness.plan(TABLE, { ...base, schema }, table)).toMatchObject({
      action: 'replace',
      holdsData: true,
      replaceCauses: [{ reason }],
    });
  });

  test('a description that is not known yet replaces nothing', async () => {
    const { harness, base, table } = await withTable({ schema: [id] });
    const planned = await harness.plan(TABLE, { ...base, schema: [{ ...id, description: UNKNOWN }] }, table);
    expect(planned.action).toBe('update');
  });

  test('new columns go last, and the others keep what the program cannot say', async () => {
    const { harness, outside, base, table } = await withTable({ schema: [id, who(id)] });
    const guarded = { ...id, policyTags: { names: ['tag'] }, maxLength: '9' };
    await outside('PATCH', ORDERS, { schema: { fields: [guarded, who(guarded)] } });
    const inputs = { ...base, schema: [at, id, who(at, id)] };
    const updated = await harness.update(table, inputs);
    expect((await outside('GET', ORDERS)).schema.fields).toMatchObject([guarded, who(guarded, at), at]);
    expect((await harness.plan(TABLE, inputs, await harness.read(updated))).action).toBe('none');
  });

  test('a change is planned as an update exactly if the emulator accepts it', () => {
    const level = (depth: number): fc.Arbitrary<Column[]> => {
      const common = {
        name: fc.constantFrom('a', 'b'),
        mode: fc.constantFrom('NULLABLE', 'NULLABLE', 'REQUIRED', 'REPEATED'),
      };
      const plain = fc.record({ ...common, type: fc.constantFrom('INT64', 'INTEGER', 'STRING') });
      const column =
        depth > 0
          ? fc.oneof(plain, fc.record({ ...common, type: fc.constant('RECORD'), fields: level(depth - 1) }))
          : plain;
      return fc.uniqueArray<Column, string>(column, { minLength: 1, maxLength: 2, selector: ({ name }) => name });
    };
    const outcomes = new Set<boolean>();
    fc.assert(
      fc.property(level(1), level(1), (before, after) => {
        const evolve = expect(() => evolveFields('t', mergeColumns(before), mergeColumns(after)));
        const inPlace = columnReplacements(before, after, []).length === 0;
        outcomes.add(inPlace);
        (inPlace ? evolve.not : evolve).toThrow(/does not match/);
      }),
      { seed: 1, numRuns: 500 },
    );
    expect(outcomes.size).toBe(2);
  });
});

describe('expiry', () => {
  test('what a table takes from its dataset is no drift and outlives an update, but a later change is drift', async () => {
    const { harness, outside, base, table } = await withTable(
      { partitioning: {} },
      { defaultPartitionExpirationDays: 2 },
    );
    expect(table.outputs.partitionExpirationDays).toBe(2);
    const updated = await harness.update(table, { ...base, description: 'new' });
    expect(await harness.read(updated)).toEqual(updated);
    expect((await outside('GET', ORDERS)).timePartitioning.expirationMs).toBe('172800000');

    await outside('PATCH', ORDERS, { timePartitioning: { expirationMs: '86400000' } });
    const drifted = (await harness.read(updated))!;
    expect((await harness.read(drifted))?.inputs.partitioning.expirationDays).toBe(1);
    await harness.update(drifted, base);
    expect((await outside('GET', ORDERS)).timePartitioning).toEqual({ type: 'DAY' });
  });

  test('a table says when its dataset will have it deleted', async () => {
    const { table } = await withTable({}, { defaultTableExpirationDays: 3 });
    expect((Date.parse(table.outputs.expiresAt) - Date.parse(table.outputs.createdAt)) / 864e5).toBeCloseTo(3);
  });
});

describe('access', () => {
  const SALES = `${DATASETS}/sales?accessPolicyVersion=3`;
  const ana = { role: 'READER', user: 'ana@example.com' };
  const creator = { role: 'OWNER', userByEmail: 'you@sandbox.example' };
  const owners = { role: 'OWNER', specialGroup: 'projectOwners' };

  test('the creator and the project’s owners are not locked out', async () => {
    const { harness, outside } = await openGcp();
    const dataset = await harness.create(DATASET, { name: 'sales', access: [ana], projectAccess: false });
    expect(new Set((await outside('GET', SALES)).access)).toEqual(
      new Set([creator, owners, { role: 'READER', userByEmail: 'ana@example.com' }]),
    );
    const base = { name: 'sales', projectAccess: false };
    const listed = await harness.update(dataset, { ...base, access: [{ role: 'OWNER', user: creator.userByEmail }] });
    await harness.update(listed, base);
    expect((await outside('GET', SALES)).access).toEqual([owners]);
  });

  test('a grant from outside is drift; one that the program cannot say is kept', async () => {
    const { harness, outside } = await openGcp();
    const dataset = await harness.create(DATASET, { name: 'sales' });
    const kept = [
      ...(await outside('GET', SALES)).access,
      { routine: { projectId: 'p', datasetId: 'd', routineId: 'r' } },
      { role: 'READER', domain: 'example.com', condition: { expression: 'true' } },
    ];
    await outside('PATCH', SALES, { access: [...kept, { role: 'OWNER', userByEmail: 'zed@example.com' }] });
    const drifted = (await harness.read(dataset))!;
    expect(drifted.inputs.access).toEqual([{ role: 'OWNER', user: 'zed@example.com' }]);
    await harness.update(drifted, { name: 'sales' });
    expect(new Set((await outside('GET', SALES)).access)).toEqual(new Set(kept));
  });

  test('the project’s groups may be written out', async () => {
    const { harness } = await openGcp();
    const access = [
      owners,
      { role: 'READER', specialGroup: 'projectReaders' },
      { role: 'WRITER', specialGroup: 'projectWriters' },
    ];
    for (const projectAccess of [true, false]) {
      const dataset = await harness.create(DATASET, { access, projectAccess });
      expect(await harness.read(dataset)).toEqual(dataset);
    }
  });

  test('a dataset whose grants fail stays tracked, and is finished later', async () => {
    const { harness, outside } = await openGcp();
    const inputs = { name: 'sales', access: [{ view: 'sandbox-project.sales.totals' }] };
    await expect(harness.create(DATASET, inputs, { mark: 'first' })).rejects.toMatchObject({ outcome: 'partial' });
    await harness.create(VIEW, { dataset: 'sales', name: 'totals', query: 'SELECT 1' });
    await harness.update((await harness.find(DATASET, inputs, 'first'))!, inputs);
    expect((await outside('GET', SALES)).access).toHaveLength(5);
  });
});

describe('ids', () => {
  test('are taken in every spelling, but only for this project and this type', async () => {
    const { harness, table } = await withTable({});
    for (const spelling of [
      'sales.orders',
      'sandbox-project:sales.orders',
      'projects/sandbox-project/datasets/sales/tables/orders',
    ]) {
      expect((await harness.import(TABLE, spelling))?.id).toBe(table.id);
    }
    for (const wrong of ['orders', 'other-project.sales.orders', 'sales.../x', '']) {
      await expect(harness.import(TABLE, wrong)).rejects.toThrow(/is not the id of a table/);
    }
    await expect(harness.import(DATASET, table.id)).rejects.toThrow(/is not the id of a dataset/);
    await expect(harness.import(VIEW, table.id)).rejects.toMatchObject({ hint: expect.stringContaining(TABLE) });
  });

  test('a project may belong to a domain', async () => {
    const { harness } = await openGcp({ config: { project: 'example.com:my-project' } });
    const dataset = await harness.create(DATASET, { name: 'sales' });
    expect((await harness.import(DATASET, dataset.id))?.id).toBe('example.com:my-project.sales');
  });

  test('a table and a view claim the same name, inside their dataset', async () => {
    const { harness, base } = await withTable({});
    const view = { ...base, query: 'SELECT 1' };
    const { claim, parent } = await harness.plan(TABLE, base);
    expect(await harness.plan(VIEW, view)).toMatchObject({ claim, parent, holdsData: false });
    expect((await harness.plan(DATASET, { name: 'sales' })).claim).toBe(parent);
    await expect(harness.create(VIEW, view)).rejects.toMatchObject({ code: 'already-exists' });
  });

  test('a table in a dataset that does not exist says so', async () => {
    const { harness } = await openGcp();
    await expect(harness.create(TABLE, { dataset: 'nope' })).rejects.toMatchObject({
      code: 'not-found',
      outcome: 'failed',
      message: expect.stringContaining('Dataset sandbox-project:nope'),
    });
  });
});

test.each([
  ['INT', 'INTEGER'],
  ['bigint', 'INT64'],
  ['DECIMAL', 'NUMERIC'],
  ['BIGDECIMAL', 'BIGNUMERIC'],
])('the type %s is the same as %s', async (alias, usual) => {
  const { harness, base, table } = await withTable({ schema: [{ name: 'n', type: alias }] });
  const wanted = { ...base, schema: [{ name: 'n', type: usual }] };
  expect((await harness.plan(TABLE, wanted, await harness.read(table))).action).toBe('none');
});
