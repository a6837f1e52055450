// Microsoft's own credential classes, against a mock of Entra and the services that is reached only through a proxy.
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { azureToken } from '../../src/cloud/azure/credential.js';
import { openStore } from '../../src/deploy/storage/open-store.js';
import { secretProject, VALUE } from '../secrets/secret-project.js';
import { refusal } from '../state/support.js';
import { open, SUBSCRIPTION } from '../stdlib/azure/support.js';
import { tempFolder } from '../support/folder.js';
import { decoyProxy, mockBehindProxy, movableClock, selfSigned, type MockReply } from './mock-behind-proxy.js';

vi.mock('node:timers/promises', () => ({ setTimeout: () => Promise.resolve() }));

const [ENTRA, VAULT] = ['login.microsoftonline.com', 'team.vault.azure.net'];
const [ARM, BLOBS, CI] = ['arm.invalid', 'blobs.invalid', 'ci.invalid'];
const SCOPE = 'https://arm.invalid/.default';
const AZURE_APP = { AZURE_TENANT_ID: 'tenant', AZURE_CLIENT_ID: 'azure-app' };
const AZURE = { ...AZURE_APP, AZURE_CLIENT_SECRET: 'azure-secret' };
const TERRAFORM_APP = { ARM_TENANT_ID: 'tenant', ARM_CLIENT_ID: 'terraform-app' };
const TERRAFORM = { ...TERRAFORM_APP, ARM_CLIENT_SECRET: 'terraform-secret' };
const OIDC = { ...TERRAFORM_APP, ARM_USE_OIDC: 'true', AZURE_TOKEN_CREDENTIALS: 'WorkloadIdentityCredential' };
const GITHUB = { ACTIONS_ID_TOKEN_REQUEST_URL: `https://${CI}/?run=1`, ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'job' };

type Env = Record<string, string>;

const storeWith = (env: Env) =>
  openStore({ text: `azblob://state?account=team&endpoint=https://${BLOBS}` }, { dir: '.', name: 'dev', env }).store;

async function startMock() {
  /** Replies of Entra and of the CI service that come before their usual ones. */
  const faults: MockReply[] = [];
  let issued = 0;
  const mock = await mockBehindProxy([ENTRA, VAULT, ARM, BLOBS, CI], ({ method, url }) => {
    if (url.host === BLOBS) return [200, '<EnumerationResults><Blobs/></EnumerationResults>'];
    if (url.host === ARM) return [404, { error: { code: 'ResourceGroupNotFound', message: 'No.' } }];
    if (url.host === VAULT) return [200, { kid: `https://${VAULT}/keys/shop/${'a'.repeat(32)}`, value: 'AAAA' }];
    if (url.host === CI) return faults.shift() ?? [200, method === 'GET' ? { value: 'jwt' } : { oidcToken: 'jwt' }];
    return faults.shift() ?? [200, { token_type: 'Bearer', access_token: `token-${++issued}`, expires_in: 3600 }];
  });
  return {
    ...mock,
    faults,
    signIns: () => mock.requestsTo(ENTRA).map(({ body }) => Object.fromEntries(new URLSearchParams(body))),
    authorizations: (host: string) => mock.requestsTo(host).map(({ headers }) => headers.authorization),
    store: (env: Env) => storeWith({ ...mock.env, ...env }),
  };
}

async function useProvider(env: Env) {
  const azure = await open({ sandbox: false, env, config: { subscription: SUBSCRIPTION, endpoint: `https://${ARM}` } });
  await azure.import('resources:ResourceGroup', `/subscriptions/${SUBSCRIPTION}/resourceGroups/main`);
}
async function useState(env: Env) {
  await storeWith(env).paths();
}
async function useKey(env: Env) {
  const stack = await secretProject(`secrets: azurekeyvault://${VAULT}/keys/shop\n`).open(env);
  await stack.config.set('apiKey', VALUE);
}

describe.each([
  ['the provider', useProvider, ARM],
  ['the state store', useState, BLOBS],
  ['Key Vault', useKey, VAULT],
])('%s', (_title, use, host) => {
  test("uses Terraform's variables and the given proxy, and retries a sign-in fault", async () => {
    const decoy = await decoyProxy();
    const mock = await startMock();
    mock.faults.push([503, {}], 'hang up');
    await use({ ...mock.env, ...TERRAFORM });
    expect(mock.signIns().map((form) => form.client_secret)).toEqual(Array(3).fill('terraform-secret'));
    expect(mock.authorizations(host)).toEqual(['Bearer token-1']);
    expect(decoy).not.toHaveBeenCalled();
  });

  test('sends the certificate chain', async () => {
    const mock = await startMock();
    const { key, cert } = selfSigned(['app.invalid']);
    const AZURE_CLIENT_CERTIFICATE_PATH = join(tempFolder({ 'app.pem': key + cert }), 'app.pem');
    await use({ ...mock.env, ...AZURE_APP, AZURE_CLIENT_CERTIFICATE_PATH, AZURE_CLIENT_SEND_CERTIFICATE_CHAIN: '1' });
    const [header = ''] = mock.signIns()[0]!.client_assertion!.split('.');
    expect(JSON.parse(Buffer.from(header, 'base64url').toString()).x5c).toHaveLength(1);
  });
});

