import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, openAws } from '../../stdlib/aws/open-aws.js';
import { envWith, KEYS, provider, ROLE, stsError, stubAws } from './stubs.js';

const MINUTE = 60_000;
const assuming = (endpoint: string, more = {}) =>
  provider(envWith(KEYS), { region: 'eu-west-1', endpoint, assumeRole: { roleArn: ROLE, ...more } });

test("the provider works as the role, and its place is the role's account", async () => {
  const { url, requests } = await stubAws();
  const harness = await assuming(url, { sessionName: 'ci', externalId: 'acme', durationSeconds: 900 });
  expect(harness.connection.place.account).toBe('222222222222');
  expect(requests).toMatchObject([
    {
      signer: 'from-env eu-west-1',
      form: { RoleArn: ROLE, RoleSessionName: 'ci', ExternalId: 'acme', DurationSeconds: '900' },
    },
    { action: 'GetCallerIdentity', signer: 'role-1 eu-west-1', headers: { 'x-amz-security-token': 't' } },
  ]);
});

test('the role is renewed once, before it expires, and a failed renewal matters only after that', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  let denied = false;
  const { url, requests, role } = await stubAws(({ action }) =>
    denied && action === 'AssumeRole' ? stsError(403, 'AccessDenied') : undefined,
  );
  const harness = await assuming(url);
  const keyAfter = async (minutes: number) => {
    vi.setSystemTime(Date.now() + minutes * MINUTE);
    await Promise.all([1, 2, 3].map(() => harness.lookup('sts:CallerIdentity')));
    return requests.at(-1)?.signer?.split(' ')[0];
  };
  expect(requests[0]?.form).toMatchObject({ RoleSessionName: 'drystone', DurationSeconds: '3600' });
  expect([await keyAfter(50), await keyAfter(6), role.granted]).toEqual(['role-1', 'role-2', 2]);
  denied = true;
  expect(await keyAfter(56)).toBe('role-2');
  expect(await failureOf(keyAfter(5))).toMatchObject({
    code: 'no-credentials',
    message: expect.stringContaining(ROLE),
  });
});

test('a sandbox ignores the role', async () => {
  const { harness } = await openAws({ config: { assumeRole: { roleArn: ROLE } } });
  expect(harness.connection.place.account).toBe('123456789012');
});
