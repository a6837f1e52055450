// Google's own auth library, against a mock of the services that is reached only through a proxy.
import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { findCredentials } from '../../src/cloud/google/credentials.js';
import { openStore } from '../../src/deploy/storage/open-store.js';
import { secretProject, VALUE } from '../secrets/secret-project.js';
import { refusal } from '../state/support.js';
import { BUCKET, DATASET, openGcp } from '../stdlib/gcp/open-gcp.js';
import { tempFolder } from '../support/folder.js';
import { decoyProxy, mockBehindProxy, movableClock, type MockReply } from './mock-behind-proxy.js';

vi.mock('node:timers/promises', () => ({ setTimeout: () => Promise.resolve() }));

const [OAUTH, IAM, KMS] = ['oauth2.googleapis.com', 'iamcredentials.googleapis.com', 'cloudkms.googleapis.com'];
const API = 'api.invalid';
const STATE = `gs://state?endpoint=https://${API}`;
const ACCOUNT = 'deploy@team.invalid';
const login = (refresh_token: string) => ({
  type: 'authorized_user',
  client_id: 'a',
  client_secret: 'b',
  refresh_token,
});
const LOGIN = { GOOGLE_CREDENTIALS: JSON.stringify(login('inline')) };

async function startMock() {
  /** Replies of the sign-in services that come before their usual ones. */
  const faults: MockReply[] = [];
  let issued = 0;
  const mock = await mockBehindProxy([OAUTH, IAM, KMS, API], ({ method, url }) => {
    if (url.host === OAUTH) return faults.shift() ?? [200, { access_token: `token-${++issued}`, expires_in: 3600 }];
    const expireTime = new Date(Date.now() + 3_600_000);
    if (url.host === IAM) return faults.shift() ?? [200, { accessToken: 'impersonated', expireTime }];
    if (url.host === KMS) return [200, { ciphertext: 'AAAA' }];
    if (method === 'DELETE' || url.pathname.endsWith('/o')) return [200, { kind: 'storage#objects' }];
    return [404, { error: { code: 404, errors: [{ reason: 'notFound', message: 'Not found' }] } }];
  });
  const authorizations = (host: string) => mock.requestsTo(host).map(({ headers }) => headers.authorization);
  return { ...mock, faults, authorizations };
}

type Env = Record<string, string>;

const storeWith = (env: Env) => openStore({ text: STATE }, { dir: '.', name: 'dev', env }).store;

const useProvider = (type: string) => async (env: Env) => {
  const config = { project: 'my-project', endpoint: `https://${API}` };
  await (await openGcp({ sandbox: false, env, config })).harness.import(type, 'sales');
};
async function useState(env: Env) {
  const store = storeWith(env);
  await Promise.all([store.paths(), store.read('a/b')]);
}
async function useKey(env: Env) {
  const project = secretProject('secrets: gcpkms://projects/team/locations/global/keyRings/main/cryptoKeys/shop\n');
  await (await project.open(env)).config.set('apiKey', VALUE);
}

describe.each([
  ['BigQuery', useProvider(DATASET), API],
  ['Cloud Storage', useProvider(BUCKET), API],
  ['the state store', useState, API],
  ['Cloud KMS', useKey, KMS],
])('%s', (_title, use, host) => {
  test("uses Terraform's variables and the given proxy, and retries a sign-in fault", async () => {
    const decoy = await decoyProxy();
    const mock = await startMock();
    mock.faults.push([503, {}], 'hang up');
    await use({ ...mock.env, ...LOGIN, GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: ACCOUNT });
    expect(mock.requestsTo(OAUTH)).toHaveLength(3);
    expect(mock.authorizations(IAM)).toEqual(['Bearer token-1']);
    expect(new Set(mock.authorizations(host))).toEqual(new Set(['Bearer impersonated']));
    expect(decoy).not.toHaveBeenCalled();
  });
});

