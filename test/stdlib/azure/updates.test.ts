import { describe, expect, it } from 'vitest';
import { actionsOf, codesOf, failure } from '../../support/project.js';
import { ACCOUNT_ID, EVERY_TYPE, FAST, GROUP, project, seeded, SUBNET, withOne } from './support.js';

const sampleOf = (name: string) => EVERY_TYPE.find(([type]) => type.endsWith(name))![1];

describe('an update', () => {
  it.each(EVERY_TYPE)('of %s keeps labels that were added or changed after the plan', async (_type, sample) => {
    const { stack, write, program, label, labels } = await withOne(sample);
    write(program({ [sample.labels]: { Old: '1', changed: '1', same: '1' } }));
    await stack.up();
    const { drystone_mark } = await labels();
    write(program({ [sample.labels]: { Changed: '2', same: '1' } }));
    const plan = await stack.preview();
    await label({ OLD: '1', changed: '1', same: 'theirs', late: 'x', drystone_mark });
    await stack.up({ plan });
    expect(await labels()).toEqual({ Changed: '2', same: 'theirs', late: 'x', drystone_mark });
  });

  it('keeps network rules that have no property, or were added after the plan', async () => {
    const { stack, write, program, patch, real } = await withOne(sampleOf('Account'));
    write(program({ networkRules: { ipAddresses: ['203.0.113.1/32', '203.0.113.2'] } }));
    await stack.up();
    write(program({ networkRules: { ipAddresses: ['203.0.113.2', '203.0.113.3'] } }));
    const plan = await stack.preview();
    const addresses = (...ends: number[]) => ends.map((end) => ({ value: `203.0.113.${end}` }));
    const theirs = {
      defaultAction: 'Deny',
      bypass: 'Logging, AzureServices',
      ipv6Rules: [{ value: '2001:db8::/64' }],
      resourceAccessRules: [{ tenantId: 'tenant', resourceId: 'scanner' }],
      virtualNetworkRules: [{ id: SUBNET }],
    };
    await patch({ properties: { networkAcls: { ...theirs, ipRules: addresses(1, 2, 9) } } });
    await stack.up({ plan });
    expect((await real()).properties.networkAcls).toMatchObject({ ...theirs, ipRules: addresses(2, 9, 3) });
  });

  it.each([
    ['ResourceGroup', { managedBy: ACCOUNT_ID }, { tags: { a: 'b' } }],
    [
      'Account',
      { properties: { publicNetworkAccess: 'SecuredByPerimeter', keyPolicy: { keyExpirationPeriodInDays: 9 } } },
      { sku: 'Standard_GRS', accessTier: 'Cool', httpsOnly: false, publicNetworkAccess: false },
    ],
    ['Container', { properties: { defaultEncryptionScope: 'ours' } }, { metadata: { a: 'b' } }],
    ['Share', { properties: { signedIdentifiers: [{ id: 'readers' }] } }, { quota: 1, accessTier: 'Cool' }],
  ])('of a protected %s needs no flag, and keeps %j', async (type, theirs, change) => {
    const { stack, write, program, patch, real } = await withOne(sampleOf(type), { protect: true });
    await stack.up();
    await patch(theirs);
    write(program(change, { protect: true }));
    expect(actionsOf(await stack.up())).toEqual(['update it']);
    expect(await real()).toMatchObject(theirs);
  });

  it("of a container's metadata does not rewrite its access level", async () => {
    const { stack, write, program, bodies } = await withOne(sampleOf('Container'));
    await stack.up();
    write(program({ metadata: { a: 'b' } }));
    await stack.up();
    expect(bodies('PATCH')).toEqual([{ properties: { metadata: { a: 'b', drystone_mark: expect.any(String) } } }]);
  });
});

describe.each(['Storage', 'BlobStorage'])('the retired kind %s', (kind) => {
  const refused = (text: string) => ({ severity: 'error', message: expect.stringContaining(text) });

  async function existing() {
    const one = await withOne(sampleOf('Account'));
    const body = { location: 'westeurope', sku: { name: 'Standard_LRS' }, kind, minimumTlsVersion: 'TLS1_2' };
    await one.storage.storageAccounts.beginCreateAndWait(GROUP, 'mine', body, FAST);
    one.write(one.program({ kind }, { import: one.id }));
    await one.stack.up();
    one.write(one.program({ kind }));
    return one;
  }

  it('is refused for a new account before anything is made', async () => {
    const { azure, bodies } = await seeded();
    const { stack } = await project(azure.url, {
      group: { type: 'azure:resources:ResourceGroup' },
      files: { type: 'azure:storage:Account', properties: { resourceGroup: '${group}', kind } },
    });
    expect((await failure(stack.up())).diagnostics).toContainEqual(
      expect.objectContaining(refused('no longer creates')),
    );
    expect(bodies('PUT')).toEqual([]);
  });

  it('is still managed where it exists, but is not deleted for a replacement', async () => {
    const { stack, write, program, labels } = await existing();
    write(program({ kind, tags: { a: 'b' } }));
    const report = await stack.up();
    expect([actionsOf(report), codesOf(report)]).toEqual([['update it'], ['invalid-value']]);
    write(program({ kind, location: 'eastus' }));
    const { diagnostics } = await failure(stack.up({ allowDataLoss: true }));
    expect(diagnostics).toContainEqual(expect.objectContaining(refused('no longer creates')));
    expect(await labels()).toMatchObject({ a: 'b' });
  });

  it('is never replaced once Azure has converted it', async () => {
    const { stack, write, program, patch, labels } = await existing();
    await patch({ kind: 'StorageV2' });
    const { diagnostics } = await failure(stack.up({ allowDataLoss: true }));
    expect(diagnostics).toContainEqual(expect.objectContaining(refused('is of kind StorageV2 in Azure')));
    write(program({ kind: 'StorageV2' }));
    expect((await stack.up()).changes).toEqual([]);
    expect(await labels()).toBeDefined();
  });
});
