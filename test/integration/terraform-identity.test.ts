// Which objects are the same thing, and what follows from that for renames, replacements and creates.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { awsOnMoto, policy, READ, resource, TRUST } from '../support/aws-on-moto.js';
import { writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';
import { terraformProject } from '../support/terraform-project.js';

const aws = awsOnMoto();
const bucket = resource('aws_s3_bucket', { bucket: 'files', force_destroy: true });
const parameter = (name: string, value = 'ours', options?: object) =>
  resource('aws_ssm_parameter', { name, type: 'String', value }, options);
const valueOf = async (Name: string) => (await aws.json('ssm', 'AmazonSSM.GetParameter', { Name })).Parameter?.Value;
const importIn = (hint = '') => JSON.parse(/import: (".*")/.exec(hint)![1]!);

describe('a rename with no alias', () => {
  test('stops where the identity comes from the inputs, with no table', async () => {
    const pages = (options?: object) =>
      resource('aws_s3_object', { bucket: '${bucket.id}', key: '${each.key}', content: 'x' }, options, {
        forEach: ['a', 'b'],
      });
    const project = aws.project({ bucket, pages: pages() }, { tables: 'off' });
    await project.up();
    const { diagnostics } = await project.write({ bucket, site: pages() }).refusal();
    expect(diagnostics.map(({ rename }) => rename)).toEqual([
      { from: 'pages[a]', to: 'site[a]' },
      { from: 'pages[b]', to: 'site[b]' },
    ]);
    const moved = await project.write({ bucket, site: pages({ aliases: ['pages'] }) }).up();
    expect(actionsOf(moved)).toEqual(['move site[a]', 'move site[b]']);
  });

  test("stops where the old object's id is made of the new one's properties", async () => {
    const catalog = (description: string) =>
      resource('aws_glue_catalog_database', { name: 'sales', catalog_id: '123456789012', description });
    const project = aws.project({ old: catalog('one') }, { tables: 'off' });
    await project.up();
    const { diagnostics } = await project.write({ renamed: catalog('two') }).refusal({ allowDataLoss: true });
    expect(diagnostics).toMatchObject([{ severity: 'error', rename: { from: 'old', to: 'renamed' } }]);
  });

  test('deletes before it creates where nothing tells', async () => {
    const people = (key: string) => ({
      user: resource('aws_iam_user', { name: 'ann' }),
      group: resource('aws_iam_group', { name: 'staff' }),
      member: resource(
        'aws_iam_user_group_membership',
        { user: '${user.name}', groups: ['${group.name}'] },
        {},
        { forEach: [key] },
      ),
    });
    const project = aws.project(people('old'));
    await project.up();
    const calls: string[] = [];
    aws.gate.intercept = (action, moment) =>
      void (/User(To|From)Group/.test(action) && calls.push(`${action} ${moment}`));
    await project.write(people('new')).up();
    expect(calls).toEqual([
      'RemoveUserFromGroup early',
      'RemoveUserFromGroup late',
      'AddUserToGroup early',
      'AddUserToGroup late',
    ]);
    expect(await aws.query('iam', 'ListGroupsForUser', { UserName: 'ann' })).toContain('staff');
  });
});

describe('objects with one id under two parents', () => {
  test('permissions are deleted, imported and replaced each by itself', async () => {
    const permit = (name: string, options?: object) =>
      resource(
        'aws_lambda_permission',
        {
          function_name: name,
          statement_id: 'events',
          action: 'lambda:InvokeFunction',
          principal: 'events.amazonaws.com',
        },
        options,
      );
    await aws.query('iam', 'CreateRole', { RoleName: 'run', AssumeRolePolicyDocument: TRUST });
    const zip = 'UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA==';
    for (const FunctionName of ['one', 'two']) {
      const Role = 'arn:aws:iam::123456789012:role/run';
      const body = { FunctionName, Role, Runtime: 'python3.12', Handler: 'a.b', Code: { ZipFile: zip } };
      await aws.http('lambda', 'POST', '/2015-03-31/functions', JSON.stringify(body));
    }
    const policyOf = (name: string) => aws.http('lambda', 'GET', `/2015-03-31/functions/${name}/policy`);
    const project = aws.project({ one: permit('one'), two: permit('two') });
    await project.up();
    await project.up({ replace: ['two'] });
    expect([await policyOf('one'), await policyOf('two')]).toEqual([0, 1].map(() => expect.stringContaining('events')));

    await (await project.open()).state.forget('two');
    const id = importIn((await project.refusal()).diagnostics[0]!.hint);
    expect(id).toBe('two/events');
    expect(actionsOf(await project.write({ one: permit('one'), two: permit('two', { import: id }) }).up())).toEqual([
      'import two',
    ]);

    const { summary } = await project.write({ one: permit('one') }).up();
    expect([summary.delete, summary.forget]).toEqual([1, undefined]);
    expect(await policyOf('two')).not.toContain('events');
    expect(await policyOf('one')).toContain('events');
  });

  test('log streams, which have no identity schema, are told apart with no table', async () => {
    const logs = (...streams: string[]) => ({
      groups: resource('aws_cloudwatch_log_group', { name: '${each.key}' }, {}, { forEach: ['a', 'b'] }),
      streams: resource(
        'aws_cloudwatch_log_stream',
        { log_group_name: '${groups[each.key].name}', name: 'web' },
        {},
        { forEach: streams },
      ),
    });
    const project = aws.project(logs('a', 'b'), { tables: 'off' });
    await project.up();
    expect((await project.write(logs('a')).up()).changes).toMatchObject([{ action: 'delete', possibleDataLoss: true }]);
    const count = async (logGroupName: string) =>
      (await aws.json('logs', 'Logs_20140328.DescribeLogStreams', { logGroupName })).logStreams.length;
    expect([await count('a'), await count('b')]).toEqual([1, 0]);
  });
});

describe('the order of a replacement', () => {
  test('a name that is taken is refused before anything is deleted, and a free one is created first', async () => {
    await aws.json('ssm', 'AmazonSSM.PutParameter', { Name: 'taken', Type: 'String', Value: 'theirs' });
    const project = aws.project({ it: parameter('first') }, { tables: 'off' });
    await project.up();
    expect(codesOf(await project.write({ it: parameter('taken') }).refusal())).toEqual(['already-exists']);
    expect([await valueOf('first'), await valueOf('taken')]).toEqual(['ours', 'theirs']);

    const { changes } = await project.write({ it: parameter('free') }).up();
    expect(changes).toEqual([expect.not.objectContaining({ deleteFirst: true })]);
    expect([await valueOf('first'), await valueOf('free')]).toEqual([undefined, 'ours']);

    project.write({ it: parameter('free', 'ours', { deleteBeforeReplace: false }) });
    expect((await project.up({ replace: ['it'] })).changes).toMatchObject([{ deleteFirst: true }]);
    expect(await valueOf('free')).toBe('ours');
  });

  test('a generated name is created first, and the option decides where nothing tells', async () => {
    const network = (description: string, cidr_block: string, options?: object) => ({
      vpc: resource('aws_vpc', { cidr_block: '10.0.0.0/16' }),
      subnet: resource('aws_subnet', { vpc_id: '${vpc.id}', cidr_block: '10.0.1.0/24' }),
      spare: resource('aws_subnet', { vpc_id: '${vpc.id}', cidr_block }, options),
      group: resource('aws_security_group', { vpc_id: '${vpc.id}', name_prefix: 'web-', description }),
      card: resource('aws_network_interface', { subnet_id: '${subnet.id}', security_groups: ['${group.id}'] }),
    });
    const project = aws.project(network('old', '10.0.2.0/24'), { tables: 'off' });
    await project.up();
    const calls: string[] = [];
    aws.gate.intercept = (action, moment) =>
      void (
        moment === 'late' &&
        /^(Create|Delete)SecurityGroup|^ModifyNetworkInterface/.test(action) &&
        calls.push(action)
      );
    await project.write(network('new', '10.0.2.0/24')).up();
    expect(calls).toEqual(['CreateSecurityGroup', 'ModifyNetworkInterfaceAttribute', 'DeleteSecurityGroup']);

    const order = async (options?: object) =>
      (await project.write(network('new', '10.0.3.0/24', options)).preview()).changes.map(
        ({ deleteFirst }) => deleteFirst,
      );
    expect([await order(), await order({ deleteBeforeReplace: false })]).toEqual([[true], [undefined]]);
  });
});

describe('an object that exists already', () => {
  test.each(['on', 'off'])('is refused, with an import that works (tables %s)', async (tables) => {
    await aws.http('s3', 'PUT', '/files');
    await aws.http('s3', 'PUT', '/files/notes/a.txt', 'theirs');
    const theirPolicy = policy({ Action: 's3:GetObject', Principal: '*', Resource: 'arn:aws:s3:::files/*' });
    await aws.http('s3', 'PUT', '/files?policy', theirPolicy);
    await aws.query('sns', 'CreateTopic', { Name: 'news' });
    await aws.query('iam', 'CreateUser', { UserName: 'ann' });
    await aws.query('iam', 'PutUserPolicy', { UserName: 'ann', PolicyName: 'read', PolicyDocument: READ });
    await aws.query('iam', 'CreatePolicy', { PolicyName: 'shared', PolicyDocument: READ });
    const all = (ids: Record<string, string> = {}) => ({
      object: resource(
        'aws_s3_object',
        { bucket: 'files', key: 'notes/a.txt', content: 'ours' },
        { import: ids.object },
      ),
      rules: resource('aws_s3_bucket_policy', { bucket: 'files', policy: theirPolicy }, { import: ids.rules }),
      topic: resource('aws_sns_topic', { name: 'news', display_name: 'Ours' }, { import: ids.topic }),
      shared: resource('aws_iam_policy', { name: 'shared', policy: READ }, { import: ids.shared }),
      inline: resource('aws_iam_user_policy', { user: 'ann', name: 'read', policy: READ }, { import: ids.inline }),
    });
    const project = aws.project(all(), { tables });
    const { diagnostics } = await project.refusal();
    expect(diagnostics.map(({ code, address }) => `${code} ${address}`)).toEqual(
      Object.keys(all()).map((name) => `already-exists ${name}`),
    );
    expect(await aws.http('s3', 'GET', '/files/notes/a.txt')).toBe('theirs');

    project.write(all(Object.fromEntries(diagnostics.map(({ address, hint }) => [address, importIn(hint)]))));
    expect((await project.up()).summary.import).toBe(5);
  });

  test('is refused although it uses something new, if that is not what it lies in', async () => {
    await aws.http('s3', 'PUT', '/app');
    await aws.http('s3', 'PUT', '/app?policy', READ);
    const grant = policy({ Action: 's3:GetObject', Principal: { AWS: '${role.arn}' }, Resource: 'arn:aws:s3:::app/*' });
    const project = aws.project({
      role: resource('aws_iam_role', { name: 'app', assume_role_policy: TRUST }),
      rules: resource('aws_s3_bucket_policy', { bucket: 'app', policy: grant }),
    });
    expect(codesOf(await project.refusal())).toEqual(['already-exists']);
  });

  test('is our own if only its region changes, and if our create made it before it failed', async () => {
    const project = aws.project({ bucket });
    await project.up();
    const moved = await project.write({ bucket }, { region: 'eu-west-1' }).preview();
    expect(moved.changes).toMatchObject([{ action: 'replace', deleteFirst: true }]);

    const other = aws.project({ user: resource('aws_iam_user', { name: 'ann' }) });
    aws.gate.intercept = async (action) => {
      if (action !== 'CreateUser') return undefined;
      await aws.query('iam', 'CreateUser', { UserName: 'ann' });
      return 'AccessDenied';
    };
    await other.refusal();
    expect(await (await other.open()).state.list()).toMatchObject([{ id: 'ann', status: 'incomplete' }]);
  });

  test('is refused at its turn, where the plan did not know its name', async () => {
    await aws.json('sqs', 'AmazonSQS.CreateQueue', { QueueName: 'taken' });
    const project = aws.project({
      vpc: resource('aws_vpc', { cidr_block: '10.0.0.0/16' }),
      queue: resource('aws_sqs_queue', { name: "${$length(vpc.id) > 0 ? 'taken' : 'other'}" }),
    });
    const { report, diagnostics } = await project.refusal();
    expect([report?.status, diagnostics.map(({ code }) => code)]).toEqual(['failed', ['already-exists']]);
  });

  test('is taken over if it always exists, or the type or the program says so', async () => {
    await aws.http('s3', 'PUT', '/files');
    await aws.json('ssm', 'AmazonSSM.PutParameter', { Name: 'taken', Type: 'String', Value: 'theirs' });
    const versioning = (name: string) =>
      resource('aws_s3_bucket_versioning', { bucket: name, versioning_configuration: { status: 'Enabled' } });
    await aws
      .project({
        versions: versioning('files'),
        vpc: resource('aws_default_vpc', {}),
        it: resource('aws_ssm_parameter', { name: 'taken', type: 'String', value: 'ours', overwrite: true }),
      })
      .up();
    expect(await valueOf('taken')).toBe('ours');
    const own = { bucket: resource('aws_s3_bucket', { bucket: 'new' }), versions: versioning('${bucket.bucket}') };
    expect((await aws.project(own, { tables: 'off' }).up()).summary.create).toBe(2);
  });

  test('a file is refused and can be imported, and one of our own that was edited is written again', async () => {
    const program = (options = {}) => ({
      name: 'test',
      providers: { files: { source: 'terraform:hashicorp/local' } },
      resources: { note: resource('local_file', { filename: 'note.txt', content: 'ours' }, options) },
    });
    const project = terraformProject(aws.env, program());
    const text = () => readFileSync(join(project.dir, 'note.txt'), 'utf8');
    writeFiles(project.dir, { 'note.txt': 'theirs' });
    const stack = await project.open();
    const [refusal] = (await failure(stack.up())).diagnostics;
    project.write(program({ import: importIn(refusal!.hint) }));
    expect([refusal!.code, codesOf(await failure(stack.up())), text()]).toEqual([
      'already-exists',
      ['import-refused'],
      'theirs',
    ]);

    writeFiles(project.dir, { 'note.txt': 'ours' });
    expect(actionsOf(await project.deploy())).toEqual(['import note']);
    project.write(program());
    writeFiles(project.dir, { 'note.txt': 'edited' });
    await project.deploy();
    expect(text()).toBe('ours');
    await stack.destroy();
    expect(existsSync(join(project.dir, 'note.txt'))).toBe(false);
  });

  test("a table's item is not moved onto another", async () => {
    const key = { AttributeName: 'id' };
    const table = { KeySchema: [{ ...key, KeyType: 'HASH' }], AttributeDefinitions: [{ ...key, AttributeType: 'S' }] };
    const call = (action: string, body = {}) =>
      aws.json('dynamodb', `DynamoDB_20120810.${action}`, { TableName: 'orders', ...body });
    await call('CreateTable', { ...table, BillingMode: 'PAY_PER_REQUEST' });
    const row = (id: string, owner: string) => ({ id: { S: id }, owner: { S: owner } });
    await call('PutItem', { Item: row('b', 'them') });
    const item = (id: string) => ({
      it: resource('aws_dynamodb_table_item', {
        table_name: 'orders',
        hash_key: 'id',
        item: JSON.stringify(row(id, 'us')),
      }),
    });
    const project = aws.project(item('a'));
    await project.up();
    await project.write(item('b')).refusal();
    expect((await call('Scan')).Items).toEqual(expect.arrayContaining([row('a', 'us'), row('b', 'them')]));

    // The type has no import of its own.
    const importer = aws.project({ it: { ...item('b').it, options: { import: 'orders,b' } } });
    expect((await importer.preview()).changes).toMatchObject([
      { action: 'import', diff: [{ before: expect.stringContaining('them') }] },
    ]);
  });

  test('one that someone has made in the place of ours is left alone', async () => {
    const project = aws.project({ user: resource('aws_iam_user', { name: 'ann' }) });
    await project.up();
    await aws.query('iam', 'DeleteUser', { UserName: 'ann' });
    await aws.query('iam', 'CreateUser', { UserName: 'ann' });
    const stack = await project.open();
    expect(codesOf(await failure(stack.destroy()))).toEqual(['not-ours']);
    expect((await stack.drift()).drift).toMatchObject([{ diff: [{ path: 'unique_id' }] }]);
    await stack.refresh();
    expect((await stack.destroy()).summary.delete).toBe(1);
  });
});

describe('a rename in place', () => {
  const people = (name: string, more = {}) => ({
    user: resource('aws_iam_user', { name, ...more }),
    key: resource('aws_iam_user_policy', { user: '${user.name}', name: 'read', policy: READ }),
  });

  test('is recorded although a later call of the update fails', async () => {
    const project = aws.project({ user: people('ann').user });
    await project.up();
    aws.gate.intercept = (action) => (action === 'PutUserPermissionsBoundary' ? 'AccessDenied' : undefined);
    await project
      .write({ user: people('anna', { permissions_boundary: 'arn:aws:iam::aws:policy/ReadOnlyAccess' }).user })
      .refusal();
    expect(await (await project.open()).state.list()).toMatchObject([{ id: 'anna' }]);
    aws.gate.intercept = undefined;
    expect((await project.preview()).changes).toMatchObject([
      { action: 'update', diff: [{ path: 'permissions_boundary' }] },
    ]);
  });

  test('is refused if the new name is taken', async () => {
    const project = aws.project(people('ann'));
    await project.up();
    await aws.query('iam', 'CreateUser', { UserName: 'anna' });
    const { report, diagnostics } = await project.write(people('anna')).refusal();
    expect([report?.status, diagnostics.map(({ code }) => code)]).toEqual(['refused', ['already-exists']]);
  });

  test('comes after the delete of what knows the old name', async () => {
    const project = aws.project(people('ann'));
    await project.up();
    expect(actionsOf(await project.write(people('anna')).up())).toEqual(['update user', 'replace key']);
    expect(await aws.query('iam', 'ListUserPolicies', { UserName: 'anna' })).toContain('read');
  });
});

test('a label that is left out is generated, stays, and is new for a replacement', async () => {
  const project = aws.project({ images: resource('aws_ecr_repository', {}) });
  const nameOf = async () => (await (await project.open()).evaluate('images.name')) as string;
  await project.up();
  const first = await nameOf();
  expect(first).toMatch(/^test-dev-images-[a-z\d]{8}$/);
  const { changes } = await project.up({ replace: ['images'], allowDataLoss: true });
  expect(changes).toEqual([expect.not.objectContaining({ deleteFirst: true })]);
  expect(await nameOf()).not.toBe(first);

  project.write({ record: resource('aws_route53_record', { zone_id: 'Z1', type: 'A' }) });
  expect((await project.refusal()).diagnostics[0]).toMatchObject({
    code: 'missing-property',
    message: expect.stringContaining('name'),
  });
});
