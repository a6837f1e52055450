import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findCredentials } from '../../../src/cloud/google/credentials.js';
import { createClient, type Client } from '../../../stdlib/providers/gcp/api/client.js';
import { connect } from '../../../stdlib/providers/gcp/connect.js';
import { createOwned, deleteObject, fetchObject, findOwned } from '../../../stdlib/providers/gcp/owned-object.js';
import { datasetTarget, tableTarget } from '../../../stdlib/providers/gcp/bigquery/targets.js';
import { deleteBucket } from '../../../stdlib/providers/gcp/storage/delete-bucket.js';
import type { Settings } from '../../../stdlib/providers/gcp/settings.js';
import { tempFolder } from '../../support/folder.js';

type Answer = [status: number, body: unknown] | 'hang up' | 'stay silent';

async function stub(answer: (request: IncomingMessage) => Answer = () => [200, {}]) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const given = answer(request);
    if (given === 'hang up') request.socket.destroy();
    if (typeof given === 'string') return;
    const text = typeof given[1] === 'string';
    response.writeHead(given[0], {
      'content-type': text ? 'text/html' : 'application/json',
      'metadata-flavor': 'Google',
    });
    response.end(text ? given[1] : JSON.stringify(given[1]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, requests, close };
}

const { signal } = new AbortController();
const connectTo = (config: Settings, env: Record<string, string> = {}, sandboxUrl?: string) =>
  connect({ config, env, sandboxUrl, signal } as never);
const callOf = (client: Client | undefined) => ({ client: client!, signal, progress: () => {}, mark: 'mark' });
const error = (code: number, reason: string, message: string): Answer => [
  code,
  { error: { code, message, errors: [{ reason, message }] } },
];

async function callBoth(client: Client | undefined) {
  await (await client!.dataset('x')).getMetadata();
  await (await client!.bucket('x')).getMetadata();
}

const signIn = (tokenUrl: string) =>
  JSON.stringify({
    type: 'external_account_authorized_user',
    audience: 'dummy',
    client_id: 'dummy',
    client_secret: 'dummy',
    refresh_token: 'dummy-refresh-token',
    token_url: tokenUrl,
  });

const machine = ({ url }: IncomingMessage): Answer =>
  url?.endsWith('/token') ? [200, { access_token: 'machine-token', expires_in: 3600 }] : [200, 'machine-project'];

afterEach(() => vi.unstubAllEnvs());

describe('where calls go', () => {
  test('a sandbox ignores the endpoint, credentials, emulator hosts and proxies', async () => {
    const [sandbox, decoy] = [await stub(), await stub(machine)];
    const env = {
      GOOGLE_APPLICATION_CREDENTIALS: join(tempFolder({ 'key.json': signIn(decoy.url) }), 'key.json'),
      GOOGLE_CLOUD_PROJECT: 'real-project',
      GCE_METADATA_HOST: decoy.host,
      METADATA_SERVER_DETECTION: 'assume-present',
      BIGQUERY_EMULATOR_HOST: decoy.url,
      STORAGE_EMULATOR_HOST: decoy.url,
      HTTP_PROXY: decoy.url,
      NO_PROXY: '',
      no_proxy: '',
    };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const { client, place } = await connectTo({ endpoint: decoy.url }, env, sandbox.url);
    await callBoth(client);
    expect(place).toEqual({ project: 'sandbox-project' });
    expect(sandbox.requests.map(({ headers }) => headers.authorization)).toEqual([
      'Bearer emulator',
      'Bearer emulator',
    ]);
    expect(decoy.requests).toEqual([]);
  });

  test('an emulator’s endpoint gets a dummy token, and no credentials are looked for', async () => {
    const [endpoint, metadata] = [await stub(), await stub(machine)];
    const env = { GCE_METADATA_HOST: metadata.host, METADATA_SERVER_DETECTION: 'ping-only' };
    await expect(connectTo({ endpoint: endpoint.url }, env)).rejects.toMatchObject({ path: ['project'] });
    const { client, place } = await connectTo({ endpoint: `${endpoint.url}/`, project: 'my-project' }, env);
    await callBoth(client);
    expect(place).toEqual({ project: 'my-project', endpoint: endpoint.url });
    expect(endpoint.requests.map(({ headers }) => headers.authorization)).toEqual([
      'Bearer emulator',
      'Bearer emulator',
    ]);
    expect(metadata.requests).toEqual([]);
  });

  test('a name is encoded once, whatever it contains', async () => {
    const api = await stub();
    const call = callOf(createClient('my-project', api.url, 'emulator', {}));
    await fetchObject(call, tableTarget(call, 'sales', 'é a?b#c', 'table'));
    expect(api.requests.map(({ url }) => url?.split('?')[0])).toEqual([
      '/bigquery/v2/projects/my-project/datasets/sales/tables/%C3%A9%20a%3Fb%23c',
    ]);
  });

  test.each(['http://example.invalid', 'http://127.0.0.1.example.invalid', 'https://['])(
    'refuses the endpoint %s',
    (endpoint) => expect(connectTo({ endpoint, project: 'my-project' })).rejects.toMatchObject({ path: ['endpoint'] }),
  );
});

