import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { tempFolder } from '../../support/folder.js';
import { open, startAzure, SUBSCRIPTION } from './support.js';

const identity = vi.hoisted(() => ({
  made: [] as [name: string, ...args: unknown[]][],
  scopes: [] as unknown[],
  /** The credential that answers, and with what. All others are unavailable. */
  works: undefined as { name: string; fails?: Error } | undefined,
}));

// Every class that could ask a tool or a server for a token is replaced.
vi.mock('@azure/identity', async (original) => {
  const { CredentialUnavailableError } = await original<typeof import('@azure/identity')>();
  const standIn = (name: string) =>
    class {
      constructor(...args: unknown[]) {
        identity.made.push([name, ...args]);
      }
      async getToken(scope: unknown) {
        identity.scopes.push(scope);
        if (identity.works?.name !== name) throw new CredentialUnavailableError('Not set up.');
        if (identity.works.fails) throw identity.works.fails;
        return { token: 'real', expiresOnTimestamp: Date.now() + 3_600_000 };
      }
    };
  const names = [
    'ClientSecret',
    'ClientCertificate',
    'WorkloadIdentity',
    'ManagedIdentity',
    'AzureCli',
    'AzurePowerShell',
    'AzureDeveloperCli',
  ];
  const standIns = Object.fromEntries(names.map((name) => [`${name}Credential`, standIn(name)]));
  return { CredentialUnavailableError, ...standIns };
});

const MINE = '11111111-aaaa-3333-4444-555555555555';
const OTHER = '22222222-aaaa-3333-4444-555555555555';
const APP = { AZURE_TENANT_ID: 'tenant', AZURE_CLIENT_ID: 'client' };
const PRINCIPAL = { ...APP, AZURE_CLIENT_SECRET: 'hunter2' };

// Connecting sends Resource Manager no request.
const connect = (env: Record<string, string>, config: object = { subscription: MINE }) =>
  open({ sandbox: false, env, config: { ...config } });

function stubEnv(name: string, value: string) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

beforeEach(() => void Object.assign(identity, { made: [], scopes: [], works: { name: 'ClientSecret' } }));

describe('a sandbox', () => {
  it('ignores the endpoint, the credentials and the proxy', async () => {
    const elsewhere = await startAzure();
    stubEnv('HTTPS_PROXY', elsewhere.azure.url ?? '');
    const env = { ...PRINCIPAL, AZURE_SUBSCRIPTION_ID: MINE };
    const azure = await open({ env, config: { endpoint: elsewhere.azure.url } });
    expect((await azure.create('resources:ResourceGroup', {})).inputs.location).toBe('westeurope');
    expect(azure.connection.place).toEqual({ subscription: SUBSCRIPTION, endpoint: 'sandbox' });
    expect([elsewhere.log, identity.made]).toEqual([[], []]);
  });
});

