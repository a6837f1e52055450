// A job signs in to stand-ins for the three clouds, and what they receive is checked against the server's public keys.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { loadConfig, signIn } from '../../src/cloud/aws/index.js';
import { azureToken } from '../../src/cloud/azure/credential.js';
import { findSource } from '../../src/cloud/google/sources.js';
import { identityVariables } from '../../src/cloud/team/cloud-identity.js';
import { Redactor } from '../../src/core/redaction.js';
import { openStack } from '../../src/index.js';
import { publicKeys } from '../../src/server/identity/signing-keys.js';
import { stubAws } from '../cloud/aws/stubs.js';
import { mockBehindProxy } from '../cloud/mock-behind-proxy.js';
import { tempFolder } from '../support/folder.js';
import { failure } from '../support/project.js';
import { apiClient, startTestServer, type TestServer } from '../support/server.js';
import { standInRunner } from '../support/stand-in-runner.js';

const guid = (digit: string) => '00000000-0000-0000-0000-00000000000'.concat(digit);
const role = (name: string) => `arn:aws:iam::111111111111:role/${name}`;
const PROVIDER = 'projects/1/locations/global/workloadIdentityPools/pool/providers/drystone';
const IDENTITY = {
  aws: { role: role('deploy'), previewRole: role('read') },
  azure: { tenant: guid('0'), client: guid('1'), previewClient: guid('2') },
  google: { provider: PROVIDER, serviceAccount: 'deploy@example.com', previewServiceAccount: 'read@example.com' },
};
const [ENTRA, GOOGLE, ACCOUNTS] = ['login.microsoftonline.com', 'sts.googleapis.com', 'iamcredentials.googleapis.com'];
const GIT = { repository: 'https://git.example.com/shop.git', branch: 'main' };

let team: TestServer;
let runner: Awaited<ReturnType<typeof standInRunner>>;
beforeAll(async () => {
  team = await startTestServer({ leaseSeconds: 600 });
  runner = await standInRunner(team);
  await team.admin('PUT', '/api/projects/shop', {});
  const variables = { AWS_ACCESS_KEY_ID: { value: 'static' }, AWS_SECRET_ACCESS_KEY: { value: 'static' } };
  await team.admin('PUT', '/api/environments/clouds', { stacks: ['shop/*'], identity: IDENTITY, variables });
});
afterAll(() => team.stop());

async function requestRun(name: string, options: object, request: object = { work: { operation: 'up' } }) {
  const url = `/api/projects/shop/stacks/${name}`;
  await team.admin('POST', '/api/projects/shop/stacks', { name, requiresApproval: false, ...options });
  await team.admin('PUT', `${url}/deployment`, { git: GIT });
  await team.admin('POST', `${url}/runs`, request);
  return url;
}

async function verified(token: string | null | undefined, audience: string) {
  const { issuer, jwks_uri } = await apiClient(team.url)('GET', '/.well-known/openid-configuration');
  return (await jwtVerify(token ?? '', createRemoteJWKSet(new URL(jwks_uri)), { issuer, audience })).payload;
}

