import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadConfig, signIn } from '../../../src/cloud/aws/index.js';
import { refusal } from '../../state/support.js';
import { failureOf } from '../../stdlib/aws/open-aws.js';
import { tempFolder } from '../../support/folder.js';
import { envWith, KEYS, kms, provider, ROLE, store, stsError, stubAws, stubProxy, type Env } from './stubs.js';

const PROFILE_KEYS = 'aws_access_key_id = from-profile\naws_secret_access_key = hush\n';
const ROLE_PROFILE = `[profile base]\n${PROFILE_KEYS}[default]\nregion = eu-north-1\nrole_arn = ${ROLE}\nsource_profile = base\n`;

const USERS = [
  { user: 'the provider', call: (env: Env) => provider(env), problemOf: failureOf },
  { user: 'the state store', call: (env: Env) => store(env).paths(), problemOf: refusal },
  { user: 'KMS', call: (env: Env) => kms(env).newDataKey(), problemOf: refusal },
];

describe.each(USERS)('$user', ({ call, problemOf }) => {
  test("takes a profile's region, endpoint and keys", async () => {
    const { url, requests } = await stubAws();
    await call(envWith({}, `[default]\nregion = us-gov-west-1\nendpoint_url = ${url}\n${PROFILE_KEYS}`));
    expect(requests).toMatchObject([{ signer: 'from-profile us-gov-west-1' }]);
  });

  test('puts keys in the environment before AWS_PROFILE', async () => {
    const { url, requests } = await stubAws();
    const config = `[profile work]\nregion = eu-north-1\nendpoint_url = ${url}\n${PROFILE_KEYS}`;
    await call(envWith({ ...KEYS, AWS_PROFILE: 'work' }, config));
    expect(requests).toMatchObject([{ signer: 'from-env eu-north-1' }]);
  });

  test('uses keys in the environment although AWS_PROFILE names a profile that is gone', async () => {
    const { url, requests } = await stubAws();
    await call(envWith({ ...KEYS, AWS_PROFILE: 'gone', AWS_REGION: 'eu-west-1', AWS_ENDPOINT_URL: url }));
    expect(requests).toMatchObject([{ signer: 'from-env eu-west-1' }]);
  });

  test("assumes a profile's role, also after a brief fault of STS", async () => {
    const faults = [stsError(503, 'ServiceUnavailable')];
    const { url, requests } = await stubAws(() => faults.shift());
    await call(envWith({}, `${ROLE_PROFILE}endpoint_url = ${url}\n`));
    const assumption = { action: 'AssumeRole', signer: 'from-profile eu-north-1', form: { RoleArn: ROLE } };
    expect(requests).toMatchObject([assumption, assumption, { signer: 'role-1 eu-north-1' }]);
  });

  test('names a role that it may not assume, and asks only once', async () => {
    const { url, requests } = await stubAws(() => stsError(403, 'AccessDenied'));
    expect(await problemOf(call(envWith({}, `${ROLE_PROFILE}endpoint_url = ${url}\n`)))).toMatchObject({
      code: 'no-credentials',
      message: expect.stringContaining(`could not assume the AWS role ${ROLE}`),
      hint: expect.stringContaining('trust policy'),
    });
    expect(requests).toHaveLength(1);
  });

  test('says what to do about a profile that needs an MFA code', async () => {
    const { url, requests } = await stubAws();
    const config = `${ROLE_PROFILE}mfa_serial = arn:aws:iam::111111111111:mfa/ann\nendpoint_url = ${url}\n`;
    expect(await problemOf(call(envWith({}, config)))).toMatchObject({
      code: 'no-credentials',
      message: expect.stringContaining('needs an MFA code'),
      hint: expect.stringContaining('aws configure export-credentials --profile default'),
    });
    expect(requests).toEqual([]);
  });

  test("does not look for the machine's role for an endpoint on this computer", async () => {
    const { url, requests } = await stubAws();
    const variables = { AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/container` };
    const env = envWith(variables, `[default]\nregion = eu-west-1\nendpoint_url = ${url}\n`);
    expect(await problemOf(call(env))).toMatchObject({ code: 'no-credentials' });
    expect(requests).toEqual([]);
  });

  test('refuses a profile that does not exist', async () => {
    const proxy = await stubProxy((await stubAws()).port);
    const route = { AWS_ENDPOINT_URL: 'https://aws.invalid', HTTPS_PROXY: proxy.url };
    const env = envWith({ ...route, AWS_PROFILE: 'wrok', AWS_REGION: 'eu-west-1' });
    expect((await problemOf(call(env))).message).toContain('there is no AWS profile named "wrok"');
    expect(proxy.tunnels).toEqual([]);
  });

  test('signs in through HTTP_PROXY, and calls through HTTPS_PROXY', async () => {
    const { port, requests } = await stubAws();
    const [plain, secure] = [await stubProxy(port), await stubProxy(port)];
    const proxies = { HTTP_PROXY: plain.url, HTTPS_PROXY: secure.url };
    const signInAt = { AWS_ENDPOINT_URL_STS: 'http://sts.invalid' };
    await problemOf(call(envWith({ ...proxies, ...KEYS, AWS_ENDPOINT_URL: 'https://aws.invalid' }, ROLE_PROFILE)));
    expect([plain.tunnels, secure.tunnels]).toEqual([[], ['aws.invalid:443']]);

    await Promise.allSettled([
      call(envWith({ ...proxies, ...signInAt, AWS_ENDPOINT_URL: 'https://aws.invalid' }, ROLE_PROFILE)),
    ]);
    expect([plain.tunnels[0], requests[0]?.action]).toEqual(['sts.invalid:80', 'AssumeRole']);
  });
});

test.each(USERS.slice(1))('$user gives an emulator none of the credentials in a profile', async ({ call }) => {
  const { url, requests } = await stubAws();
  await call(envWith({ AWS_ENDPOINT_URL: url }, ROLE_PROFILE));
  expect(requests).toMatchObject([{ signer: 'none eu-north-1' }]);
});

test('KMS refuses a plain HTTP endpoint in a profile', async () => {
  const proxy = await stubProxy((await stubAws()).port);
  const env = envWith({ ...KEYS, HTTP_PROXY: proxy.url }, '[default]\nendpoint_url = http://kms.invalid\n');
  expect((await refusal(kms(env).newDataKey())).message).toContain('endpoint_url in the AWS profile "default"');
  expect(proxy.tunnels).toEqual([]);
});

describe('the source of credentials', () => {
  const keyFrom = async (env: Env) => (await signIn(await loadConfig({}, env), undefined).credentials()).accessKeyId;

  test('is a profile, then a web identity, then the container, all from the given environment', async () => {
    const { url, requests } = await stubAws();
    const container = {
      AWS_ENDPOINT_URL_STS: url,
      AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/container`,
      AWS_CONTAINER_AUTHORIZATION_TOKEN: 'pod',
    };
    const webIdentity = {
      AWS_WEB_IDENTITY_TOKEN_FILE: join(tempFolder({ token: 'jwt' }), 'token'),
      AWS_ROLE_ARN: ROLE,
    };
    expect(await keyFrom(envWith({ ...container, ...webIdentity }, `[default]\n${PROFILE_KEYS}`))).toBe('from-profile');
    expect(await keyFrom(envWith({ ...container, ...webIdentity }, '[default]\nregion = eu-west-1\n'))).toBe('role-1');
    expect(await keyFrom(envWith(container))).toBe('from-container');
    expect(requests).toMatchObject([
      { action: 'AssumeRoleWithWebIdentity', form: { WebIdentityToken: 'jwt', RoleArn: ROLE } },
      { path: '/container', headers: { authorization: 'pod' } },
    ]);
  });

  test('can be single sign-on, which also goes through the proxy', async () => {
    const roleCredentials = { accessKeyId: 'from-sso', secretAccessKey: 's', sessionToken: 't', expiration: 4e12 };
    const proxy = await stubProxy((await stubAws(() => [200, JSON.stringify({ roleCredentials })])).port);
    const start = 'https://start.invalid';
    const token = JSON.stringify({ accessToken: 'token', expiresAt: '2999-01-01T00:00:00Z' });
    const HOME = tempFolder({
      '.aws/config': `[default]\nsso_start_url = ${start}\nsso_region = eu-west-1\nsso_account_id = 1\nsso_role_name = r\n`,
      [`.aws/sso/cache/${createHash('sha1').update(start).digest('hex')}.json`]: token,
    });
    // The SDK looks for these in the process's own environment.
    vi.stubEnv('HOME', HOME);
    vi.stubEnv('AWS_ENDPOINT_URL_SSO', 'http://sso.invalid');
    onTestFinished(() => void vi.unstubAllEnvs());
    expect([await keyFrom({ HOME, HTTP_PROXY: proxy.url }), proxy.tunnels]).toEqual(['from-sso', ['sso.invalid:80']]);
  });

  test("is last the EC2 instance's role", async () => {
    const role = { AccessKeyId: 'from-instance', SecretAccessKey: 's', Token: 't', Expiration: '2999-01-01T00:00:00Z' };
    const { url } = await stubAws(({ path }) => [200, path.endsWith('/web') ? JSON.stringify(role) : 'web']);
    vi.stubEnv('AWS_EC2_METADATA_SERVICE_ENDPOINT', url);
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', undefined);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await keyFrom({ HOME: tempFolder() })).toBe('from-instance');
    await expect(keyFrom(envWith({}))).rejects.toThrow('no AWS credentials were found');
  });

  test("is not the machine's role after a profile's own source has failed", async () => {
    const { url, requests } = await stubAws();
    const variables = { AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/container`, AWS_PROFILE: 'work' };
    const env = envWith(variables, '[profile work]\ncredential_process = exit 3\n');
    await expect(keyFrom(env)).rejects.toThrow('could not sign in to AWS with the profile "work": Command failed');
    expect(requests).toEqual([]);
  });
});