describe('the state store', () => {
  test('keeps a token for its hour, and many requests share one renewal that meets a fault', async () => {
    const [mock, skip] = [await startMock(), movableClock()];
    const store = storeWith({ ...mock.env, ...LOGIN });
    await store.paths();
    skip(50);
    await store.paths();
    skip(11);
    mock.faults.push([503, {}]);
    await Promise.all(Array.from({ length: 32 }, () => store.paths()));
    expect(mock.authorizations(API)).toEqual(['Bearer token-1', 'Bearer token-1', ...Array(32).fill('Bearer token-2')]);
    expect(mock.requestsTo(OAUTH)).toHaveLength(3);
  });

  test.each<[MockReply, number, string]>([
    [[503, {}], 6, 'state-unavailable'],
    [[400, { error: 'invalid_grant' }], 1, 'no-credentials'],
  ])('tries a sign-in that gets %j %i times, and reports %s', async (reply, tries, code) => {
    const mock = await startMock();
    mock.faults.push(...Array(10).fill(reply));
    const diagnostic = await refusal(storeWith({ ...mock.env, ...LOGIN }).replace('a/b', 'text'));
    expect([diagnostic.code, mock.requestsTo(OAUTH).length]).toEqual([code, tries]);
  });

  test('reports an empty answer to a listing', async () => {
    const { env } = await mockBehindProxy([API], () => [200, '']);
    const diagnostic = await refusal(storeWith({ ...env, GOOGLE_OAUTH_ACCESS_TOKEN: 'given' }).paths());
    expect(diagnostic.message).toContain('not a listing of a bucket');
  });

  test('uploads through the proxy', async () => {
    const mock = await startMock();
    // The mock accepts every upload, so the store's check of conditional writes fails after two of them.
    await refusal(storeWith({ ...mock.env, ...LOGIN }).replace('a/b', 'text'));
    const upload = { method: 'POST', headers: { authorization: 'Bearer token-1' } };
    expect(mock.requestsTo(API)).toMatchObject([upload, upload, { method: 'DELETE' }]);
  });
});

test("Terraform's variables rank below Google's own and below gcloud's sign-in", async () => {
  const mock = await startMock();
  const folder = tempFolder({
    'application_default_credentials.json': JSON.stringify(login('gcloud')),
    google: JSON.stringify(login('google')),
    terraform: JSON.stringify(login('terraform')),
  });
  const weakestFirst = {
    GOOGLE_CREDENTIALS: join(folder, 'terraform'),
    GOOGLE_OAUTH_ACCESS_TOKEN: 'given',
    CLOUDSDK_CONFIG: folder,
    GOOGLE_APPLICATION_CREDENTIALS: join(folder, 'google'),
  };
  const env: Env = { ...mock.env };
  const used = [];
  for (const [name, value] of Object.entries(weakestFirst)) {
    env[name] = value;
    used.push((await (await findCredentials(env)).headers()).authorization);
  }
  expect(used).toEqual(['Bearer token-1', 'Bearer given', 'Bearer token-2', 'Bearer token-3']);
  const refreshTokens = mock.requestsTo(OAUTH).map(({ body }) => new URLSearchParams(body).get('refresh_token'));
  expect(refreshTokens).toEqual(['terraform', 'gcloud', 'google']);
});

test('a key inside a file for an impersonated account also signs in through the proxy', async () => {
  const mock = await startMock();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const private_key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const GOOGLE_CREDENTIALS = JSON.stringify({
    type: 'impersonated_service_account',
    service_account_impersonation_url: `https://${IAM}/v1/projects/-/serviceAccounts/${ACCOUNT}:generateAccessToken`,
    source_credentials: { type: 'service_account', client_email: 'ci@team.invalid', private_key },
  });
  mock.faults.push([503, { error: 'backend_error' }]);
  const { headers } = await findCredentials({ ...mock.env, GOOGLE_CREDENTIALS });
  expect(await headers()).toEqual({ authorization: 'Bearer impersonated' });
});

test('a refused impersonation names the role that is needed', async () => {
  const mock = await startMock();
  mock.faults.push([403, {}]);
  const env = { ...mock.env, GOOGLE_OAUTH_ACCESS_TOKEN: 'given', GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: ACCOUNT };
  await expect((await findCredentials(env)).headers()).rejects.toMatchObject({
    message: expect.stringContaining(`may not impersonate ${ACCOUNT}`),
    hint: expect.stringContaining('Token Creator'),
  });
});

test.each([
  ['{"private_key": hunter2', 'does not hold a key or a sign-in'],
  ['hunter2', 'is missing or cannot be read'],
])('GOOGLE_CREDENTIALS=%s is refused without being quoted', async (GOOGLE_CREDENTIALS, why) => {
  await expect(findCredentials({ GOOGLE_CREDENTIALS })).rejects.toMatchObject({
    message: `the Google Cloud credentials file $GOOGLE_CREDENTIALS ${why}`,
  });
});
