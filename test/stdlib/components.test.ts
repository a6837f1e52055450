import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject, type Stack } from '../../src/index.js';
import { writeFiles } from '../support/folder.js';
import { actionsOf, failure } from '../support/project.js';
import { sandboxProject } from './project.js';

const use = (type: string, properties: string) =>
  `resources:\n  it:\n    type: std:${type}\n    properties: { ${properties} }\noutputs:\n  it: \${it}\n`;

async function expectSteadyAndDestroy(stack: Stack) {
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [], diagnostics: [] });
  await stack.destroy();
  expect(await stack.state.list()).toEqual([]);
}

const SITE = {
  'my (site)/index.html': 'Hello',
  'my (site)/404.html': 'Lost',
  'my (site)/css/site.css': 'p {}',
  'my (site)/.well-known/security.txt': 'Contact',
  'my -site-/private.txt': 'Not this',
  'my (site)/.env': 'TOKEN=1',
};

test('StaticSite publishes a folder but for its hidden files, and follows edits', async () => {
  const program = use('StaticSite', 'folder: ./my (site)/, name: acme-site, errorPage: 404.html');
  const { dir, stack, inputsOf } = await sandboxProject(program, SITE);
  const result = await stack.up();
  expect(result.outputs.it).toMatchObject({ url: 'http://acme-site.s3-website-eu-west-1.amazonaws.com' });
  expect(result.changes.map(({ address }) => address).sort()).toEqual([
    'it/bucket',
    'it/files[".well-known/security.txt"]',
    'it/files["404.html"]',
    'it/files["css/site.css"]',
    'it/files["index.html"]',
    'it/policy',
  ]);
  expect(await inputsOf('it/files["css/site.css"]')).toMatchObject({
    contentType: expect.stringMatching(/^text\/css/),
  });

  writeFiles(dir, { 'my (site)/index.html': 'Hello again' });
  rmSync(join(dir, 'my (site)/css'), { recursive: true });
  expect(actionsOf(await stack.up())?.sort()).toEqual([
    'delete it/files["css/site.css"]',
    'update it/files["index.html"]',
  ]);
  await expectSteadyAndDestroy(stack);
});

test.each([
  ['StaticSite', 'folder: stie', 'there are no files in stie'],
  ['StaticSite', 'folder: ./', 'publish the whole project'],
  ['StaticSite', 'folder: my (site), errorPage: lost.html', 'there is no lost.html'],
  ['SecureBucket', 'keepOldVersionDays: 3', 'keepOldVersionDays'],
  ['DataLake', 'sku: Premium_LRS', 'sku'],
  ['AnalyticsDataset', 'readers: [analysts]', 'readers'],
  ['AnalyticsDataset', 'tables: { a: { schema: [{ name: id, type: TEXT }] } }', 'type'],
])("%s with %s is refused at the user's line", async (type, properties, message) => {
  const { dir } = await sandboxProject(use(type, properties), SITE);
  const { diagnostics } = await (await openProject({ dir })).validate();
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining(message), file: 'drystone.yaml', line: 6 }]);
  expect(diagnostics[0]?.stack).toBeUndefined();
});

test('SecureBucket is private, versioned and HTTPS only, and takes a key and readers later', async () => {
  const { stack, write, inputsOf } = await sandboxProject(use('SecureBucket', ''));
  const { arn } = (await stack.up()).outputs.it as { arn: string };
  expect(await inputsOf('it/bucket')).toMatchObject({ versioning: true, blockPublicAccess: true, encryption: 's3' });
  const onlyHttps = {
    Effect: 'Deny',
    Resource: [arn, `${arn}/*`],
    Condition: { Bool: { 'aws:SecureTransport': false } },
  };
  expect(await inputsOf('it/policy')).toMatchObject({ policy: { Statement: [onlyHttps] } });

  const role = 'arn:aws:iam::123456789012:role/reports';
  const kmsKey = 'arn:aws:kms:eu-west-1:123456789012:key/1';
  write(use('SecureBucket', `readers: ["${role}"], kmsKey: "${kmsKey}", expireAfterDays: 30`));
  expect(actionsOf(await stack.up({ allowDataLoss: true }))).toEqual(['update it/bucket', 'update it/policy']);
  expect(await inputsOf('it/bucket')).toMatchObject({
    encryption: 'kms',
    kmsKey,
    lifecycleRules: [{ expireAfterDays: 30 }],
  });
  expect(await inputsOf('it/policy')).toMatchObject({
    policy: { Statement: [onlyHttps, { Principal: { AWS: [role] } }] },
  });
  await expectSteadyAndDestroy(stack);
});

