import { expect, test } from 'vitest';
import { gcpProject, resourceOf } from './gcp-project.js';
import { BUCKET, DATASET, DATASETS, TABLE } from './open-gcp.js';

const FILES = 'storage/v1/b/files';

test('a reader added above an owner is a reader, and the others keep the roles that they have', async () => {
  const { outside, deploy } = await gcpProject();
  const sales = (...access: object[]) => ({
    sales: resourceOf(DATASET, { name: 'sales', access }, { ignoreChanges: ['access[*].role'] }),
  });
  const [ana, bo] = [{ user: 'ana@example.com' }, { group: 'bo@example.com' }];
  await deploy(sales({ ...ana, role: 'OWNER' }, { ...bo, role: 'WRITER' }));
  await deploy(
    sales(
      { user: 'new@example.com', role: 'READER' },
      { group: 'Bo@example.com', role: 'READER' },
      { ...ana, role: 'OWNER' },
    ),
  );
  const { access } = await outside('GET', `${DATASETS}/sales`);
  expect(access.filter((entry: object) => JSON.stringify(entry).includes('@example.com'))).toEqual([
    { role: 'WRITER', groupByEmail: bo.group },
    { role: 'READER', userByEmail: 'new@example.com' },
    { role: 'OWNER', userByEmail: ana.user },
  ]);
});

test('a column keeps its own description at every depth, also when its mode changes', async () => {
  const { outside, deploy } = await gcpProject();
  const ignoreChanges = ['schema[*].description', 'schema[*].fields[*].description'];
  const orders = (...columns: object[]) => {
    const schema = [...columns, { name: 'who', type: 'RECORD', fields: columns }];
    return {
      sales: resourceOf(DATASET, { name: 'sales' }),
      orders: resourceOf(TABLE, { dataset: '${sales}', name: 'orders', schema }, { ignoreChanges }),
    };
  };
  const id = { name: 'id', type: 'STRING', description: 'First' };
  const added = { name: 'added', type: 'STRING', description: 'Its own' };
  await deploy(orders({ ...id, mode: 'REQUIRED' }));
  await deploy(orders(added, { ...id, description: 'Ignored' }));
  const { schema } = await outside('GET', `${DATASETS}/sales/tables/orders`);
  expect(schema.fields).toMatchObject([{ ...id, mode: 'NULLABLE' }, { fields: [id, added] }, added]);
});

test('a lifecycle rule never takes the age of a rule for other files', async () => {
  const { stack, outside, write } = await gcpProject();
  const deploy = async (...conditions: object[]) => {
    const lifecycleRules = conditions.map((condition) => ({ action: 'Delete', ...condition }));
    const ignoreChanges = ['lifecycleRules[*].ageDays'];
    write({ files: resourceOf(BUCKET, { name: 'files', lifecycleRules }, { ignoreChanges }) });
    await stack.up({ allowDataLoss: true });
    return (await outside('GET', FILES)).lifecycle.rule.map(({ condition }: { condition: object }) => condition);
  };
  await deploy({ ageDays: 1, prefixes: ['tmp/'] });
  expect(await deploy({ ageDays: 90, prefixes: ['logs/'] }, { ageDays: 5, prefixes: ['tmp/'] })).toEqual([
    { age: 1, matchesPrefix: ['tmp/'] },
    { age: 90, matchesPrefix: ['logs/'] },
  ]);
  await deploy({ ageDays: 5, prefixes: ['tmp/'] });
  expect(await deploy({ ageDays: 400 })).toEqual([{ age: 400 }]);
  await deploy({ ageDays: 1, live: false });
  expect(await deploy({ ageDays: 300 })).toEqual([{ age: 300 }]);
});

test('a site added above another in cors does not take its methods', async () => {
  const { outside, deploy } = await gcpProject();
  const files = (...cors: object[]) => ({
    files: resourceOf(BUCKET, { name: 'files', cors }, { ignoreChanges: ['cors[*].methods'] }),
  });
  await deploy(files({ origins: ['https://example.com'], methods: ['PUT'] }));
  await deploy(files({ origins: ['*'] }, { origins: ['https://example.com'] }));
  expect((await outside('GET', FILES)).cors).toMatchObject([
    { origin: ['*'], method: ['GET'] },
    { origin: ['https://example.com'], method: ['PUT'] },
  ]);
});
