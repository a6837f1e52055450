// What handlers, people and other resources do to an object besides what the program asks for.
import { expect, test } from 'vitest';
import { unmet } from '../../../../stdlib/providers/aws/cloud-control/respelled.js';
import { withForeign } from '../../../../stdlib/providers/aws/cloud-control/shared-lists.js';
import { strictCloud } from './strict-cloud.js';

test('only a spelling counts as the value that was sent', () => {
  const sent = { Name: 'Db', Key: 'arn:key/a', Ids: ['A', 'b'], Size: 1, Mode: 'on', Rules: ['a'], Gone: 'x' };
  const told = { Name: 'db', Key: 'a', Ids: ['b', 'a'], Size: 1.5, Mode: 'off', Rules: ['a', 'b'] };
  expect(unmet(sent, told)).toEqual(['Size', 'Mode', 'Rules', 'Gone']);
});

test('a value that a handler ignores is told, and stays in the plan', async () => {
  const cloud = await strictCloud();
  const stubborn = { reports: { DelaySeconds: 1 } };
  cloud.write({ it: { type: 'AWS::SQS::Queue', properties: { DelaySeconds: 5 } } });
  const created = await cloud.run((stack) => stack.up(), stubborn);
  expect(created.status).toBe('done');
  expect(JSON.stringify(cloud.events)).toContain('does not report DelaySeconds');
  const { status, diagnostics } = await cloud.run((stack) => stack.up(), stubborn);
  expect([status, diagnostics[0]?.message]).toEqual(['failed', expect.stringContaining('not report DelaySeconds')]);
  expect((await cloud.run((stack) => stack.preview(), stubborn)).summary.update).toBe(1);
});

test("an update keeps the password that a user has chosen, and waits out a handler's conflict", async () => {
  const cloud = await strictCloud();
  const user = (Password: string, Path: string) => ({
    it: { type: 'AWS::IAM::User', properties: { Path, LoginProfile: { Password, PasswordResetRequired: true } } },
  });
  await cloud.up(user('first-word', '/a/'));
  const { key, model } = cloud.objects()[0]!;
  const LoginProfile = { Password: 'their-own', PasswordResetRequired: false };
  cloud.storage.set(key, { ...model, LoginProfile });
  const failures = [{ code: 'ResourceConflict', afterEffect: false }];
  await cloud.up(user('first-word', '/b/'), { failure: () => failures.pop() });
  expect(cloud.objects()[0]!.model).toMatchObject({ Path: '/b/', LoginProfile });
  await cloud.up(user('second-word', '/b/'));
  expect(cloud.objects()[0]!.model.LoginProfile).toEqual({ Password: 'second-word', PasswordResetRequired: true });
});

test('a shared list keeps the items that the program never set', async () => {
  const cloud = await strictCloud();
  const rule = (port: number) => ({ IpProtocol: 'tcp', FromPort: port, ToPort: port, CidrIp: '10.0.0.0/8' });
  const group = (SecurityGroupIngress?: object[], SecurityGroupEgress?: object[]) => ({
    it: {
      type: 'AWS::EC2::SecurityGroup',
      properties: { GroupDescription: 'a', SecurityGroupIngress, SecurityGroupEgress },
    },
  });
  const model = () => cloud.objects()[0]!.model;
  await cloud.up(group([rule(80)]));
  cloud.storage.set(cloud.objects()[0]!.key, {
    ...model(),
    SecurityGroupIngress: [rule(22), rule(80)],
    SecurityGroupEgress: [{ IpProtocol: '-1', CidrIp: '0.0.0.0/0' }],
  });
  expect(await cloud.preview(group([rule(80)]))).toMatchObject({ changes: [], drift: [] });
  expect((await cloud.up(group([rule(443)], [rule(53)]))).status).toBe('done');
  expect(model()).toMatchObject({ SecurityGroupIngress: [rule(443), rule(22)], SecurityGroupEgress: [rule(53)] });
  await cloud.up(group());
  expect(model().SecurityGroupIngress).toEqual([rule(22)]);

  const from = (peer: object) => ({ SecurityGroupIngress: [{ IpProtocol: 'tcp', FromPort: 1, ToPort: 1, ...peer }] });
  const [byId, byName] = [from({ SourceSecurityGroupId: 'sg-1' }), from({ SourceSecurityGroupName: 'web' })];
  expect(withForeign('AWS::EC2::SecurityGroup', byId, byName, {})).toEqual({});
});
