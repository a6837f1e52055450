// The real aws provider, in real jobs, signs in at a stand-in for STS that checks the token as AWS would.
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../support/receiver.js';
import { remoteProject, STACKS } from '../support/remote.js';
import { startTestServer } from '../support/server.js';
import { AWS_SETTINGS, fenceProviders } from '../support/terraform.js';

const role = (name: string) => `arn:aws:iam::111111111111:role/${name}`;
const program = (sts: string) => `
providers:
  tf: { source: terraform:hashicorp/aws, config: ${JSON.stringify({ ...AWS_SETTINGS, endpoints: [{ sts }] })} }
lookups:
  me: { type: aws_caller_identity }
outputs:
  account: \${me.account_id}
`;

test('a plan takes the read-only role, and its apply the other', async () => {
  const fence = await fenceProviders();
  onTestFinished(() => fence.close());
  const team = await startTestServer({ runner: true, env: fence.env });
  onTestFinished(() => team.stop());
  const keys = createRemoteJWKSet(new URL('/.well-known/jwks.json', team.url));
  const signIns = new Set<string>();
  const sts = await startReceiver(async ({ body }) => {
    const { Action, RoleArn, WebIdentityToken } = Object.fromEntries(new URLSearchParams(body));
    const answer = (xml: string) => ({
      body: `<${Action}Response><${Action}Result>${xml}</${Action}Result></${Action}Response>`,
    });
    if (Action === 'GetCallerIdentity') return answer(`<Account>111111111111</Account><Arn>${role('any')}</Arn>`);
    const { payload } = await jwtVerify(WebIdentityToken!, keys, { issuer: team.url, audience: 'sts.amazonaws.com' });
    signIns.add(`${payload.sub} as ${RoleArn}`);
    const key = '<AccessKeyId>a</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>';
    return answer(`<Credentials>${key}<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>`);
  });
  onTestFinished(sts.stop);
  await fence.admit(sts.url);

  await team.admin('PUT', '/api/projects/shop', {});
  await team.admin('POST', STACKS, { name: 'prod', requiresApproval: false });
  await team.admin('PUT', '/api/environments/aws', {
    stacks: ['shop/prod'],
    identity: { aws: { role: role('deploy'), previewRole: role('read') } },
    variables: {
      AWS_ACCESS_KEY_ID: { value: 'a' },
      AWS_SECRET_ACCESS_KEY: { value: 's' },
    },
  });
  const project = remoteProject(team, program(sts.url), { 'stacks/prod.yaml': 'environments: [aws]\n' });
  const { status, stderr } = await project.run('up --remote --yes --stack prod');
  expect(status, stderr).toBe(0);
  expect([...signIns]).toEqual([
    `stack:shop/prod:operation:preview as ${role('read')}`,
    `stack:shop/prod:operation:up as ${role('deploy')}`,
  ]);
});
