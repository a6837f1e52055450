// What real services do beyond the contract, as their documentation and other providers' bug reports describe it.
import { expect, it } from 'vitest';
import { shapeOf, findType } from '../../../../stdlib/providers/azure/resource-manager/catalog.js';
import { projectBody } from '../../../../stdlib/providers/azure/resource-manager/report-body.js';
import { soundsSecret } from '../../../../stdlib/providers/azure/resource-manager/secrets.js';
import { resourceManager } from '../../../../stdlib/providers/azure/sandbox/index.js';
import { refuse, reply, seeded } from '../support.js';
import { NETWORK_ID, NETWORKS, outsider, PLACED, SERVERS, subnet, SUBNETS } from './support.js';

const SITES = 'Microsoft.Web/sites';
const VAULTS = 'Microsoft.KeyVault/vaults';

it('removes a field that a PUT leaves as it is, or says that it stays', async () => {
  const { azure, stub } = await seeded();
  const properties = { minimalTlsVersion: '1.0', version: '12.0', administratorLoginPassword: 'planted' };
  const server = await azure.create(SERVERS, { ...PLACED, properties });
  stub(({ method }) => (method === 'PUT' ? reply(200, {}) : undefined));
  const patched = await azure.update(server, { ...PLACED, properties: { version: '12.0' } });
  expect(patched.outputs.properties).not.toHaveProperty('minimalTlsVersion');
  stub(({ method }) => ({ PUT: reply(200, {}), PATCH: refuse(400, 'OnlyTagsSupportedForPatch') })[method]);
  await azure.update(patched, PLACED);
  expect(azure.warned).toEqual([
    expect.stringContaining('does not show properties.administratorLoginPassword'),
    expect.stringContaining('still has the old value of properties.version'),
  ]);
});

it("keeps an app's plan and the settings that others added, and sends no stale SKU", async () => {
  const { azure, log, bodies } = await seeded();
  const them = outsider(azure);
  const plans = 'Microsoft.Web/serverfarms';
  const plan = await azure.create(plans, { ...PLACED, sku: { name: 'B1' } });
  await them.edit(plan.id, ({ sku }) => Object.assign(sku, { tier: 'Basic', size: 'B1', capacity: 3 }));
  expect((await azure.update(plan, { ...PLACED, sku: { name: 'P1v3' } })).outputs.sku).toEqual({
    name: 'P1v3',
    capacity: 3,
  });

  const appSettings = [{ name: 'OLD', value: 'a' }];
  const site = await azure.create(SITES, { ...PLACED, properties: { siteConfig: { appSettings } } });
  await them.put(`${site.id}/config/appsettings`, { properties: { OLD: 'a', PACKAGE: '# **** 1' } });
  await azure.update(site, PLACED);
  expect((bodies('PUT').at(-1) as any).properties.siteConfig).toEqual({
    appSettings: [{ name: 'PACKAGE', value: '# **** 1' }],
  });
  const settings = await azure.create(`${SITES}/config`, { parent: site.id, name: 'appsettings', properties: {} });
  expect(await them.get(settings.id)).toMatchObject({ properties: { PACKAGE: '# **** 1' } });

  const link = { parent: site.id, properties: { subnetResourceId: `${NETWORK_ID}/subnets/a` } };
  await them.put(`${site.id}/networkConfig/virtualNetwork`, { properties: { swiftSupported: true } });
  await azure.create(`${SITES}/networkConfig`, link);
  await azure.delete(site);
  expect(log.find(({ method }) => method === 'DELETE')?.url.searchParams.get('deleteEmptyServerFarm')).toBe('false');
});

it('takes back access to a key vault, and disables a secret that it cannot delete', async () => {
  const { azure, log } = await seeded();
  const them = outsider(azure);
  const policy = (...secrets: string[]) => ({ tenantId: 't', objectId: 'app', permissions: { secrets } });
  const inputs = {
    ...PLACED,
    properties: { tenantId: 't', sku: { family: 'A', name: 'standard' }, accessPolicies: [] },
  };
  const vault = await azure.create(VAULTS, inputs);
  await them.edit(vault.id, ({ properties }) => properties.accessPolicies.push(policy('get')));
  expect((await azure.read(vault))?.inputs).toEqual(vault.inputs);
  const tagged = await azure.update(vault, { ...inputs, tags: { a: 'b' } });
  expect(tagged.outputs.properties.accessPolicies).toEqual([policy('get')]);

  const access = (...secrets: string[]) => ({
    parent: vault.id,
    name: 'add',
    properties: { accessPolicies: [policy(...secrets)] },
  });
  await azure.delete(
    await azure.update(await azure.create(`${VAULTS}/accessPolicies`, access('get', 'set')), access('get')),
  );
  expect(
    log.flatMap(({ url, json, status }) => (url.pathname.endsWith('/remove') && status !== 409 ? [json] : [])),
  ).toEqual(['set', 'get'].map((lost) => ({ properties: access(lost).properties })));

  for (const value of ['one', 'two']) {
    const secret = await azure.create(`${VAULTS}/secrets`, { parent: vault.id, name: 'db', properties: { value } });
    expect(secret.outputs.properties.attributes?.enabled).not.toBe(false);
    await expect(azure.delete(vault)).rejects.toThrow('it holds "db"');
    await azure.delete(secret);
    expect((await them.get(secret.id)).properties.attributes.enabled).toBe(false);
  }
  await azure.delete(vault);
  expect(azure.warned).toEqual([0, 1].map(() => expect.stringContaining('was disabled')));
});