describe('the state store', () => {
  test('keeps a token for its hour, and many requests share one renewal that meets a fault', async () => {
    const [mock, skip] = [await startMock(), movableClock()];
    const store = mock.store(AZURE);
    await store.paths();
    skip(50);
    await store.paths();
    skip(11);
    mock.faults.push([503, {}]);
    await Promise.all(Array.from({ length: 32 }, () => store.paths()));
    expect(mock.authorizations(BLOBS)).toEqual([
      'Bearer token-1',
      'Bearer token-1',
      ...Array(32).fill('Bearer token-2'),
    ]);
    expect(mock.signIns()).toHaveLength(3);
  });

  test('does not blame the credentials for a lasting fault, and works once it is over', async () => {
    const mock = await startMock();
    const store = mock.store(AZURE);
    mock.faults.push(...Array(6).fill([503, {}]));
    expect(await refusal(store.paths())).toMatchObject({
      code: 'state-unavailable',
      message: expect.stringContaining('the sign-in service of Azure cannot be reached (HTTP status 503)'),
    });
    expect(await store.paths()).toEqual([]);
  });

  test.each<[Env, RegExp]>([
    [{ ARM_ACCESS_KEY: 'a2V5', ...TERRAFORM }, /^SharedKey team:/],
    [{ ARM_SAS_TOKEN: '?sig=terraform' }, /^terraform$/],
    [{ ARM_ACCESS_KEY: 'a2V5', AZURE_STORAGE_SAS_TOKEN: 'sig=azure' }, /^azure$/],
    [{ ARM_ACCESS_KEY: 'a2V5', ...AZURE }, /^Bearer /],
  ])('with %j signs with %s', async (env, expected) => {
    const mock = await startMock();
    await mock.store(env).paths();
    const { headers, url } = mock.requestsTo(BLOBS)[0]!;
    expect(headers.authorization ?? url.searchParams.get('sig')).toMatch(expected);
  });
});

test("Azure's variables outrank Terraform's, also when their secret is refused", async () => {
  const mock = await startMock();
  mock.faults.push([401, { error: 'invalid_client', error_description: 'AADSTS7000222: The secret has expired.' }]);
  await expect(azureToken(SCOPE, { ...mock.env, ...TERRAFORM, ...AZURE })()).rejects.toMatchObject({
    reason: 'refused',
    message: expect.stringContaining('AADSTS7000222'),
  });
  expect(mock.signIns()).toMatchObject([{ client_id: 'azure-app' }]);
});

describe("a CI job's OIDC token", () => {
  const PIPELINES = {
    SYSTEM_OIDCREQUESTURI: `https://${CI}/`,
    SYSTEM_ACCESSTOKEN: 'job',
    ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID: 'link',
  };
  const AUDIENCE = { audience: 'api://AzureADTokenExchange' };

  test.each([
    [GITHUB, 'GET', { run: '1', ...AUDIENCE }],
    [{ ...GITHUB, ARM_OIDC_REQUEST_URL: `https://${CI}/?run=2` }, 'GET', { run: '2', ...AUDIENCE }],
    [PIPELINES, 'POST', { 'api-version': '7.1', serviceConnectionId: 'link' }],
  ])('is requested with %j, also after a fault', async (env, method, query) => {
    const mock = await startMock();
    mock.faults.push([502, {}]);
    expect(await azureToken(SCOPE, { ...mock.env, ...OIDC, ...env })()).toBe('token-1');
    const request = mock.requestsTo(CI)[1]!;
    expect(request).toMatchObject({ method, headers: { authorization: 'Bearer job' } });
    expect(Object.fromEntries(request.url.searchParams)).toEqual(query);
    expect(mock.signIns()).toMatchObject([{ client_id: 'terraform-app', client_assertion: 'jwt' }]);
  });

  test('is read from a file', async () => {
    const mock = await startMock();
    const ARM_OIDC_TOKEN_FILE_PATH = join(tempFolder({ token: 'from-file\n' }), 'token');
    await azureToken(SCOPE, { ...mock.env, ...OIDC, ...GITHUB, ARM_OIDC_TOKEN_FILE_PATH })();
    expect(mock.signIns()).toMatchObject([{ client_assertion: 'from-file' }]);
  });

  test('is used only with ARM_USE_OIDC, and its absence is explained', async () => {
    const { env } = await startMock();
    const switchedOff = azureToken(SCOPE, { ...env, ...OIDC, ...GITHUB, ARM_USE_OIDC: 'false' });
    await expect(switchedOff()).rejects.toMatchObject({ reason: 'missing' });
    await expect(azureToken(SCOPE, { ...env, ...OIDC })()).rejects.toMatchObject({
      hint: expect.stringContaining('id-token: write'),
    });
  });
});
