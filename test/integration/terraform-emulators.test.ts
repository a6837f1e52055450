// The Terraform providers for Google and Azure are independent clients of Drystone's own emulators.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { Emulator } from '../../src/plugin/sandbox.js';
import { memoryStorage, serveSandbox } from '../../src/providers/serve-sandbox.js';
import { resourceManager } from '../../stdlib/providers/azure/sandbox/index.js';
import { emulator as google } from '../../stdlib/providers/gcp/sandbox/emulator.js';
import { condaEnvironment } from '../support/conda.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';
import { actionsIn, terraformProject } from '../support/terraform-project.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

async function serve(emulator: Emulator) {
  const served = await serveSandbox(emulator, memoryStorage());
  onTestFinished(() => served.close());
  return served.url;
}

/**
 * Creates and updates the resource `it`, replaces it if there is a third round, and destroys it. `place` is the
 * variable that says where the provider points, with our value and another.
 */
async function lifecycle(
  base: Fence['env'],
  [variable, ours, theirs]: readonly [string, string, string],
  name: string,
  config: object,
  type: string,
  rounds: readonly object[],
) {
  const env = { ...base, [variable]: ours };
  const project = terraformProject(env);
  const actions = [];
  for (const properties of rounds) {
    project.write({
      name: 'test',
      providers: { [name]: { source: `terraform:hashicorp/${name}`, config } },
      resources: { it: { type, properties } },
    });
    const stack = await project.open();
    actions.push(actionsIn(await stack.up({ allowDataLoss: true })).it);
    expect((await stack.preview()).changes).toEqual([]);
  }
  expect(actions).toEqual(['create', 'update', 'replace'].slice(0, rounds.length));
  const elsewhere = await project.open({ env: { ...env, [variable]: theirs } });
  expect(codesOf(await failure(elsewhere.destroy()))).toEqual(['place-changed']);
  // Without a recorded place the object still reads back, by its own record, and that must not give the state the wrong one.
  const stack = await project.open();
  const exported = JSON.parse(await stack.state.export(), (key, value) => (key === 'place' ? undefined : value));
  writeFiles(project.dir, { 'older.json': JSON.stringify(exported) });
  await stack.state.import(join(project.dir, 'older.json'));
  expect(codesOf(await failure(elsewhere.up()))).toEqual(['place-changed']);

  const copy = terraformProject(env, readFileSync(join(project.dir, 'drystone.yaml'), 'utf8'));
  expect(codesOf(await failure((await copy.open()).preview()))).toEqual(['already-exists']);
  expect((await (await project.open()).destroy()).changes).toMatchObject([
    { action: 'delete', dataLoss: true, status: 'done' },
  ]);
}

test('google', async () => {
  const url = await serve(google);
  await fence.admit(url);
  const config = { access_token: 'dummy', storage_custom_endpoint: `${url}/storage/v1/` };
  await lifecycle(
    fence.env,
    ['GOOGLE_PROJECT', 'sandbox-project', 'other-project'],
    'google',
    config,
    'google_storage_bucket',
    [
      { name: 'sales-files', location: 'EU' },
      { name: 'sales-files', location: 'EU', labels: { year: 2026 } },
      { name: 'sales-files', location: 'US' },
    ],
  );
});

test('google: a cut expiry and a wider lifecycle rule delete data, and other changes do not', async () => {
  const url = await serve(google);
  await fence.admit(url);
  const config = {
    project: 'sandbox-project',
    access_token: 'dummy',
    storage_custom_endpoint: `${url}/storage/v1/`,
    big_query_custom_endpoint: `${url}/bigquery/v2/`,
  };
  const program = (age: number, labels = {}) => ({
    name: 'test',
    providers: { google: { source: 'terraform:hashicorp/google', config } },
    resources: {
      files: {
        type: 'google_storage_bucket',
        properties: {
          name: 'files',
          location: 'EU',
          labels,
          lifecycle_rule: [{ action: { type: 'Delete' }, condition: { age } }],
        },
      },
      sales: { type: 'google_bigquery_dataset', properties: { dataset_id: 'sales' } },
      orders: {
        type: 'google_bigquery_table',
        properties: {
          dataset_id: '${sales.dataset_id}',
          table_id: 'orders',
          labels,
          time_partitioning: { type: 'DAY', expiration_ms: age * 86_400_000 },
        },
      },
    },
  });
  const project = terraformProject(fence.env, program(365));
  await (await project.open()).up();
  const losses = async (next: object) => {
    project.write(next);
    const { changes } = await (await project.open()).preview();
    return Object.fromEntries(changes.map(({ address, dataLoss = false }) => [address, dataLoss]));
  };
  expect(await losses(program(1))).toEqual({ files: true, orders: true });
  expect(await losses(program(400))).toEqual({ files: false, orders: false });
  expect(await losses(program(365, { year: 2026 }))).toEqual({ files: false, orders: false });
});