describe('an endpoint', () => {
  it('on loopback gets a dummy token, and needs a location', async () => {
    const { azure: server, log } = await startAzure();
    const azure = await open({ endpoint: server.url, env: PRINCIPAL });
    await expect(azure.plan('resources:ResourceGroup', {})).rejects.toMatchObject({ path: ['location'] });
    await azure.create('resources:ResourceGroup', { location: 'eastus' });
    expect(new Set(log.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer drystone-dummy-token']));
    expect(azure.connection.place).toEqual({ subscription: SUBSCRIPTION, endpoint: server.url });
    expect(identity.made).toEqual([]);
  });

  it.each(['http://arm.invalid', 'http://127.0.0.1.invalid', 'https://a:b'])('%s is refused', async (endpoint) => {
    await expect(connect(PRINCIPAL, { endpoint })).rejects.toMatchObject({ code: 'invalid-value', path: ['endpoint'] });
  });

  it('over https is part of the place, and is what the token is for', async () => {
    const azure = await connect(PRINCIPAL, { subscription: MINE, endpoint: 'https://ARM.invalid/' });
    expect(azure.connection.place).toEqual({ subscription: MINE, endpoint: 'https://arm.invalid' });
    expect(identity.scopes).toEqual(['https://arm.invalid/.default']);
  });
});

it("a sign-in with az outranks Terraform's variables", async () => {
  identity.works = { name: 'AzureCli' };
  await connect({
    ARM_TENANT_ID: 'tenant',
    ARM_CLIENT_ID: 'terraform',
    ARM_CLIENT_SECRET: 'hunter2',
    AZURE_TOKEN_CREDENTIALS: ' ',
  });
  expect(identity.made.map(([name]) => name)).toEqual(['ManagedIdentity', 'AzureCli']);
});

describe('the subscription', () => {
  const profile = `\uFEFF${JSON.stringify({ subscriptions: [{ id: OTHER }, { id: MINE, isDefault: true }] })}`;
  const placeWith = async (env: object, config = {}) =>
    (await connect({ ...PRINCIPAL, ...env }, config)).connection.place;

  it("comes from the setting, the environment, or the Azure CLI's profile", async () => {
    const home = tempFolder({ '.azure/azureProfile.json': profile });
    const places = [
      await placeWith({ AZURE_SUBSCRIPTION_ID: OTHER }, { subscription: MINE.toUpperCase() }),
      await placeWith({ AZURE_SUBSCRIPTION_ID: MINE, ARM_SUBSCRIPTION_ID: OTHER }),
      await placeWith({ HOME: home, USERPROFILE: home }),
      await placeWith({ AZURE_CONFIG_DIR: `${home}/.azure` }),
    ];
    expect(places).toEqual(places.map(() => ({ subscription: MINE })));
  });

  it('is asked for when there is none, or the profile is damaged', async () => {
    for (const env of [{}, { AZURE_CONFIG_DIR: tempFolder({ 'azureProfile.json': '{' }) }]) {
      await expect(placeWith(env)).rejects.toMatchObject({
        code: 'no-credentials',
        hint: expect.stringContaining('az login'),
      });
    }
    await expect(placeWith({ AZURE_SUBSCRIPTION_ID: 'Pay as you go' })).rejects.toThrow('AZURE_SUBSCRIPTION_ID');
  });
});

describe('credentials', () => {
  it.each([
    [
      { ...PRINCIPAL, AZURE_AUTHORITY_HOST: 'https://login.invalid' },
      ['ClientSecret', 'tenant', 'client', 'hunter2', { authorityHost: 'https://login.invalid' }],
    ],
    [
      { ...APP, AZURE_CLIENT_CERTIFICATE_PATH: 'a.pem' },
      ['ClientCertificate', 'tenant', 'client', { certificatePath: 'a.pem' }, {}],
    ],
    [
      { ...APP, AZURE_FEDERATED_TOKEN_FILE: 'jwt', AZURE_TOKEN_CREDENTIALS: 'prod' },
      ['WorkloadIdentity', { tokenFilePath: 'jwt' }],
    ],
    [{ ...PRINCIPAL, AZURE_TOKEN_CREDENTIALS: 'dev' }, ['AzureCli', { subscription: MINE }]],
  ])('come from the environment that was given: %#', async (env, made) => {
    identity.works = { name: made[0] as string };
    await connect(env);
    expect(identity.made[0]).toMatchObject(made);
  });

  it("are tried in the order of Microsoft's tools", async () => {
    stubEnv('AZURE_TOKEN_CREDENTIALS', '');
    identity.works = undefined;
    await expect(connect(PRINCIPAL)).rejects.toMatchObject({ problems: [{ code: 'no-credentials' }] });
    const order = ['ClientSecret', 'ManagedIdentity', 'AzureCli', 'AzurePowerShell', 'AzureDeveloperCli'];
    expect(identity.made.map(([name]) => name)).toEqual(order);
  });

  it("that are missing give one message, even if the process's own environment has some", async () => {
    for (const [name, value] of Object.entries(PRINCIPAL)) stubEnv(name, value);
    const message = expect.stringContaining('no Azure credentials');
    await expect(connect({})).rejects.toMatchObject({
      problems: [{ message, hint: expect.stringContaining('az login') }],
    });
    expect(identity.made).toEqual([]);
  });

  it("that have expired give Microsoft's reason", async () => {
    identity.works = { name: 'ClientSecret', fails: new Error('AADSTS7000222: The secret has expired. Trace ID: 1') };
    await expect(connect(PRINCIPAL)).rejects.toMatchObject({
      problems: [
        { code: 'no-credentials', message: 'could not sign in to Azure: AADSTS7000222: The secret has expired.' },
      ],
    });
  });
});
