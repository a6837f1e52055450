import { describe, expect, it } from 'vitest';
import { xmlError } from '../../../stdlib/providers/azure/sandbox/contents.js';
import { ACCOUNT, ACCOUNT_ID, FAST, GROUP, GROUP_ID, refuse, reply, seeded, SUBSCRIPTION } from './support.js';

const BASIC = { location: 'westeurope', sku: { name: 'Standard_LRS' }, kind: 'StorageV2' };
const BOX = { account: ACCOUNT, name: 'box' };
const notEmpty = (text: string) => ({ code: 'not-empty', outcome: 'failed', message: expect.stringContaining(text) });

describe('what someone else made', () => {
  it.each([
    ['resources:ResourceGroup', { name: GROUP.toUpperCase() }],
    ['storage:Account', { name: ACCOUNT, resourceGroup: GROUP }],
    ['storage:Container', BOX],
    ['storage:Share', BOX],
    ['storage:Queue', BOX],
  ])('is not taken over by %s, which offers the import', async (type, inputs) => {
    const { azure, storage, log } = await seeded();
    for (const service of [storage.blobContainers, storage.fileShares, storage.queue]) {
      await service.create(GROUP, ACCOUNT, 'box', {});
    }
    log.length = 0;
    const refusal = await azure.create(type, inputs).catch((thrown) => thrown);
    expect(refusal).toMatchObject({ code: 'already-exists', outcome: 'failed', path: ['name'] });
    expect(log.filter(({ method }) => method !== 'GET')).toEqual([]);
    expect(await azure.import(type, refusal.hint.split('import: ')[1])).toBeDefined();
  });

  it('explains an account name that is taken elsewhere', async () => {
    const { azure } = await seeded();
    await azure.create('resources:ResourceGroup', { name: 'mine' });
    await expect(azure.create('storage:Account', { name: ACCOUNT, resourceGroup: 'mine' })).rejects.toMatchObject({
      code: 'already-exists',
      outcome: 'failed',
      hint: expect.stringContaining('all of Azure'),
    });
  });

  it("is imported with Azure's defaults, whatever the letter case of its id", async () => {
    const { azure } = await seeded();
    expect(await azure.import('storage:Account', ACCOUNT_ID.toUpperCase())).toMatchObject({
      id: ACCOUNT_ID,
      inputs: { resourceGroup: GROUP, minimumTlsVersion: '1.0', allowKeyAccess: true, forceDestroy: false },
    });
  });

  it.each([
    ['storage:Account', ACCOUNT, 'not the id'],
    ['storage:Account', `${ACCOUNT_ID}_2`, 'not the id'],
    ['storage:Queue', `${ACCOUNT_ID}/queueServices/default/queues/$web`, 'not the id'],
    ['resources:ResourceGroup', ACCOUNT_ID, 'not the id'],
    ['storage:Queue', `${ACCOUNT_ID}/queueServices/default/queues/..`, 'not the id'],
    ['resources:ResourceGroup', GROUP_ID.replace('00000000', '11111111'), 'is in the subscription 11111111'],
  ])('%s refuses to import %s', async (type, id, text) => {
    const { azure, log } = await seeded();
    await expect(azure.import(type, id)).rejects.toThrow(text);
    expect(log).toEqual([]);
  });
});

const isBlobList = (url: URL) => url.searchParams.get('comp') === 'list';
const page = (list: string, items: string, next = '') => ({
  status: 200,
  headers: { 'content-type': 'application/xml' },
  body: `<EnumerationResults><${list}>${items}</${list}><NextMarker>${next}</NextMarker></EnumerationResults>`,
});
const ONE_BLOB = page('Blobs', '<Blob><Name>tax.pdf</Name><Properties /></Blob>');