test('azurerm', { timeout: 300_000 }, async () => {
  const plain = await serve(resourceManager);
  const dir = tempFolder();
  const [key, cert] = [join(dir, 'key.pem'), join(dir, 'cert.pem')];
  const words = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync(join(await condaEnvironment(), 'bin/openssl'), [...words, '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });

  const id = '11111111-1111-1111-1111-111111111111';
  const claims = {
    oid: id,
    tid: id,
    appid: id,
    iat: Math.floor(Date.now() / 1000),
    exp: Math.floor(Date.now() / 1000) + 3600,
  };
  const token = `${[{ alg: 'none' }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.x`;
  // The provider wants HTTPS, a description of the cloud and a token. All else goes to the emulator.
  const front = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (incoming, outgoing) => {
    const { method, headers, url: path = '' } = incoming;
    const reply = (body: object) =>
      void outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (path.includes('/oauth2/')) return reply({ access_token: token, token_type: 'Bearer', expires_in: 3600 });
    if (path.startsWith('/metadata/endpoints')) {
      const suffixes = { storage: 'storage.invalid', keyVaultDns: 'vault.invalid' };
      const authentication = { loginEndpoint: url, audiences: [url], tenant: 'common', identityProvider: 'AAD' };
      return reply({
        name: 'test',
        resourceManager: url,
        microsoftGraphResourceId: url,
        graph: url,
        suffixes,
        authentication,
      });
    }
    incoming.pipe(
      request(plain + path, { method, headers }, (answer) => {
        const passed = JSON.parse(JSON.stringify(answer.headers).replaceAll(plain, url));
        answer.pipe(outgoing.writeHead(answer.statusCode!, passed));
      }),
    );
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => front.close().closeAllConnections());
  const host = `127.0.0.1:${(front.address() as AddressInfo).port}`;
  const url: string = `https://${host}`;
  await fence.admit(url);

  const asked: string[] = [];
  front.on('request', (incoming) => asked.push(incoming.url!.replace(/\?.*/, '')));
  const config = {
    features: { resource_group: { prevent_deletion_if_contains_resources: false } },
    metadata_host: host,
    tenant_id: id,
    client_id: id,
    client_secret: 'dummy',
    use_cli: false,
    use_msi: false,
    use_oidc: false,
    resource_provider_registrations: 'none',
  };
  await lifecycle(
    { ...fence.env, SSL_CERT_FILE: cert },
    ['ARM_SUBSCRIPTION_ID', id, id.replaceAll('1', '2')],
    'azurerm',
    config,
    'azurerm_resource_group',
    [
      { name: 'shop', location: 'West Europe' },
      { name: 'shop', location: 'West Europe', tags: { year: 2026 } },
    ],
  );

  // These types have no identity schema, so their ids follow from the form that the provider states.
  const group = `/subscriptions/${id}/resourceGroups/shop`;
  const server = `${group}/providers/Microsoft.Sql/servers/main`;
  const properties = { name: 'one', resource_group_name: 'shop', location: 'West Europe' };
  await (
    await terraformProject(
      { ...fence.env, SSL_CERT_FILE: cert, ARM_SUBSCRIPTION_ID: id },
      {
        name: 'test',
        providers: { azurerm: { source: 'terraform:hashicorp/azurerm', config } },
        resources: {
          set: { type: 'azurerm_availability_set', properties },
          rule: {
            type: 'azurerm_mssql_firewall_rule',
            properties: { name: 'two', server_id: server, start_ip_address: '192.0.2.1', end_ip_address: '192.0.2.1' },
          },
        },
      },
    ).open()
  ).preview();
  expect(asked).toEqual(
    expect.arrayContaining([
      `${group}/providers/Microsoft.Compute/availabilitySets/one`,
      `${server}/firewallRules/two`,
    ]),
  );

  const firewall = (name: string, address: string) => ({
    type: 'azurerm_mssql_firewall_rule',
    properties: { name, server_id: server, start_ip_address: address, end_ip_address: address },
  });
  const judged = terraformProject(
    { ...fence.env, SSL_CERT_FILE: cert, ARM_SUBSCRIPTION_ID: id },
    {
      name: 'test',
      providers: { azurerm: { source: 'terraform:hashicorp/azurerm', config } },
      policies: { private: { source: 'std:NothingPublic' } },
      resources: { office: firewall('office', '192.0.2.1'), azure: firewall('azure', '0.0.0.0') },
    },
  );
  expect((await failure((await judged.open()).preview())).diagnostics).toMatchObject([
    { message: 'azure breaks the policy private: its range of addresses lets strangers in' },
  ]);
});