describe('credentials', () => {
  test('gcloud’s sign-in reaches both services, with one token', async () => {
    const [api, tokens] = [await stub(), await stub(() => [200, { access_token: 'user-token', expires_in: 3600 }])];
    const CLOUDSDK_CONFIG = tempFolder({ 'application_default_credentials.json': signIn(tokens.url) });
    const credentials = await findCredentials({ CLOUDSDK_CONFIG, GOOGLE_CLOUD_QUOTA_PROJECT: 'payer' });
    await callBoth(createClient('my-project', api.url, credentials, {}));
    const sent = { authorization: 'Bearer user-token', 'x-goog-user-project': 'payer' };
    expect(api.requests.map(({ headers }) => headers)).toMatchObject([sent, sent]);
    expect(tokens.requests).toHaveLength(1);
  });

  test('a Google Cloud machine gives a token and a project', async () => {
    const env = { GCE_METADATA_HOST: (await stub(machine)).host, METADATA_SERVER_DETECTION: 'ping-only' };
    expect((await connectTo({}, env)).place).toEqual({ project: 'machine-project' });
    expect(await (await findCredentials(env)).headers()).toEqual({ authorization: 'Bearer machine-token' });
  });

  test('the project comes from the setting, the environment, the key or gcloud, in that order', async () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const private_key = privateKey.export({ type: 'pkcs8', format: 'pem' });
    const CLOUDSDK_CONFIG = tempFolder({
      'key.json': JSON.stringify({
        type: 'service_account',
        client_email: 'a@b.example',
        private_key,
        project_id: 'from-key',
      }),
      'application_default_credentials.json': signIn((await stub()).url),
      active_config: 'work\n',
      'configurations/config_work': '[billing]\nproject = wrong\n[core]\r\naccount = a\r\nproject = from-gcloud\r\n',
    });
    const withKey = { CLOUDSDK_CONFIG, GOOGLE_APPLICATION_CREDENTIALS: join(CLOUDSDK_CONFIG, 'key.json') };
    const withVariable = { ...withKey, GOOGLE_CLOUD_PROJECT: 'from-env' };
    const connections = await Promise.all([
      connectTo({ project: 'from-setting' }, withVariable),
      connectTo({}, withVariable),
      connectTo({}, withKey),
      connectTo({}, { CLOUDSDK_CONFIG }),
    ]);
    expect(connections.map(({ place }) => place?.project)).toEqual([
      'from-setting',
      'from-env',
      'from-key',
      'from-gcloud',
    ]);
  });

  test('none, a missing file and a broken one each say how to sign in, and quote no key', async () => {
    const HOME = tempFolder({ 'broken.json': '{"private_key": very-secret}' });
    const base = {
      HOME,
      GCE_METADATA_HOST: (await stub(() => [404, ''])).host,
      METADATA_SERVER_DETECTION: 'ping-only',
    };
    for (const [file, message] of [
      ['', /^no Google Cloud credentials were found$/],
      [join(HOME, 'absent.json'), /absent.json is missing or cannot be read$/],
      [join(HOME, 'broken.json'), /broken.json does not hold a key or a sign-in$/],
    ] as const) {
      await expect(connectTo({}, { ...base, GOOGLE_APPLICATION_CREDENTIALS: file })).rejects.toMatchObject({
        code: 'no-credentials',
        message: expect.stringMatching(message),
        hint: expect.stringContaining('gcloud auth application-default login'),
      });
    }
  });

  test('an expired sign-in stops a create before anything is sent', async () => {
    const [api, tokens] = [await stub(), await stub(() => [400, { error: 'invalid_grant' }])];
    const CLOUDSDK_CONFIG = tempFolder({ 'application_default_credentials.json': signIn(tokens.url) });
    const call = callOf(createClient('my-project', api.url, await findCredentials({ CLOUDSDK_CONFIG }), {}));
    await expect(createOwned(call, datasetTarget(call, 'sales'), {}, {})).rejects.toMatchObject({
      code: 'no-credentials',
      message: expect.stringContaining('expired'),
      uncertain: false,
    });
    expect(api.requests).toEqual([]);
  });
});