test('a plan signs in as the read-only identity, and its apply as the other, with tokens that are renewed and hidden', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  vi.stubEnv('TMPDIR', tempFolder());
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const aws = await stubAws();
  const granted = { token_type: 'Bearer', access_token: 'granted', expires_in: 3600, accessToken: 'granted' };
  const clouds = await mockBehindProxy([ENTRA, GOOGLE, ACCOUNTS], () => [200, granted]);
  const lastForm = (host: string) => new URLSearchParams(clouds.requestsTo(host).at(-1)?.body);

  async function whoIs(variables: Record<string, string>) {
    const env = { ...variables, ...clouds.env, AWS_ENDPOINT_URL_STS: aws.url, AWS_EC2_METADATA_DISABLED: 'true' };
    await signIn(await loadConfig({}, env), undefined).credentials();
    await azureToken('https://arm.invalid/.default', {
      ...env,
      AZURE_TOKEN_CREDENTIALS: 'WorkloadIdentityCredential',
    })();
    await (await findSource(env)).client.getAccessToken();
    const { RoleArn, WebIdentityToken } = aws.requests.at(-1)!.form;
    const claims = [
      await verified(WebIdentityToken, 'sts.amazonaws.com'),
      await verified(lastForm(ENTRA).get('client_assertion'), 'api://AzureADTokenExchange'),
      await verified(lastForm(GOOGLE).get('subject_token'), `https://iam.googleapis.com/${PROVIDER}`),
    ];
    const account = /(\w+)@/.exec(clouds.requestsTo(ACCOUNTS).at(-1)!.url.pathname)?.[1];
    return [...new Set(claims.map(({ sub }) => sub)), RoleArn, lastForm(ENTRA).get('client_id'), account];
  }

  // The command keeps the variables that it is given, and prints a token.
  const script = `const fs = require('fs'); fs.writeFileSync('seen', JSON.stringify(process.env));
    console.error('token', fs.readFileSync(process.env.ARM_OIDC_TOKEN_FILE_PATH, 'utf8')); process.exit(1);`;
  const resources = { look: { type: 'local:Command', properties: { create: [process.execPath, 'look.cjs'] } } };
  const dir = tempFolder({
    'drystone.yaml': JSON.stringify({ name: 'shop', resources }),
    'look.cjs': script,
    'stacks/prod.yaml': 'environments: [clouds]\n',
  });
  const url = await requestRun('prod', {});

  const plan = await runner.take();
  const fetchTokens = () => plan.api('POST', `${url}/job/identity`, { environments: ['clouds'] });
  const redactor = new Redactor();
  const ofPlan = await identityVariables('plan', fetchTokens, redactor);
  expect(await whoIs(ofPlan)).toEqual(['stack:shop/prod:operation:preview', role('read'), guid('2'), 'read']);

  const readToken = () => readFileSync(ofPlan.AWS_WEB_IDENTITY_TOKEN_FILE!, 'utf8');
  const first = readToken();
  await team.admin('POST', '/api/signing-key/rotate');
  vi.advanceTimersByTime(300_000);
  await vi.waitFor(() => expect(readToken()).not.toBe(first), { timeout: 20_000 });
  for (const token of [first, readToken()]) {
    expect(await verified(token, 'sts.amazonaws.com')).toMatchObject({ project: 'shop', stack: 'prod', run: '1' });
    expect(redactor.redact(token)).not.toContain('eyJ');
  }
  expect(await publicKeys({ ...team.server, now: () => Date.now() + 3_700_000 })).toHaveLength(1);
  await plan.finish();
  await expect(fetchTokens()).rejects.toThrow('401');

  const { token } = await runner.take();
  const server = { url: team.url, project: 'shop', token };
  const stack = await openStack({ dir, stack: 'prod', server, env: { HOME: tempFolder() } });
  const said = JSON.stringify((await failure(stack.up())).diagnostics);
  expect([said.includes('token '), said.includes('eyJ')]).toEqual([true, false]);
  const ofApply = JSON.parse(readFileSync(join(dir, 'seen'), 'utf8'));
  expect(await whoIs(ofApply)).toEqual(['stack:shop/prod:operation:up', role('deploy'), guid('1'), 'deploy']);
  expect(ofApply).toMatchObject({
    ARM_USE_OIDC: 'true',
    ARM_CLIENT_ID: guid('1'),
    AWS_ROLE_SESSION_NAME: 'drystone-run-1',
  });
  const stored = [await team.server.db.selectFrom('audit').selectAll().execute(), team.log];
  expect(JSON.stringify(stored)).not.toContain(first.split('.')[2]);
});

test("a person, a sandbox's job, another branch's job and another stack's job get no token", async () => {
  async function asked(who: ReturnType<typeof apiClient>, url: string) {
    const context = await who.try('GET', `${url}/context?environments=clouds&secrets=true`);
    const answer = await who.try('POST', `${url}/job/identity`, { environments: ['clouds'] });
    return [context.body.identity, answer.status];
  }
  const sandbox = await requestRun('sandbox', { sandbox: true });
  expect(await asked((await runner.take()).api, sandbox)).toEqual([undefined, 403]);
  const branch = await requestRun('branch', {}, { work: { operation: 'preview' }, source: { branch: 'other' } });
  expect(await asked((await runner.take()).api, branch)).toEqual([undefined, 403]);
  await requestRun('trusted', {});
  expect(await asked((await runner.take()).api, branch)).toEqual([undefined, 403]);
  expect(await asked(team.admin, branch)).toEqual([undefined, 403]);
});
