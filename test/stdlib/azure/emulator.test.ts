import { ResourceManagementClient } from '@azure/arm-resources';
import { StorageManagementClient } from '@azure/arm-storage';
import { describe, expect, it } from 'vitest';
import { ACCOUNT, all, FAST, GROUP, seeded, startAzure, SUBSCRIPTION } from './support.js';

const refusal = (statusCode: number, code: string) => ({ statusCode, code });
const BASIC = { location: 'westeurope', sku: { name: 'Standard_LRS' }, kind: 'StorageV2' };
const ACCOUNT_PATH = `/resourceGroups/${GROUP}/providers/Microsoft.Storage/storageAccounts/${ACCOUNT}`;

describe('the gateway', () => {
  it.each([
    ['/resourcegroups/a', 400, 'MissingApiVersionParameter'],
    ['/resourcegroups/a?api-version=latest', 400, 'InvalidApiVersionParameter'],
    ['/resourcegroups/%E0?api-version=2025-04-01', 400, 'InvalidRequestUri'],
    ['/providers/Microsoft.Compute/disks?api-version=2025-04-01', 404, 'InvalidResourceType'],
  ])('refuses %s', async (path, status, code) => {
    const { raw } = await startAzure();
    expect(await raw('GET', path)).toEqual({ status, error: { code, message: expect.any(String) } });
  });

  it('wants a token', async () => {
    const { sdk } = await startAzure();
    const client = sdk(ResourceManagementClient);
    client.pipeline.removePolicy({ name: 'token' });
    await expect(client.resourceGroups.get('a')).rejects.toMatchObject(refusal(401, 'AuthenticationFailed'));
  });

  it.each([
    [{ properties: { enableHttpsTrafficOnly: true } }, 'InvalidRequestContent'],
    [{ properties: { isHnsEnabled: true } }, 'InvalidRequestContent'],
    [{ properties: { supportsHttpsTrafficOnly: 'true' } }, 'InvalidRequestContent'],
    [{ properties: { constructor: {} } }, 'InvalidRequestContent'],
    [{ location: 'eastus' }, 'InvalidRequestContent'],
    [{ tags: { size: 5 } }, 'InvalidRequestContent'],
    [{ properties: { minimumTlsVersion: '1.2' } }, 'InvalidValuesForRequestParameters'],
    [{ properties: { networkAcls: { ipRules: [] } } }, 'InvalidValuesForRequestParameters'],
  ])('refuses to patch an account with %j', async (body, code) => {
    const { raw } = await seeded();
    const reply = await raw('PATCH', `${ACCOUNT_PATH}?api-version=2025-06-01`, body);
    expect(reply).toMatchObject({ status: 400, error: { code } });
  });
});

describe('resource groups', () => {
  it('normalises the location, ignores letter case, and lets a PUT replace the tags', async () => {
    const { resources } = await startAzure();
    await resources.resourceGroups.createOrUpdate('Mine', { location: 'West Europe', tags: { a: '1' } });
    await resources.resourceGroups.createOrUpdate('MINE', { location: 'westeurope', tags: { b: '2' } });
    const { name, location, tags } = await resources.resourceGroups.get('mine');
    expect({ name, location, tags }).toEqual({ name: 'Mine', location: 'westeurope', tags: { b: '2' } });
  });

  it.each([
    [GROUP, { location: 'eastus' }, refusal(409, 'InvalidResourceGroupLocation')],
    ['new', { location: 'atlantis' }, refusal(400, 'LocationNotAvailableForResourceGroup')],
    ['new.', { location: 'eastus' }, refusal(400, 'InvalidResourceGroup')],
    ['new', { location: 'eastus', tags: { 'a/b': '' } }, refusal(400, 'InvalidTagNameCharacters')],
  ])('refuses %s with %j', async (name, body, expected) => {
    const { resources } = await seeded();
    await expect(resources.resourceGroups.createOrUpdate(name, body)).rejects.toMatchObject(expected);
  });

  it('deletes over several polls, with everything inside', async () => {
    const { resources, storage, log } = await seeded();
    await storage.queue.create(GROUP, ACCOUNT, 'jobs', {});
    log.length = 0;
    await resources.resourceGroups.beginDeleteAndWait(GROUP, FAST);
    expect(log.map(({ status }) => status)).toEqual([202, 202, 200]);
    await expect(resources.resourceGroups.get(GROUP)).rejects.toMatchObject(refusal(404, 'ResourceGroupNotFound'));
    expect(await all(storage.storageAccounts.list())).toEqual([]);
  });

  it('goes on listing a deleted account once', async () => {
    const { resources, storage } = await seeded();
    await storage.storageAccounts.delete(GROUP, ACCOUNT);
    expect(await all(resources.resources.listByResourceGroup(GROUP))).toMatchObject([{ name: ACCOUNT }]);
    expect(await all(resources.resources.listByResourceGroup(GROUP))).toEqual([]);
  });
});

