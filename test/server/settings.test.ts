import { afterAll, beforeAll, expect, test } from 'vitest';
import { apiClient, startTestServer, type TestServer } from '../support/server.js';

const PROD = '/api/projects/shop/stacks/prod';
let team: TestServer;

beforeAll(async () => {
  team = await startTestServer();
  await team.admin('POST', '/api/projects/shop/stacks', { name: 'prod', description: '100% real' });
  await team.admin('POST', '/api/projects/shop/stacks', { name: 'dev', sandbox: true });
  await team.admin('POST', '/api/projects/blog/stacks', { name: 'prod' });
  await team.admin('PUT', `${PROD}/tags/tier`, { value: 'gold' });
});
afterAll(() => team.stop());

const ids = ({ items }: any) => items.map(({ project, name }: any) => `${project}/${name}`);

test('lists show only what the caller may see, by page, search and tag', async () => {
  const viewer = await team.person('viewer', 'viewer', 'shop', 'prod');
  expect(ids(await viewer('GET', '/api/stacks'))).toEqual(['shop/prod']);
  expect((await viewer('GET', '/api/projects')).items).toMatchObject([{ name: 'shop', allowed: [] }]);
  expect((await viewer.try('GET', '/api/projects/shop/stacks/dev')).status).toBe(403);
  expect((await viewer.try('GET', '/api/projects/none/stacks/dev')).status).toBe(403);
  expect((await apiClient(team.url).try('GET', '/api/stacks')).status).toBe(401);

  const first = await team.admin('GET', '/api/stacks?limit=2');
  expect(first.items).toMatchObject([{ requiresApproval: true }, { requiresApproval: false, sandbox: true }]);
  expect(ids(await team.admin('GET', `/api/stacks?after=${first.next}`))).toEqual(['shop/prod']);
  expect(ids(await team.admin('GET', '/api/stacks?search=%25'))).toEqual(['shop/prod']);
  expect(ids(await team.admin('GET', '/api/stacks?tag=tier=gold'))).toEqual(['shop/prod']);
  expect((await team.admin.try('GET', '/api/stacks?search=%00')).status).toBe(400);
});

test('settings have versions, keep their secrets, and refuse an edit of an old version', async () => {
  const requester = await team.person('requester', 'requester', 'shop');
  const set = { size: { value: 3 }, password: { value: 'planted-secret', secret: true } };
  const shown = { version: 1, values: { size: { value: 3 }, password: { secret: true } } };
  expect(await requester('PATCH', `${PROD}/settings`, { set, version: 0 })).toEqual(shown);
  const { version } = await team.admin('GET', PROD);
  await team.admin('PATCH', PROD, { description: 'First', version });
  expect((await team.admin.try('PATCH', PROD, { description: 'Second', version })).status).toBe(409);
  expect(await team.admin('GET', PROD)).toMatchObject({ description: 'First', version: version + 1 });
  const late = await requester.try('PATCH', `${PROD}/settings`, { remove: ['size'], version: 0 });
  expect(late.body.error.code).toBe('edited-meanwhile');
  await requester('PATCH', `${PROD}/settings`, { set: { password: { value: 'second-secret' } } });

  const history = await requester.try('GET', `${PROD}/settings/versions`);
  expect(history.body.items).toMatchObject([
    { changed: ['password'], author: 'requester' },
    { changed: ['password', 'size'] },
  ]);
  const asRequester = await requester.try('GET', `${PROD}/context?secrets=true`);
  expect((await team.admin('GET', `${PROD}/context?secrets=true`)).settings.password.value).toBe('second-secret');
  const { db } = team.server;
  const stored = [
    await db.selectFrom('settings').selectAll().execute(),
    await db.selectFrom('audit').selectAll().execute(),
  ];
  expect(JSON.stringify([history.text, asRequester.text, stored, team.log])).not.toMatch(
    /planted-secret|second-secret/,
  );
  expect(JSON.stringify(stored)).toContain('secrets.read');
});

test('a value that the program turns out to declare as secret is hidden from then on, in the history too', async () => {
  const blog = '/api/projects/blog/stacks/prod';
  await team.admin('PATCH', `${blog}/settings`, { set: { password: { value: 'saved-too-early' } } });
  const outline = JSON.stringify({ config: { password: { secret: true } }, values: {} });
  await team.server.db.insertInto('outlines').values({ stack: 'blog/prod', outline }).execute();
  for (const path of ['settings', 'settings/versions', 'context']) {
    const { text } = await team.admin.try('GET', `${blog}/${path}`);
    expect(text).toContain('"password":{"secret":true');
    expect(text).not.toContain('saved-too-early');
  }
});

test('environments import each other, and reach only the stacks that they list', async () => {
  const { admin } = team;
  const key = (value: string) => ({ KEY: { value, secret: true } });
  await admin('PUT', '/api/environments/base', {
    config: { a: { value: 1 }, b: { value: 1 } },
    variables: { ...key('writer'), OTHER: { value: 'writer', secret: true } },
    previewVariables: key('reader'),
  });
  await admin('PUT', '/api/environments/live', {
    stacks: ['shop/*'],
    imports: ['base'],
    config: { b: { value: 2 } },
    variables: key('writer'),
  });
  expect(await admin('GET', `${PROD}/context?environments=live&secrets=true`)).toMatchObject({
    config: { a: { value: 1, origin: 'environment base' }, b: { value: 2 } },
    variables: { KEY: { value: 'reader' } },
  });
  expect((await admin.try('GET', `${PROD}/context?environments=live&secrets=true`)).text).not.toContain('writer');
  expect((await admin('GET', '/api/projects/shop/stacks/dev/context?environments=live')).variables).toEqual({});
  expect((await admin.try('GET', `${PROD}/context?environments=base`)).status).toBe(403);
  expect((await admin.try('PATCH', '/api/projects/blog/stacks/prod', { environments: ['live'] })).status).toBe(403);
  expect((await admin.try('PUT', '/api/environments/base', { imports: ['live'] })).text).toContain(
    'base -> live -> base',
  );
  expect((await admin.try('PUT', '/api/environments/base', { variables: { PATH: { value: '.' } } })).status).toBe(400);
  expect((await admin.try('DELETE', '/api/environments/base')).status).toBe(409);

  await admin('PUT', '/api/environments/base', { previewVariables: { KEY: { secret: true } } });
  expect((await admin('GET', `${PROD}/context?environments=live&secrets=true`)).variables.KEY.value).toBe('reader');
  expect((await admin.try('GET', '/api/environments/base/versions')).text).not.toMatch(/reader|writer/);
});

test('a policy is handed to the stacks with its project and tags', async () => {
  const rule = { source: 'std:RequiredTags', config: { tags: ['owner'] } };
  await team.admin('PUT', '/api/policies/tags', { projects: ['shop'], tags: { tier: 'gold' }, rule });
  expect((await team.admin('GET', `${PROD}/context`)).policies).toEqual([{ name: 'tags', rule }]);
  expect((await team.admin('GET', '/api/projects/shop/stacks/dev/context')).policies).toEqual([]);
  expect((await team.admin('GET', '/api/policies')).items).toMatchObject([{ version: 1, rule }]);
  const { paths } = await team.admin('GET', '/api/openapi.json');
  expect(paths['/api/policies'].get).toMatchObject({
    'x-access': 'administer',
    security: [{ token: [] }, { session: [] }],
  });
});