describe('blobs', () => {
  it('keep a container until forceDestroy, also behind an empty page', async () => {
    const { azure, stub } = await seeded();
    const container = await azure.create('storage:Container', BOX);
    stub(({ url }) =>
      isBlobList(url) ? (url.searchParams.has('marker') ? ONE_BLOB : page('Blobs', '', 'on')) : undefined,
    );
    await expect(azure.delete(container)).rejects.toMatchObject(notEmpty('"tax.pdf"'));
    await azure.delete(await azure.update(container, { ...BOX, forceDestroy: true }));
    expect(await azure.read(container)).toBeUndefined();
  });

  it('include unfinished uploads', async () => {
    const { azure, stub } = await seeded();
    const container = await azure.create('storage:Container', BOX);
    stub(({ url }) => (url.searchParams.get('include')?.includes('uncommittedblobs') ? ONE_BLOB : undefined));
    await expect(azure.delete(container)).rejects.toMatchObject(notEmpty('"tax.pdf"'));
  });

  it('that cannot be listed count as there', async () => {
    const { azure, stub, bodies } = await seeded();
    const container = await azure.create('storage:Container', BOX);
    stub(({ url }) => (isBlobList(url) ? xmlError(403, 'AuthorizationFailure', 'Not from here.') : undefined));
    const hint = expect.stringContaining('forceDestroy');
    await expect(azure.delete(container)).rejects.toMatchObject({ code: 'permission-denied', outcome: 'failed', hint });
    expect(bodies('DELETE')).toEqual([]);
  });

  it.each([
    [true, 'SharedKey'],
    [false, 'Bearer'],
  ])('with allowKeyAccess %s are listed as %s', async (allowKeyAccess, scheme) => {
    const { azure, log } = await seeded();
    await azure.create('storage:Account', { name: 'mine', resourceGroup: GROUP, allowKeyAccess });
    await azure.delete(await azure.create('storage:Container', { account: 'mine', name: '$web' }));
    expect(log.find(({ url }) => isBlobList(url))?.headers.authorization).toContain(scheme);
  });
});

describe('a share whose size is 0', () => {
  it.each([
    [
      'holds "new.txt", "drafts"',
      page('Entries', '<File><Name>new.txt</Name></File><Directory><Name>drafts</Name></Directory>'),
    ],
    ['holds files', page('Entries', '', 'on')],
    ['no list of the files', { status: 200 }],
    ['Not from here', xmlError(403, 'AuthorizationFailure', 'Not from here.')],
  ])('is kept until forceDestroy: %s', async (text, answer) => {
    const { azure, stub } = await seeded();
    const share = await azure.create('storage:Share', BOX);
    stub(({ url }) => (url.search.startsWith('?restype=directory&comp=list') ? answer : undefined));
    await expect(azure.delete(share)).rejects.toThrow(text);
    await azure.delete(await azure.update(share, { ...BOX, forceDestroy: true }));
    expect(await azure.read(share)).toBeUndefined();
  });
});

describe('forceDestroy', () => {
  it('spares a namesake that someone else made', async () => {
    const { azure, resources, storage, stub } = await seeded();
    const forced = (type: string, inputs: object) => azure.create(type, { ...inputs, forceDestroy: true });
    const group = await forced('resources:ResourceGroup', { name: 'mine' });
    const account = await forced('storage:Account', { name: 'mine', resourceGroup: 'mine' });
    const container = await forced('storage:Container', { account: 'mine', name: 'box' });
    await resources.resourceGroups.beginDeleteAndWait('mine', FAST);
    await resources.resourceGroups.createOrUpdate('mine', { location: 'westeurope' });
    await storage.storageAccounts.beginCreateAndWait('mine', 'mine', BASIC, FAST);
    await storage.blobContainers.create('mine', 'mine', 'box', {});
    stub(({ url }) => (isBlobList(url) ? ONE_BLOB : undefined));
    for (const ours of [container, account, group]) {
      await expect(azure.delete(ours)).rejects.toMatchObject(notEmpty("no longer has Drystone's mark"));
    }
  });

  it('still spares a namesake that an update has changed to match', async () => {
    const { azure, resources, storage, stub } = await seeded();
    const labels = { team: 'sales' };
    const kinds: [string, Record<string, unknown>][] = [
      ['resources:ResourceGroup', { name: 'mine', tags: labels, forceDestroy: true }],
      ['storage:Account', { name: 'mine', resourceGroup: 'mine', tags: labels, forceDestroy: true }],
      ['storage:Container', { account: 'mine', name: 'box', metadata: labels, forceDestroy: true }],
    ];
    const made = [];
    for (const [type, inputs] of kinds) made.push({ ours: await azure.create(type, inputs), inputs });
    await resources.resourceGroups.beginDeleteAndWait('mine', FAST);
    await resources.resourceGroups.createOrUpdate('mine', { location: 'westeurope', tags: { drystone_mark: 'other' } });
    await storage.storageAccounts.beginCreateAndWait('mine', 'mine', BASIC, FAST);
    await storage.blobContainers.create('mine', 'mine', 'box', {});
    stub(({ url }) => (isBlobList(url) ? ONE_BLOB : undefined));
    for (const { ours, inputs } of made.reverse()) {
      const updated = await azure.update((await azure.read(ours))!, inputs);
      await expect(azure.delete(updated)).rejects.toMatchObject(notEmpty("no longer has Drystone's mark"));
    }
    expect((await resources.resourceGroups.get('mine')).tags).toEqual({ ...labels, drystone_mark: 'other' });
  });

  it('outlives an update of what bears the mark', async () => {
    const { azure, stub } = await seeded();
    const forced = async (type: string, inputs: object, change: object) => {
      const made = await azure.create(type, { ...inputs, forceDestroy: true });
      return azure.update(made, { ...inputs, ...change, forceDestroy: true });
    };
    const group = await forced('resources:ResourceGroup', { name: 'mine' }, { tags: { a: 'b' } });
    const account = await forced('storage:Account', { name: 'mine', resourceGroup: 'mine' }, { tags: { a: 'b' } });
    const container = await forced('storage:Container', { account: 'mine', name: 'box' }, { metadata: { a: 'b' } });
    await azure.create('storage:Queue', { account: 'mine' });
    await azure.create('storage:Account', { resourceGroup: 'mine' });
    stub(({ url }) => (isBlobList(url) ? ONE_BLOB : undefined));
    for (const ours of [container, account, group]) await azure.delete(ours);
    expect(await azure.read(group)).toBeUndefined();
  });

  it.each([
    ['resources:ResourceGroup', GROUP_ID],
    ['storage:Account', ACCOUNT_ID],
    ['storage:Container', `${ACCOUNT_ID}/blobServices/default/containers/box`],
  ])('works on an imported %s', async (type, id) => {
    const { azure, storage, stub } = await seeded();
    await storage.blobContainers.create(GROUP, ACCOUNT, 'box', {});
    stub(({ url }) => (isBlobList(url) ? ONE_BLOB : undefined));
    const imported = (await azure.import(type, id))!;
    await azure.delete(await azure.update(imported, { ...imported.inputs, forceDestroy: true }));
    expect(await azure.import(type, id)).toBeUndefined();
  });
});