describe('failures', () => {
  async function against(answer: (request: IncomingMessage) => Answer) {
    const api = await stub(answer);
    const call = callOf(createClient('my-project', api.url, 'emulator', {}));
    return { api, call, target: datasetTarget(call, 'sales') };
  }

  test.each<[Answer, string, RegExp]>([
    [error(401, 'authError', 'Invalid Credentials'), 'no-credentials', /gcloud auth/],
    [error(403, 'accessDenied', 'Permission bigquery.datasets.get denied'), 'permission-denied', /administrator/],
    [error(403, 'accessNotConfigured', 'BigQuery API has not been used'), 'provider-error', /gcloud services enable/],
    [error(403, 'billingNotEnabled', 'Billing has not been enabled'), 'provider-error', /billing account/],
    [error(403, 'quotaExceeded', 'Quota exceeded'), 'provider-error', /quota/],
    [error(404, 'notFound', 'Not found: Project my-project'), 'provider-error', /ID of your project/],
    [[404, '<h1>Not Found</h1>'], 'provider-error', /proxy/],
  ])('%j is explained once, and never counts as gone', async (answer, code, hint) => {
    const { api, call, target } = await against(() => answer);
    const expected = { code, hint: expect.stringMatching(hint), uncertain: false };
    await expect(fetchObject(call, target)).rejects.toMatchObject(expected);
    await expect(findOwned(call, target)).rejects.toMatchObject(expected);
    await expect(deleteObject(call, target)).rejects.toMatchObject(expected);
    expect(api.requests).toHaveLength(3);
  });

  test.each<[string, Answer[], boolean]>([
    ['lost replies', ['hang up'], true],
    ['server faults', [error(503, 'backendError', 'Try again')], true],
    ['a lost reply and then a refusal', ['hang up', error(401, 'authError', 'Expired')], true],
    [
      'a conflict that cannot be looked into',
      [error(409, 'duplicate', 'Exists'), error(401, 'authError', 'Expired')],
      true,
    ],
    [
      'a conflict with what we may not read',
      [error(409, 'duplicate', 'Exists'), error(403, 'accessDenied', 'No')],
      false,
    ],
    ['throttling', [error(403, 'rateLimitExceeded', 'Slow down')], false],
    ['a refusal', [error(400, 'invalid', 'Wrong')], false],
  ])('a create that ends in %s says whether it may have worked', async (_name, answers, uncertain) => {
    const { call, target } = await against(() => (answers.length > 1 ? answers.shift() : answers[0])!);
    await expect(createOwned(call, target, {}, {})).rejects.toMatchObject({ name: 'ProviderError', uncertain });
  });

  test('a create waits until its own first try can be seen', async () => {
    const ours = { labels: { 'drystone-mark': 'mark' } };
    const answers: Answer[] = [
      'hang up',
      error(409, 'duplicate', 'Exists'),
      error(404, 'notFound', 'Not found: Dataset'),
      [200, ours],
    ];
    const { call, target } = await against(() => answers.shift()!);
    expect(await createOwned(call, target, {}, {})).toEqual(ours);
  });

  test.each(['<h1>Sign in</h1>', ''])('the reply %j is taken for neither an object nor an empty list', async (page) => {
    const { api, call, target } = await against(() => [200, page]);
    const expected = { message: expect.stringContaining('the reply was not JSON') };
    await expect(fetchObject(call, target)).rejects.toMatchObject(expected);
    await expect(deleteBucket(call, 'files', true)).rejects.toMatchObject(expected);
    expect(new Set(api.requests.map(({ method }) => method))).toEqual(new Set(['GET']));
  });

  test('a service that cannot be reached has surely done nothing', async () => {
    const { api, call, target } = await against(() => [200, {}]);
    api.close();
    await expect(createOwned(call, target, {}, {})).rejects.toMatchObject({
      message: 'BigQuery cannot be reached (ECONNREFUSED)',
      uncertain: false,
    });
  });

  test('a call that gets no reply can be stopped', async () => {
    const controller = new AbortController();
    const { call, target } = await against(() => (controller.abort(), 'stay silent'));
    await expect(fetchObject({ ...call, signal: controller.signal }, target)).rejects.toMatchObject({
      name: 'AbortError',
    });
  });
});
