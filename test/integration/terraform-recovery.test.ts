// SIGKILL in the middle of a provider's call, and the next run.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { awsOnMoto, READ, resource } from '../support/aws-on-moto.js';
import { spawnCli } from '../support/cli.js';
import { readFiles } from '../support/folder.js';
import { actionsOf, codesOf } from '../support/project.js';

const aws = awsOnMoto();
const replies = () => join(aws.env.XDG_CACHE_HOME!, 'drystone/replies');
const allGone = () => vi.waitUntil(() => aws.fence.running().length === 0, { timeout: 60_000, interval: 100 });
const queues = async () => (await aws.json('sqs', 'AmazonSQS.ListQueues')).QueueUrls;

/** Kills `up` at a request. If the computer is `lost`, the provider dies too, and its kept replies go. */
async function killAt(project: ReturnType<typeof aws.project>, action: string, moment: string, lost?: 'lost') {
  const { child, result } = spawnCli(project.dir, ['up', '--yes'], { env: project.env });
  aws.gate.intercept = async (...seen) => {
    if (seen.join() !== `${action},${moment}`) return undefined;
    aws.gate.intercept = undefined;
    child.kill('SIGKILL');
    await result;
    if (!lost) return undefined;
    for (const pid of aws.fence.running()) process.kill(pid, 'SIGKILL');
    return 'Lost';
  };
  expect((await result).signal).toBe('SIGKILL');
  if (!lost) return;
  await allGone();
  rmSync(replies(), { recursive: true });
}

test('the reply of a create that was still running is kept, encrypted, and the provider then ends', async () => {
  const project = aws.project({ queue: resource('aws_sqs_queue', { name_prefix: 'jobs-' }) }, { tables: 'off' });
  await killAt(project, 'CreateQueue', 'late');
  const notices: string[] = [];
  const stack = await project.open({
    host: { tell: (event) => void (event.type === 'notice' && notices.push(event.code)) },
  });
  expect((await stack.up()).changes).toEqual([]);
  expect(notices).toContain('earlier-call');
  expect(await stack.state.list()).toEqual([
    expect.objectContaining({ id: expect.stringContaining((await queues())[0].split('/').at(-1)) }),
  ]);
  expect(await queues()).toHaveLength(1);

  const kept = Object.values(readFiles(replies())).map((text) => Buffer.from(text.split('\n')[2]!, 'base64'));
  expect(kept.map((bytes) => bytes.length > 100 && !bytes.includes('jobs-'))).toEqual([true]);
  await allGone();
  rmSync(replies(), { recursive: true });
});

test('a run that ends by itself leaves no reply behind', async () => {
  await aws.project({ user: resource('aws_iam_user', { name: 'ann' }) }).up();
  expect(readdirSync(replies())).toEqual([]);
});

test.each([
  ['an identity', 'aws_iam_user', { name: 'bob' }, 'CreateUser'],
  ['a guessed id', 'aws_iam_user_policy', { user: 'ann', name: 'read', policy: READ }, 'PutUserPolicy'],
  ['a data source', 'aws_sns_topic', { name: 'news' }, 'CreateTopic'],
])('without the reply, the object is found by %s and finished', async (_, type, properties, action) => {
  await aws.query('iam', 'CreateUser', { UserName: 'ann' });
  const project = aws.project({ it: resource(type, properties) }, { tables: 'off' });
  await killAt(project, action, 'late', 'lost');
  expect((await project.up()).changes).toMatchObject([{ action: 'update', reasons: ['its create did not finish'] }]);
});

test('a create that never arrived is made again', async () => {
  const project = aws.project({ user: resource('aws_iam_user', { name: 'ann' }) });
  await killAt(project, 'CreateUser', 'early', 'lost');
  expect(actionsOf(await project.up())).toEqual(['create user']);
});

test('an id that the service chooses takes a mark, or else a person', async () => {
  const vpc = { vpc: resource('aws_vpc', { cidr_block: '10.9.0.0/16' }) };
  const marked = aws.project(vpc, { provider: { markObjects: true } });
  await killAt(marked, 'CreateVpc', 'late', 'lost');
  expect(actionsOf(await marked.up())).toEqual(['update vpc']);
  expect((await marked.up({ replace: ['vpc'] })).diagnostics).toEqual([]);
  const described = await aws.query('ec2', 'DescribeVpcs');
  expect([described.match(/<vpcId>/g)!.length, described.includes('drystone')]).toEqual([2, false]);

  const unmarked = aws.project(vpc);
  await killAt(unmarked, 'CreateVpc', 'late', 'lost');
  expect(codesOf(await unmarked.refusal())).toEqual(['outcome-unknown']);
});

test('a queue with a generated name is found by its mark', async () => {
  const project = aws.project(
    { queue: resource('aws_sqs_queue', { name_prefix: 'jobs-' }) },
    { provider: { markObjects: true } },
  );
  await killAt(project, 'CreateQueue', 'late', 'lost');
  expect(actionsOf(await project.preview())).toEqual(['update queue']);
});

test.each([undefined, 'lost'] as const)('a rename in place is followed (%s)', async (lost) => {
  const project = aws.project({ user: resource('aws_iam_user', { name: 'ann' }) });
  await project.up();
  await killAt(project.write({ user: resource('aws_iam_user', { name: 'anna' }) }), 'UpdateUser', 'late', lost);
  expect((await project.up()).summary).toMatchObject({ create: 0, replace: 0 });
  expect(await (await project.open()).state.list()).toMatchObject([{ id: 'anna' }]);
});