test('DataLake has a group, an account and zones, and dropping a zone counts as losing data', async () => {
  const { stack, write, inputsOf } = await sandboxProject(use('DataLake', 'name: acmelake'));
  const { outputs, summary } = await stack.up();
  expect(summary.create).toBe(5);
  expect(outputs.it).toMatchObject({
    connectionString: '[secret]',
    urls: { raw: 'abfss://raw@acmelake.dfs.core.windows.net/' },
  });
  expect(await inputsOf('it/account')).toMatchObject({ hierarchicalNamespace: true, allowAnonymousAccess: false });

  write(use('DataLake', 'name: acmelake, zones: [raw, cleaned]'));
  expect((await failure(stack.up())).report?.changes).toMatchObject([{ address: 'it/zones[curated]', dataLoss: true }]);
  await stack.up({ allowDataLoss: true });
  await expectSteadyAndDestroy(stack);
});

test('DataLake hands forceDestroy to its zones and to nothing else', async () => {
  const { stack, inputsOf } = await sandboxProject(use('DataLake', 'zones: [raw], forceDestroy: true'));
  await stack.up();
  const forced = async (name: string) => (await inputsOf(`it/${name}`))?.forceDestroy;
  expect([await forced('zones[raw]'), await forced('account'), await forced('group')]).toEqual([true, false, false]);
});

test('DataLake goes into a given group, behind a firewall', async () => {
  const { stack, inputsOf } = await sandboxProject(`resources:
  shared: { type: azure:resources:ResourceGroup }
  it:
    type: std:DataLake
    properties: { resourceGroup: "\${shared.name}", zones: [raw], ipAddresses: [203.0.113.7] }`);
  expect(actionsOf(await stack.up())?.sort()).toEqual(['create it/account', 'create it/zones[raw]', 'create shared']);
  expect(await inputsOf('it/account')).toMatchObject({
    resourceGroup: (await inputsOf('shared'))?.name,
    networkRules: { ipAddresses: ['203.0.113.7'], defaultAction: 'Deny' },
  });
  await expectSteadyAndDestroy(stack);
});

test('AnalyticsDataset grants access, and its views wait for what they name', async () => {
  const { stack, inputsOf } = await sandboxProject(
    use(
      'AnalyticsDataset',
      `readers: ["group:analysts@example.com"], writers: [etl@example.com], labels: { team: sales },
      tables: { orders: { schema: [{ name: id, type: string }, { name: at, type: TIMESTAMP }], partitioning: { field: at } } },
      views: { short: "SELECT id FROM {orders} WHERE REGEXP_CONTAINS(id, 'a{2}')", total: "SELECT COUNT(*) AS n FROM {short}" }`,
    ),
  );
  const { id, tables } = (await stack.up()).outputs.it as { id: string; tables: object };
  expect(tables).toEqual({ orders: `${id}.orders`, short: `${id}.short`, total: `${id}.total` });
  expect((await inputsOf('it/dataset'))?.access).toEqual([
    { role: 'READER', group: 'analysts@example.com' },
    { role: 'WRITER', user: 'etl@example.com' },
  ]);
  expect(await inputsOf('it/views[short]')).toMatchObject({
    query: `SELECT id FROM \`${id}.orders\` WHERE REGEXP_CONTAINS(id, 'a{2}')`,
    labels: { team: 'sales' },
  });
  expect((await stack.state.show('it/views[total]'))[0]?.dependsOn).toContain('it/views[short]');
  await expectSteadyAndDestroy(stack);
});