it('overwrites no namesake without tags that appears just before the request', async () => {
  const { azure, stub } = await seeded();
  await azure.create(NETWORKS, PLACED);
  stub((request) => {
    if (request.method !== 'PUT') return undefined;
    stub();
    void resourceManager.handle({ ...request, body: Buffer.from(JSON.stringify(subnet('a', 9))) }, azure.storage);
    return undefined;
  });
  const inputs = { parent: NETWORK_ID, ...subnet('a', 1) };
  await expect(azure.create(SUBNETS, inputs, { mark: 'm' })).rejects.toMatchObject({ outcome: 'uncertain' });
  // The harness says this when `find` cannot tell.
  await expect(azure.find(SUBNETS, inputs, 'm')).rejects.toThrow('has no "find"');
  expect(await outsider(azure).get(`${NETWORK_ID}/subnets/a`)).toMatchObject(subnet('a', 9));
});

it('waits through a state that the service has named itself', async () => {
  const { azure, stub } = await seeded();
  const states = ['Accepted', 'Activating', 'PreparingDisk', 'Ready'];
  stub(({ method }) => {
    const provisioningState = (method === 'PUT' || states[0] !== 'Accepted') && states.shift();
    return provisioningState ? reply(200, { properties: { provisioningState } }) : refuse(404, 'ResourceNotFound');
  });
  expect((await azure.create(NETWORKS, PLACED)).outputs.properties.provisioningState).toBe('Ready');
});

it.each([
  ['PT60M', 'PT1H'],
  ['2030-01-01', '2030-01-01T00:00:00.000Z'],
  ['linux,app', 'App, Linux'],
  ['1.0Gi', '1Gi'],
  [[{ value: '192.0.2.1' }], [{ value: '192.0.2.1/32' }]],
  [
    [{ port: 80 }, { port: 443 }],
    [{ port: 443, on: true }, { port: 80 }],
  ],
  [{ agentPoolProfiles: [{ name: 'a' }] }, { agentPoolProfiles: [{ name: 'b' }, { name: 'a' }] }],
  [{ ipSecurityRestrictions: [] }, { ipSecurityRestrictions: [{ name: 'Deny all', priority: 2_147_483_647 }] }],
])('sees no drift in %j read back as %j', (sent, real) => {
  const shape = shapeOf(findType(NETWORKS)!);
  expect(projectBody('/x', shape, { x: sent }, { x: real }, { x: real })).toEqual({ x: sent });
  if (typeof sent !== 'string') return;
  expect(projectBody('/x', shape, { x: sent }, { x: real }, { x: sent })).toEqual({ x: real });
  expect(projectBody('/x', shape, { x: sent }, { x: 'PT2H' }, { x: 'PT2H' })).toEqual({ x: 'PT2H' });
});

it('takes fractions, and knows secrets that the specifications do not mark', () => {
  const at = (type: string, ...path: (string | number)[]) =>
    path.reduce((shape, step) => shape.at(step), shapeOf(findType(`Microsoft.${type}`)!).at('properties'));
  expect(at('App/containerApps', 'template', 'containers', 0, 'resources', 'cpu').type).toBe('number');
  expect(at('Network/applicationGateways', 'sslCertificates', 0, 'properties', 'data').secret).toBe(true);
  const names = ['STRIPE_KEY', 'DB_PASS', 'sharedAccessPolicyKey', 'callbackUrl', 'partitionKey', 'USE_KEY'];
  expect(names.filter((name) => !soundsSecret(name))).toEqual(['partitionKey', 'USE_KEY']);
  expect(soundsSecret('serviceUri', 'https://example.com/api?code=abc')).toBe(true);
});