describe('storage accounts', () => {
  it("creates over several polls, with the service's defaults", async () => {
    const { storage, log } = await seeded();
    const account = await storage.storageAccounts.beginCreateAndWait(GROUP, 'second', BASIC, FAST);
    expect(log.map(({ status }) => status)).toEqual([202, 202, 200]);
    expect(account).toMatchObject({
      id: `/subscriptions/${SUBSCRIPTION}/resourceGroups/${GROUP}/providers/Microsoft.Storage/storageAccounts/second`,
      sku: { tier: 'Standard' },
      accessTier: 'Hot',
      minimumTlsVersion: 'TLS1_0',
      networkRuleSet: { bypass: 'AzureServices', defaultAction: 'Allow', ipRules: [] },
      primaryEndpoints: { blob: 'https://second.blob.core.windows.net/' },
      provisioningState: 'Succeeded',
    });
  });

  it('lets a PUT update without a word', async () => {
    const { storage } = await seeded();
    await storage.storageAccounts.beginCreateAndWait(GROUP, ACCOUNT, { ...BASIC, accessTier: 'Cool' }, FAST);
    expect((await storage.storageAccounts.getProperties(GROUP, ACCOUNT)).accessTier).toBe('Cool');
  });

  it('keeps names unique across groups and subscriptions', async () => {
    const { resources, storage, sdk } = await seeded();
    const elsewhere = '99999999-0000-0000-0000-000000000000';
    for (const client of [resources, sdk(ResourceManagementClient, elsewhere)]) {
      await client.resourceGroups.createOrUpdate('other', { location: 'eastus' });
    }
    const create = (client: StorageManagementClient) => client.storageAccounts.beginCreate('other', ACCOUNT, BASIC);
    await expect(create(storage)).rejects.toMatchObject(refusal(409, 'StorageAccountAlreadyExists'));
    await expect(create(sdk(StorageManagementClient, elsewhere))).rejects.toMatchObject(
      refusal(409, 'StorageAccountAlreadyTaken'),
    );
  });

  const firewall = (address: string) => ({
    networkRuleSet: { defaultAction: 'Deny' as const, ipRules: [{ iPAddressOrRange: address }] },
  });
  it.each([
    [{ location: 'eastus' }, refusal(409, 'InvalidResourceLocation')],
    [{ sku: { name: 'Standard_ZRS' } }, refusal(400, 'StorageAccountTypeConversionNotAllowed')],
    [{ kind: 'Storage' }, refusal(400, 'AccountPropertyCannotBeUpdated')],
    [{ isHnsEnabled: true }, refusal(400, 'AccountPropertyCannotBeUpdated')],
    [{ accessTier: 'Premium' as const }, refusal(400, 'InvalidAccessTier')],
    [{ tags: { ['n'.repeat(129)]: '' } }, refusal(400, 'MaxTagKeyLengthExceeded')],
    [firewall('10.0.0.0/8'), refusal(400, 'InvalidValuesForRequestParameters')],
    [firewall('203.0.113.7/32'), refusal(400, 'InvalidValuesForRequestParameters')],
  ])('refuses a change to %j', async (change, expected) => {
    const { storage } = await seeded();
    await expect(storage.storageAccounts.beginCreate(GROUP, ACCOUNT, { ...BASIC, ...change })).rejects.toMatchObject(
      expected,
    );
  });

  it('keeps no key in its storage', async () => {
    const { storage, store } = await seeded();
    const { keys = [] } = await storage.storageAccounts.listKeys(GROUP, ACCOUNT);
    const stored = JSON.stringify(store.keys('').map((key) => store.get(key)));
    expect(keys.map(({ value = '' }) => [value.length, stored.includes(value)])).toEqual([
      [88, false],
      [88, false],
    ]);
  });
});

describe('containers, shares and queues', () => {
  it('pages their lists', async () => {
    const { storage, log } = await seeded();
    const names = Array.from({ length: 7 }, (_, index) => `box${index}`);
    for (const name of names) await storage.blobContainers.create(GROUP, ACCOUNT, name, {});
    log.length = 0;
    expect((await all(storage.blobContainers.list(GROUP, ACCOUNT))).map(({ name }) => name)).toEqual(names);
    expect(log).toHaveLength(2);
  });

  it('refuses what the service refuses', async () => {
    const { blobContainers, fileShares, queue } = (await seeded()).storage;
    const at = [GROUP, ACCOUNT, 'box'] as const;
    const cases = [
      [() => blobContainers.get(...at), 404, 'ContainerNotFound'],
      [() => fileShares.update(...at, {}), 404, 'ShareNotFound'],
      [() => queue.get(GROUP, 'missing', 'box'), 404, 'ParentResourceNotFound'],
      [() => blobContainers.create(GROUP, ACCOUNT, 'a--b', {}), 400, 'InvalidResourceName'],
      [() => blobContainers.create(...at, { publicAccess: 'Blob' }), 409, 'PublicAccessNotPermitted'],
      [() => queue.create(...at, { metadata: { 'a-b': '' } }), 400, 'InvalidMetadata'],
      [() => fileShares.create(...at, { shareQuota: 102_401 }), 400, 'InvalidHeaderValue'],
      [() => fileShares.create(...at, { enabledProtocols: 'NFS' }), 400, 'InvalidHeaderValue'],
    ] as const;
    for (const [call, status, code] of cases) await expect(call()).rejects.toMatchObject(refusal(status, code));
  });

  it('holds a deleted name for one try', async () => {
    const { queue } = (await seeded()).storage;
    await queue.create(GROUP, ACCOUNT, 'jobs', {});
    await queue.delete(GROUP, ACCOUNT, 'jobs');
    await expect(queue.create(GROUP, ACCOUNT, 'jobs', {})).rejects.toMatchObject(refusal(409, 'QueueBeingDeleted'));
    await expect(queue.create(GROUP, ACCOUNT, 'jobs', {})).resolves.toMatchObject({ name: 'jobs' });
  });
});
