import { describe, expect, it } from 'vitest';
import { ACCOUNT, GROUP, refuse, seeded } from './support.js';

const MINE = { name: 'mine', resourceGroup: GROUP };
const problem = (code: string, hint: string) => ({ problems: [{ code, hint: expect.stringContaining(hint) }] });

describe('a read that fails is never "gone"', () => {
  it.each([
    [refuse(401, 'ExpiredAuthenticationToken'), problem('no-credentials', 'az login')],
    [refuse(403, 'AuthorizationFailed'), problem('permission-denied', 'Contributor')],
    [refuse(404, 'SubscriptionNotFound'), problem('no-credentials', '"subscription"')],
    [{ status: 404, body: 'Not a Resource Manager' }, { code: 'provider-error' }],
    [refuse(429, 'TooManyRequests'), problem('provider-error', '--parallel')],
  ])('case %#', async (response, expected) => {
    const { azure, stub } = await seeded();
    const objects = [
      await azure.create('resources:ResourceGroup', {}),
      await azure.create('storage:Account', MINE),
      await azure.create('storage:Container', { account: ACCOUNT }),
      await azure.create('storage:Share', { account: ACCOUNT }),
      await azure.create('storage:Queue', { account: ACCOUNT }),
    ];
    stub(() => response);
    for (const object of objects) {
      await expect(azure.read(object)).rejects.toMatchObject(expected);
      await expect(azure.delete(object)).rejects.toMatchObject({ ...expected, outcome: 'failed' });
    }
  });

  it('nor is an endpoint that does not answer', async () => {
    const { azure } = await seeded();
    const group = await azure.create('resources:ResourceGroup', {});
    await azure.sandbox.close();
    await expect(azure.read(group)).rejects.toMatchObject(problem('provider-error', 'network connection'));
  });
});

describe('a create that fails', () => {
  it.each([
    [refuse(409, 'MissingSubscriptionRegistration'), 'az provider register', 'failed'],
    [refuse(403, 'RequestDisallowedByPolicy'), 'policy', 'failed'],
    [refuse(500, 'InternalServerError'), "Azure's side", 'uncertain'],
  ])('says what to do, and whether it may have acted: %#', async (response, hint, outcome) => {
    const { azure, stub } = await seeded();
    stub(({ method }) => (method === 'PUT' ? response : undefined));
    const expected = { ...problem('provider-error', hint), outcome };
    await expect(azure.create('storage:Account', MINE)).rejects.toMatchObject(expected);
  });

  it('points at a group that does not exist', async () => {
    const { azure } = await seeded();
    const expected = { code: 'not-found', path: ['resourceGroup'], outcome: 'failed' };
    await expect(azure.create('storage:Account', { resourceGroup: 'missing' })).rejects.toMatchObject(expected);
  });

  it('is uncertain when an earlier try was, though the last is clearly refused', async () => {
    const { azure, stub } = await seeded();
    const replies = [refuse(504, 'GatewayTimeout'), refuse(403, 'AuthorizationFailed')];
    stub(({ method }) => (method === 'PUT' ? replies.shift() : undefined));
    await expect(azure.create('storage:Queue', { account: ACCOUNT })).rejects.toMatchObject({ outcome: 'uncertain' });
  });

  it('is uncertain when a poll is refused, and is found once Azure has finished', async () => {
    const { azure, stub } = await seeded();
    stub(({ url }) =>
      url.pathname.includes('/asyncoperations/') ? refuse(401, 'ExpiredAuthenticationToken') : undefined,
    );
    const expected = { code: 'no-credentials', outcome: 'uncertain' };
    await expect(azure.create('storage:Account', MINE, { mark: 'abc' })).rejects.toMatchObject(expected);
    expect((await azure.find('storage:Account', MINE, 'abc'))?.outputs.blobEndpoint).toContain('mine.blob');
  });

  it('is not waited on for ever once the run is stopped', async () => {
    const stop = new AbortController();
    const { azure, stub } = await seeded({ signal: stop.signal });
    stub(({ url }) => {
      if (url.pathname.includes('/asyncoperations/')) stop.abort();
      return undefined;
    });
    await expect(azure.create('storage:Account', MINE)).rejects.toMatchObject({ outcome: 'uncertain' });
  });
});

describe('without the permission to list keys', () => {
  const noKeys = ({ url }: { url: URL }) =>
    url.pathname.endsWith('/listKeys') ? refuse(403, 'AuthorizationFailed') : undefined;

  it('a new account stays tracked', async () => {
    const { azure, stub } = await seeded();
    stub(noKeys);
    await expect(azure.create('storage:Account', MINE)).rejects.toMatchObject({
      code: 'permission-denied',
      outcome: 'partial',
    });
  });

  it('an account that lacks its keys gets them in the next update', async () => {
    const { azure, stub } = await seeded();
    const { id, outputs } = await azure.create('storage:Account', MINE);
    stub(noKeys);
    const keyless = await azure.import('storage:Account', id);
    stub();
    expect(keyless && (await azure.update(keyless, MINE)).outputs).toEqual(outputs);
  });

  it('a read keeps the keys that it had, and a lookup gives the rest', async () => {
    const { azure, stub } = await seeded();
    const account = await azure.create('storage:Account', MINE);
    stub(noKeys);
    expect((await azure.read(account))?.outputs).toEqual(account.outputs);
    const found = await azure.lookup('storage:Account', { name: 'mine' });
    expect([found.blobEndpoint, found.primaryKey]).toEqual([account.outputs.blobEndpoint, undefined]);
  });
});
