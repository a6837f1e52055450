// One field at a time, because a release of the SDK has dropped settings that were sent alone.
import { describe, expect, it } from 'vitest';
import { ACCOUNT, FAST, GROUP, GROUP_ID, seeded, SUBNET } from './support.js';

const MARK = 'abc123';
const OPEN = { bypass: 'AzureServices', defaultAction: 'Allow', ipRules: [], virtualNetworkRules: [] };
const DEFAULTS = {
  sku: { name: 'Standard_LRS' },
  kind: 'StorageV2',
  location: 'westeurope',
  tags: { drystone_mark: MARK },
  properties: {
    accessTier: 'Hot',
    allowBlobPublicAccess: false,
    allowSharedKeyAccess: true,
    minimumTlsVersion: 'TLS1_2',
    networkAcls: OPEN,
    publicNetworkAccess: 'Enabled',
    supportsHttpsTrafficOnly: true,
  },
};
const acls = (rules: object) => ({ properties: { networkAcls: { ...OPEN, defaultAction: 'Deny', ...rules } } });
const base = { resourceGroup: GROUP };

describe('an account', () => {
  const fields: [object, { properties?: object; [field: string]: unknown }][] = [
    [{ sku: 'standard_grs' }, { sku: { name: 'Standard_GRS' } }],
    [{ tags: { team: 'sales' } }, { tags: { team: 'sales', drystone_mark: MARK } }],
    [{ accessTier: 'Cold' }, { properties: { accessTier: 'Cold' } }],
    [{ httpsOnly: false }, { properties: { supportsHttpsTrafficOnly: false } }],
    [{ minimumTlsVersion: '1.1' }, { properties: { minimumTlsVersion: 'TLS1_1' } }],
    [{ allowAnonymousAccess: true }, { properties: { allowBlobPublicAccess: true } }],
    [{ allowKeyAccess: false }, { properties: { allowSharedKeyAccess: false } }],
    [{ publicNetworkAccess: false }, { properties: { publicNetworkAccess: 'Disabled' } }],
    [{ networkRules: {} }, acls({})],
    [{ networkRules: { exceptions: [] } }, acls({ bypass: 'None' })],
    [{ networkRules: { exceptions: ['Logging', 'Metrics'] } }, acls({ bypass: 'Logging, Metrics' })],
    [
      { networkRules: { ipAddresses: ['203.0.113.7/32'] } },
      acls({ ipRules: [{ value: '203.0.113.7', action: 'Allow' }] }),
    ],
    [{ networkRules: { subnets: [SUBNET] } }, acls({ virtualNetworkRules: [{ id: SUBNET, action: 'Allow' }] })],
  ];

  it.each<(typeof fields)[number]>([
    [{}, {}],
    [{ location: 'UK South' }, { location: 'uksouth' }],
    [{ hierarchicalNamespace: true }, { properties: { isHnsEnabled: true } }],
    ...fields,
  ])('is created with %j', async (inputs, sent) => {
    const { azure, bodies } = await seeded();
    await azure.create('storage:Account', { ...base, ...inputs }, { mark: MARK });
    expect(bodies('PUT')).toEqual([
      { ...DEFAULTS, ...sent, properties: { ...DEFAULTS.properties, ...sent.properties } },
    ]);
  });

  it.each(fields)('is patched with nothing but %j', async (inputs, sent) => {
    const { azure, bodies } = await seeded();
    await azure.update(await azure.create('storage:Account', base, { mark: MARK }), { ...base, ...inputs });
    const kept = 'networkRules' in inputs ? { properties: { networkAcls: { ipv6Rules: [] } } } : undefined;
    const networkAcls = {
      ...kept?.properties.networkAcls,
      ...(sent.properties as { networkAcls?: object })?.networkAcls,
    };
    expect(bodies('PATCH')).toEqual([kept ? { properties: { networkAcls } } : sent]);
  });

  it('upgrades its kind before other changes', async () => {
    const { azure, storage, bodies } = await seeded();
    const old = { ...DEFAULTS, kind: 'Storage', minimumTlsVersion: 'TLS1_2' };
    await storage.storageAccounts.beginCreateAndWait(GROUP, 'old', old, FAST);
    const imported = await azure.import(
      'storage:Account',
      `${GROUP_ID}/providers/Microsoft.Storage/storageAccounts/old`,
    );
    await azure.update(imported!, { ...base, httpsOnly: false });
    expect(bodies('PATCH')).toEqual([
      { kind: 'StorageV2', properties: { accessTier: 'Hot' } },
      { properties: { supportsHttpsTrafficOnly: false } },
    ]);
  });

  it('keeps the network rules that it has no property for', async () => {
    const { azure, storage, bodies } = await seeded();
    const made = await azure.create('storage:Account', { ...base, name: 'mine' });
    const resourceAccessRules = [{ tenantId: 'tenant', resourceId: 'scanner' }];
    await storage.storageAccounts.update(GROUP, 'mine', {
      networkRuleSet: { defaultAction: 'Allow', resourceAccessRules },
    });
    await azure.update(made, { ...base, networkRules: {} });
    expect(bodies('PATCH').at(-1)).toMatchObject(acls({ resourceAccessRules }));
  });

  it('gives its addresses, and its keys as secrets', async () => {
    const { azure, storage } = await seeded();
    const { outputs, marked } = await azure.create('storage:Account', { ...base, name: 'mine' });
    const [first, second] = (await storage.storageAccounts.listKeys(GROUP, 'mine')).keys ?? [];
    expect(outputs).toMatchObject({
      blobEndpoint: 'https://mine.blob.core.windows.net/',
      dataLakeEndpoint: 'https://mine.dfs.core.windows.net/',
      primaryKey: first?.value,
      secondaryKey: second?.value,
      connectionString: `DefaultEndpointsProtocol=https;AccountName=mine;AccountKey=${first?.value};EndpointSuffix=core.windows.net`,
    });
    expect(JSON.stringify(marked).match(/\[secret]/g)).toHaveLength(3);
  });
});