describe('contents', () => {
  it('keep a group, until forceDestroy', async () => {
    const { azure, storage } = await seeded();
    const group = await azure.create('resources:ResourceGroup', { name: 'mine' });
    await storage.storageAccounts.beginCreateAndWait('mine', 'stray', BASIC, FAST);
    await expect(azure.delete(group)).rejects.toMatchObject(notEmpty('"stray"'));
    await azure.delete(await azure.update(group, { forceDestroy: true }));
    expect(await azure.read(group)).toBeUndefined();
  });

  it('are found behind a page of accounts that are listed but gone', async () => {
    const { azure, storage, log } = await seeded();
    const group = await azure.create('resources:ResourceGroup', { name: 'mine' });
    for (const name of ['aa1', 'aa2', 'aa3', 'aa4', 'aa5', 'stray']) {
      await storage.storageAccounts.beginCreateAndWait('mine', name, BASIC, FAST);
      if (name !== 'stray') await storage.storageAccounts.delete('mine', name);
    }
    await expect(azure.delete(group)).rejects.toMatchObject(notEmpty('holds "stray"'));
    expect(log.some(({ url }) => url.searchParams.has('$skipToken'))).toBe(true);
  });

  it('of other types get time to drop out of the list', async () => {
    const { azure, stub } = await seeded();
    const group = await azure.create('resources:ResourceGroup', {});
    const listed = reply(200, { value: [{ id: 'disk', name: 'disk', type: 'Microsoft.Compute/disks' }] });
    let listings = Infinity;
    stub(({ url }) => (url.pathname.endsWith('/resources') && listings-- > 0 ? listed : undefined));
    await expect(azure.delete(group)).rejects.toMatchObject(notEmpty('"disk" (Microsoft.Compute/disks)'));
    listings = 2;
    await azure.delete(group);
    expect(await azure.read(group)).toBeUndefined();
  });

  it.each([
    ['blobContainers', 'container'],
    ['fileShares', 'file share'],
    ['queue', 'queue'],
    ['tableOperations', 'table'],
  ] as const)('in %s keep an account, until forceDestroy', async (service, noun) => {
    const { azure, storage } = await seeded();
    const inputs = { name: 'mine', resourceGroup: GROUP };
    const account = await azure.create('storage:Account', inputs);
    await storage[service].create(GROUP, 'mine', 'stray', {});
    await expect(azure.delete(account)).rejects.toMatchObject(notEmpty(`the ${noun} "stray"`));
    await azure.delete(await azure.update(account, { ...inputs, forceDestroy: true }));
    expect(await azure.read(account)).toBeUndefined();
  });

  it.each([
    ['storage:Share', 'file', { shareUsageBytes: 12 }, '12 bytes'],
    ['storage:Queue', 'queue', { approximateMessageCount: 3 }, 'about 3 messages'],
  ])('keep a %s, until forceDestroy', async (type, service, usage, text) => {
    const { azure, fill } = await seeded();
    const made = await azure.create(type, BOX);
    fill(`${ACCOUNT}/${service}/box`, usage);
    await expect(azure.delete(made)).rejects.toMatchObject(notEmpty(text));
    await azure.delete(await azure.update(made, { ...BOX, forceDestroy: true }));
    expect(await azure.read(made)).toBeUndefined();
  });

  it("include a share's snapshots", async () => {
    const { azure, stub } = await seeded();
    const share = await azure.create('storage:Share', BOX);
    stub(({ url }) => (url.searchParams.get('$include') === 'none' ? refuse(409, 'ShareHasSnapshots') : undefined));
    await expect(azure.delete(share)).rejects.toMatchObject(notEmpty('snapshots'));
    await azure.delete(await azure.update(share, { ...BOX, forceDestroy: true }));
    expect(await azure.read(share)).toBeUndefined();
  });

  it('that cannot be listed count as there', async () => {
    const { azure, stub, bodies } = await seeded();
    const account = await azure.create('storage:Account', { resourceGroup: GROUP });
    stub(({ url }) => (url.pathname.endsWith('/queues') ? refuse(403, 'AuthorizationFailed') : undefined));
    await expect(azure.delete(account)).rejects.toMatchObject({ code: 'permission-denied' });
    expect(bodies('DELETE')).toEqual([]);
  });
});

