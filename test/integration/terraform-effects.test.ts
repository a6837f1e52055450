// What a change does to other objects, what holds data, and what counts as a change made outside.
import { describe, expect, test } from 'vitest';
import type { StackEvent } from '../../src/index.js';
import { awsOnMoto, policy, READ, resource, TRUST } from '../support/aws-on-moto.js';
import { runCli } from '../support/cli.js';
import { writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';
import { terraformProject } from '../support/terraform-project.js';

const aws = awsOnMoto();

const WITH_ACCOUNT = { skip_requesting_account_id: false };

const roleWithPolicy = (path = '/', options?: object, role = '${role.name}') => ({
  role: resource('aws_iam_role', { name: 'app', path, assume_role_policy: TRUST, force_detach_policies: true }),
  read: resource(
    'aws_iam_role_policy',
    { role, name: 'read', policy: READ },
    { dependsOn: role === 'app' ? undefined : [], ...options },
  ),
});
const policiesOfRole = () => aws.query('iam', 'ListRolePolicies', { RoleName: 'app' });

describe('what lives inside a replaced object', () => {
  test('is replaced with it, and its protection counts', async () => {
    const project = aws.project(roleWithPolicy('/', { protect: true }), { tables: 'off' });
    await project.up();
    expect((await project.write(roleWithPolicy('/new/', { protect: true })).refusal()).message).toContain(
      'read is protected, and this plan would replace it: it lives inside role',
    );
    await project.write(roleWithPolicy()).up();
    expect(actionsOf(await project.write(roleWithPolicy('/new/')).up())).toEqual(['replace role', 'replace read']);
    expect(await policiesOfRole()).toContain('read');

    await project.write(roleWithPolicy('/new/', {}, 'app')).up();
    expect(actionsOf(await project.write(roleWithPolicy('/', {}, 'app')).up())).toEqual([
      'replace role',
      'replace read',
    ]);
    expect(await policiesOfRole()).toContain('read');
  });

  test('comes back after --replace of a repository and a bucket, and is not touched by a sibling', async () => {
    const all = {
      images: resource('aws_ecr_repository', { name: 'images' }),
      pull: resource('aws_ecr_repository_policy', {
        repository: '${images.name}',
        policy: policy({ Action: 'ecr:ListImages', Principal: '*' }),
      }),
      bucket: resource('aws_s3_bucket', { bucket: 'files', force_destroy: true }),
      block: resource('aws_s3_bucket_public_access_block', { bucket: '${bucket.bucket}', block_public_acls: true }),
      page: resource('aws_s3_object', { bucket: '${block.bucket}', key: 'a', content: 'text' }),
    };
    const project = aws.project(all);
    await project.up();
    const report = await project.up({ replace: ['images', 'bucket'], allowDataLoss: ['images', 'bucket'] });
    expect(actionsOf(report)).toEqual(Object.keys(all).map((name) => `replace ${name}`));
    expect(await aws.http('s3', 'GET', '/files/a')).toBe('text');
    expect(
      await aws.json('ecr', 'AmazonEC2ContainerRegistry_V20150921.GetRepositoryPolicy', { repositoryName: 'images' }),
    ).toHaveProperty('policyText');
    const sibling = await (await project.open()).preview({ replace: ['block'] });
    expect([actionsOf(sibling), sibling.atRisk]).toEqual([['replace block'], undefined]);
  });

  test('is not something that merely has the same name, or uses it in a property that can change', async () => {
    const web = (description: string) => ({
      group: resource('aws_security_group', { name: 'app', description }),
      template: resource('aws_launch_template', { name: 'app', vpc_security_group_ids: ['${group.id}'] }),
      logs: resource('aws_cloudwatch_log_group', { name: 'app', tags: { group: '${group.id}' } }),
    });
    const project = aws.project(web('old'));
    await project.up();
    const plan = await project.write(web('new')).preview();
    expect([actionsOf(plan), plan.atRisk]).toEqual([['replace group', 'update template', 'update logs'], undefined]);
  });

  test('is only warned of if it may hold data, and is created again if it went', async () => {
    const project = aws.project(
      {
        group: resource('aws_cloudwatch_log_group', { name: 'app' }),
        stream: resource('aws_cloudwatch_log_stream', { log_group_name: '${group.name}', name: 'web' }),
      },
      { tables: 'off' },
    );
    await project.up();
    const report = await project.up({ replace: ['group'], allowDataLoss: ['group'] });
    expect(actionsOf(report)).toEqual(['replace group']);
    expect(report.atRisk).toEqual([
      { address: 'stream', type: 'aws_cloudwatch_log_stream', parent: 'group', possibleDataLoss: true },
    ]);
    expect(report.diagnostics).toMatchObject([
      { code: 'parent-replaced' },
      { message: expect.stringContaining('created again') },
    ]);
    expect(
      (await aws.json('logs', 'Logs_20140328.DescribeLogStreams', { logGroupName: 'app' })).logStreams,
    ).toHaveLength(1);
  });

  test('a new key pair does not replace its instance, whose guards count all the same', async () => {
    const key = (letter: string) => `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${letter.repeat(43)}`;
    const ami = /<imageId>(.*?)</.exec(await aws.query('ec2', 'DescribeImages'))![1];
    const server = (letter: string, options?: object) => ({
      key: resource('aws_key_pair', { key_name: 'admin', public_key: key(letter) }),
      server: resource('aws_instance', { ami, instance_type: 't3.micro', key_name: '${key.key_name}' }, options),
    });
    const project = aws.project(server('A'));
    await project.up();
    const instances = async () => (await aws.query('ec2', 'DescribeInstances')).match(/<instanceId>.*?</g);
    const before = await instances();
    expect(codesOf(await project.write(server('B', { protect: true })).refusal({ allowDataLoss: true }))).toEqual([
      'protected',
    ]);
    expect(codesOf(await project.write(server('B')).refusal())).toEqual(['parent-replaced', 'data-loss']);
    expect(actionsOf(await project.up({ allowDataLoss: ['server'] }))).toEqual(['replace key']);
    expect(await instances()).toEqual(before);
    expect(codesOf(await project.write({}).refusal())).toEqual(['data-loss']);
  });
});

describe('the check at the end of a run', () => {
  test('puts back what a delete took from another resource', async () => {
    const member = resource('aws_iam_user_group_membership', { user: '${user.name}', groups: ['${group.name}'] });
    const rest = {
      user: resource('aws_iam_user', { name: 'ann' }),
      group: resource('aws_iam_group', { name: 'staff' }),
      one: member,
    };
    const project = aws.project({ ...rest, two: member });
    await project.up();
    expect((await project.write(rest).up()).diagnostics).toMatchObject([{ severity: 'warning', address: 'one' }]);
    expect(await aws.query('iam', 'ListGroupsForUser', { UserName: 'ann' })).toContain('staff');
  });

  test('fails if the cloud does not keep what the program says', async () => {
    const project = aws.project({
      role: resource('aws_iam_role', { name: 'app', assume_role_policy: TRUST, description: 'wanted' }),
    });
    aws.gate.rewrite = (text) => text.replace('>wanted<', '>other<');
    const { diagnostics } = await project.refusal();
    expect(diagnostics.at(-1)).toMatchObject({
      code: 'not-settled',
      severity: 'error',
      message: expect.stringContaining('in description'),
    });
  });

  test('does not make anew what held data and went for no reason that the plan showed', async () => {
    const logs = (team: string) => resource('aws_cloudwatch_log_group', { name: 'app', tags: { team } });
    const project = aws.project({ logs: logs('red'), user: resource('aws_iam_user', { name: 'ann' }) });
    await project.up();
    let deleted: Promise<unknown> | undefined;
    const tell = (event: StackEvent) => {
      if (event.type === 'step-finished' && event.address === 'logs')
        deleted = aws.json('logs', 'Logs_20140328.DeleteLogGroup', { logGroupName: 'app' });
    };
    aws.gate.intercept = async () => void (await deleted);
    const stack = await project.write({ logs: logs('blue') }).open({ host: { tell } });
    expect((await failure(stack.up())).message).toContain('logs is gone, which the plan did not show');
  });

  test('does not take what changed outside before the run for its own effect, or a namesake for its own object', async () => {
    const user = resource('aws_iam_user', { name: 'ann' });
    const note = (value: string) => resource('aws_ssm_parameter', { name: 'note', type: 'String', value });
    const project = aws.project({ ...roleWithPolicy(), user });
    await project.up();
    await aws.query('iam', 'PutRolePolicy', { RoleName: 'app', PolicyName: 'extra', PolicyDocument: READ });
    const stack = await project.write({ ...roleWithPolicy(), user, note: note('${role.arn}') }).open();
    await stack.up({ refresh: false });
    expect((await stack.drift()).drift).toMatchObject([{ address: 'role' }]);

    await aws.query('iam', 'DeleteUser', { UserName: 'ann' });
    await aws.query('iam', 'CreateUser', { UserName: 'ann' });
    project.write({ ...roleWithPolicy(), user, note: note('${user.arn}') });
    expect(codesOf(await failure(stack.up({ refresh: false })))).toEqual(['not-ours']);
  });

  test('never makes a second copy of an object that is only slow to show', async () => {
    const project = aws.project({ old: resource('aws_vpc', { cidr_block: '10.8.0.0/16' }) });
    await project.up();
    project.write({ vpc: resource('aws_vpc', { cidr_block: '10.9.0.0/16' }) });
    const tell = (event: StackEvent) => {
      if (event.type === 'step-finished' && event.action === 'create')
        aws.gate.rewrite = (text) => text.replace(/<vpcSet>.*<\/vpcSet>/s, '<vpcSet/>');
    };
    expect(codesOf(await failure((await project.open({ host: { tell } })).up()))).toEqual(['not-settled']);
    aws.gate.rewrite = undefined;
    expect((await project.up()).changes).toEqual([]);
    expect((await aws.query('ec2', 'DescribeVpcs')).match(/<vpcId>/g)).toHaveLength(2);
  });
});

describe('drift', () => {
  test('is not what a child did to its parent, and is every outside change to a setting', async () => {
    const project = aws.project(roleWithPolicy());
    await (await project.open()).up();
    const drift = () => runCli(project.dir, ['drift'], { env: project.env });
    expect((await drift()).status).toBe(0);

    await aws.query('iam', 'PutRolePolicy', { RoleName: 'app', PolicyName: 'extra', PolicyDocument: READ });
    await aws.query('iam', 'UpdateRole', { RoleName: 'app', Description: 'by hand', MaxSessionDuration: '3600' });
    const { status, stdout } = await drift();
    expect(status).toBe(2);
    expect(stdout).toMatch(/description +\(not set\) -> "by hand"\n/);
    expect(stdout).toMatch(/inline_policy\[0\]\.name .*"extra" +up leaves this as it is/);
    const { drift: shown } = await (await project.open()).up();
    expect(shown[0]!.diff.map(({ left }) => left)).toEqual([undefined, true, true]);
    expect(await policiesOfRole()).toContain('extra');
  });

  test('is not a read-only value that moves by itself', async () => {
    const given = {
      DBInstanceIdentifier: 'db',
      Engine: 'postgres',
      DBInstanceClass: 'db.t3.micro',
      AllocatedStorage: '20',
    };
    await aws.query('rds', 'CreateDBInstance', {
      ...given,
      MasterUsername: 'admin',
      MasterUserPassword: 'a-long-password',
    });
    const properties = { identifier: 'db', engine: 'postgres', instance_class: 'db.t3.micro' };
    const stack = await aws
      .project({ db: resource('aws_db_instance', properties, { import: 'db', ignoreChanges: ['*'] }) })
      .open();
    await stack.up();
    aws.gate.rewrite = (text) =>
      text.replace(
        /<LatestRestorableTime>.*?<\/LatestRestorableTime>/,
        '<LatestRestorableTime>2031-01-01T00:00:00Z</LatestRestorableTime>',
      );
    expect((await stack.refresh()).drift).toEqual([]);
    expect(await stack.evaluate('db.latest_restorable_time')).toMatch(/^2031/);
  });

  test.each([true, false])('is not a change of the default tags (skip_requesting_account_id %s)', async (skip) => {
    const settings = (team: string) => ({ skip_requesting_account_id: skip, default_tags: { tags: { team } } });
    const resources = { vpc: resource('aws_vpc', { cidr_block: '10.0.0.0/16', tags: { Name: 'main' } }) };
    const project = aws.project(resources, { config: settings('red') });
    await project.up();
    const { changes, drift } = await project.write(resources, settings('blue')).up();
    expect(drift).toEqual([]);
    expect(changes).toMatchObject([
      { action: 'update', diff: [{ path: 'tags_all.team', before: 'red', after: 'blue' }] },
    ]);
  });
});

test('a plan shows the default that takes the place of a removed property', async () => {
  const role = (more: object) => ({
    role: resource('aws_iam_role', { name: 'app', assume_role_policy: TRUST, ...more }),
  });
  const project = aws.project(role({ max_session_duration: 7200, tags: { a: 'b' } }));
  await project.up();
  expect((await project.write(role({ tags: { a: 'c' } })).preview()).changes[0]!.diff).toMatchObject([
    { path: 'tags.a', before: 'b', after: 'c' },
    { path: 'max_session_duration', before: 7200, after: 3600 },
  ]);
});

test('ignoreChanges follows the items of a set by what they are', async () => {
  const rule = (port: number, range: string) => ({
    from_port: port,
    to_port: port,
    protocol: 'tcp',
    cidr_blocks: [range],
  });
  const group = (...ingress: object[]) => ({
    group: resource('aws_security_group', { name: 'web', ingress }, { ignoreChanges: ['ingress[*].cidr_blocks'] }),
  });
  const project = aws.project(group(rule(443, '0.0.0.0/0')));
  await project.up();
  await project.write(group(rule(22, '10.0.0.0/8'), rule(443, '192.0.2.0/24'))).up();
  const described = await aws.query('ec2', 'DescribeSecurityGroups', { 'GroupName.1': 'web' });
  const rules = [...described.matchAll(/<fromPort>(\d+)<.*?<cidrIp>(.*?)</gs)].map(
    ([, port, range]) => `${port} ${range}`,
  );
  expect(rules.sort()).toEqual(['22 10.0.0.0/8', '443 0.0.0.0/0']);

  const unclear = await project.write(group(rule(22, '10.1.0.0/16'), rule(22, '10.2.0.0/16'))).refusal();
  expect(unclear.diagnostics).toMatchObject([
    { code: 'invalid-option', message: expect.stringContaining('which is which') },
  ]);
});

describe('data', () => {
  test('is guarded where it is known, named where it is not, and allowed by address', async () => {
    await aws.json('sqs', 'AmazonSQS.CreateQueue', { QueueName: 'jobs' });
    // It is imported, since the provider waits long for a new one. The address is only a name, and is never called.
    const QueueUrl = 'https://sqs.us-east-1.amazonaws.com/123456789012/jobs';
    const project = aws.project(
      {
        queue: resource('aws_sqs_queue', { name: 'jobs' }, { import: QueueUrl, ignoreChanges: ['*'] }),
        catalog: resource('aws_glue_catalog_database', { name: 'sales' }),
        bus: resource('aws_cloudwatch_event_bus', { name: 'events' }),
        given: resource('aws_ssm_parameter', { name: 'given', type: 'String', value: 'x' }),
        filled: resource(
          'aws_ssm_parameter',
          { name: 'filled', type: 'String', value: 'x' },
          { ignoreChanges: ['value'] },
        ),
      },
      { tables: 'off', config: WITH_ACCOUNT },
    );
    await project.up();
    const up = (...flags: string[]) => runCli(project.write({}).dir, ['up', '--yes', ...flags], { env: project.env });
    const refused = await up('--json', '--allow-data-loss=catalog');
    expect(refused.json.diagnostics.map(({ code, address }: any) => `${code} ${address}`).sort()).toEqual([
      'data-loss filled',
      'data-loss queue',
    ]);

    const some = await up('--target=catalog', '--target=bus', '--target=given', '--allow-data-loss=catalog');
    expect(some.status).toBe(0);
    expect(some.stdout).toMatch(/bus .*\n.*\n +it is not known whether it holds data/);
    expect(some.stdout.match(/not known whether|DELETES ITS DATA/g)).toHaveLength(2);
  });

  test('the option holdsData overrules, and false takes a deployment of its own', async () => {
    const catalog = (name: string, holdsData?: boolean) => ({
      it: resource('aws_glue_catalog_database', { name }, { holdsData }),
    });
    const project = aws.project(catalog('one'), { config: WITH_ACCOUNT });
    await project.up();
    expect(codesOf(await project.write(catalog('two', false)).refusal())).toEqual(['data-loss']);
    expect((await project.write(catalog('one', false)).up()).changes).toMatchObject([
      { diff: [{ path: 'options.holdsData', after: false }] },
    ]);
    expect(codesOf(await project.write(catalog('two', true)).refusal())).toEqual(['data-loss']);
    expect(actionsOf(await project.write({}).up())).toEqual(['delete it']);
  });
});

test('a file that the provider reads by itself cannot be swapped after the plan', async () => {
  const project = terraformProject(aws.env, {
    name: 'test',
    providers: { files: { source: 'terraform:hashicorp/local' } },
    resources: { copy: resource('local_file', { filename: 'copy.txt', source: 'original.txt' }) },
  });
  const fill = (text: string) => writeFiles(project.dir, { 'original.txt': text });
  fill('reviewed');
  await (await project.open()).preview({ saveTo: 'plan.out' });
  fill('swapped');
  expect((await failure((await project.open()).up({ plan: 'plan.out' }))).message).toContain(
    'a file that copy names is different',
  );
  const ask = async () => (fill('swapped again'), true);
  expect(codesOf(await failure((await project.open({ host: { ask } })).up()))).toEqual(['plan-outdated']);
  fill('reviewed');
  expect(actionsOf(await (await project.open()).up({ plan: 'plan.out' }))).toEqual(['create copy']);
});

test('everyday work on resources that share one name needs no flag and meets no warning', async () => {
  const first = {
    bucket: resource('aws_s3_bucket', { bucket: 'app' }),
    topic: resource('aws_sns_topic', { name: 'app' }),
    role: resource('aws_iam_role', { name: 'app', assume_role_policy: TRUST }),
    shared: resource('aws_iam_policy', { name: 'app', policy: READ }),
    logs: resource('aws_cloudwatch_log_group', { name: 'app' }),
    vpc: resource('aws_vpc', { cidr_block: '10.0.0.0/16' }),
    gateway: resource('aws_internet_gateway', { vpc_id: '${vpc.id}' }),
  };
  const bucket = '${bucket.id}';
  const later = {
    encryption: resource('aws_s3_bucket_server_side_encryption_configuration', {
      bucket,
      rule: { apply_server_side_encryption_by_default: { sse_algorithm: 'AES256' } },
    }),
    block: resource('aws_s3_bucket_public_access_block', { bucket, block_public_acls: true }),
    notify: resource('aws_s3_bucket_notification', {
      bucket,
      topic: { topic_arn: '${topic.arn}', events: ['s3:ObjectCreated:*'] },
    }),
    publish: resource('aws_sns_topic_policy', {
      arn: '${topic.arn}',
      policy: policy({ Action: 'SNS:Publish', Principal: '*', Resource: '${topic.arn}' }),
    }),
    attach: resource('aws_iam_role_policy_attachment', { role: '${role.name}', policy_arn: '${shared.arn}' }),
    inline: resource('aws_iam_role_policy', { role: '${role.name}', name: 'app', policy: READ }),
    way: resource('aws_route', {
      route_table_id: '${vpc.main_route_table_id}',
      destination_cidr_block: '0.0.0.0/0',
      gateway_id: '${gateway.id}',
    }),
  };
  const project = aws.project(first);
  const reports = [
    await project.up(),
    await project.write({ ...first, ...later }).up(),
    await project.write(first).up(),
  ];
  expect(reports.flatMap(({ diagnostics }) => diagnostics)).toEqual([]);
  expect(reports.map(({ changes }) => changes.length)).toEqual([7, 7, 7]);
});