describe('a group', () => {
  it("takes the provider's location and tags, and keeps the mark out of sight", async () => {
    const config = { location: 'North Europe', defaultTags: { Team: 'all', stage: 'dev' } };
    const { azure, bodies } = await seeded({ config });
    const group = await azure.create('resources:ResourceGroup', { tags: { team: 'sales' } }, { mark: MARK });
    const tags = { stage: 'dev', team: 'sales' };
    expect(bodies('PUT')).toEqual([{ location: 'northeurope', tags: { ...tags, drystone_mark: MARK } }]);
    expect((await azure.read(group))?.inputs.tags).toEqual(tags);
    expect((await azure.lookup('resources:ResourceGroup', { name: group.inputs.name })).tags).toEqual(tags);
  });

  it('keeps tags whose names JavaScript objects also have', async () => {
    const { azure } = await seeded();
    const tags = { constructor: 'a', toString: 'b', 10: 'c' };
    const group = await azure.create('resources:ResourceGroup', { tags });
    expect((await azure.read(group))?.inputs.tags).toEqual(tags);
  });
});

describe('a child of an account', () => {
  const metadata = { drystone_mark: MARK };
  const share = { metadata, shareQuota: 100, enabledProtocols: 'SMB' };

  it.each([
    ['storage:Container', {}, { metadata, publicAccess: 'None' }, 'blob'],
    ['storage:Queue', { metadata: { a: '1' } }, { metadata: { ...metadata, a: '1' } }, 'queue'],
    ['storage:Share', {}, share, 'file'],
    ['storage:Share', { quota: 7 }, { ...share, shareQuota: 7 }, 'file'],
    ['storage:Share', { accessTier: 'Hot' }, { ...share, accessTier: 'Hot' }, 'file'],
  ])('%s is created with %j', async (type, inputs, properties, service) => {
    const { azure, bodies } = await seeded();
    const { outputs } = await azure.create(type, { account: ACCOUNT, name: 'box', ...inputs }, { mark: MARK });
    expect(bodies('PUT')).toEqual([{ properties }]);
    expect(outputs).toEqual({ url: `https://${ACCOUNT}.${service}.core.windows.net/box` });
  });

  it.each([
    [{ quota: 7 }, [{ properties: { metadata, shareQuota: 7 } }]],
    [{ accessTier: 'Cool' }, [{ properties: { metadata, accessTier: 'Cool' } }]],
    [{ forceDestroy: true }, []],
  ])('a share is patched for %j', async (inputs, sent) => {
    const { azure, bodies } = await seeded();
    const made = await azure.create('storage:Share', { account: ACCOUNT }, { mark: MARK });
    await azure.update(made, { account: ACCOUNT, ...inputs });
    expect(bodies('PATCH')).toEqual(sent);
  });
});