describe("a child's account", () => {
  const isListing = (url: URL) =>
    url.pathname === `/subscriptions/${SUBSCRIPTION}/providers/Microsoft.Storage/storageAccounts`;

  it('is found on a later page, with one listing for all', async () => {
    const { azure, storage, log } = await seeded();
    for (const name of ['aa1', 'aa2', 'aa3', 'aa4', 'aa5']) {
      await storage.storageAccounts.beginCreateAndWait(GROUP, name, BASIC, FAST);
    }
    const made = await Promise.all(['one', 'two'].map((name) => azure.create('storage:Queue', { ...BOX, name })));
    expect(made[0]?.id).toBe(`${ACCOUNT_ID}/queueServices/default/queues/one`);
    expect(log.filter(({ url }) => isListing(url))).toHaveLength(2);
  });

  it('is waited for while the list lags, and never counts as missing while its name is taken', async () => {
    const { azure, stub } = await seeded();
    let lagging = Infinity;
    stub(({ url }) => (isListing(url) && lagging-- > 0 ? reply(200, { value: [] }) : undefined));
    await expect(azure.find('storage:Queue', BOX, 'abc')).rejects.toMatchObject({ code: 'permission-denied' });
    lagging = 2;
    expect((await azure.create('storage:Queue', BOX)).inputs.name).toBe('box');
  });

  it('is found again after it has moved to another group', async () => {
    const { azure, resources, storage } = await seeded();
    await azure.create('storage:Queue', BOX);
    await storage.storageAccounts.delete(GROUP, ACCOUNT);
    await resources.resourceGroups.createOrUpdate('other', { location: 'eastus' });
    await storage.storageAccounts.beginCreateAndWait('other', ACCOUNT, BASIC, FAST);
    expect((await azure.create('storage:Queue', BOX)).id).toContain('/resourceGroups/other/');
  });

  it.each([
    ['storage:Queue', { account: 'missing' }, 'account', 'there is no storage account'],
    ['storage:Queue', { account: 'fast' }, 'account', 'cannot hold a queue'],
    ['storage:Container', { ...BOX, anonymousAccess: 'Blob' }, 'anonymousAccess', 'does not allow anonymous'],
  ])('refuses a %s with %j', async (type, inputs, property, text) => {
    const { azure } = await seeded();
    await azure.create('storage:Account', {
      name: 'fast',
      resourceGroup: GROUP,
      sku: 'Premium_LRS',
      kind: 'FileStorage',
    });
    const expected = { outcome: 'failed', path: [property], message: expect.stringContaining(text) };
    await expect(azure.create(type, inputs)).rejects.toMatchObject(expected);
  });

  it.each(['storage:Container', 'storage:Share', 'storage:Queue'])('gives a deleted %s its name back', async (type) => {
    const { azure } = await seeded();
    await azure.delete(await azure.create(type, BOX));
    await azure.create(type, BOX);
    expect(azure.progress).toEqual([expect.stringContaining('waiting until Azure is ready')]);
  });
});
