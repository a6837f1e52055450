// The same configurations and edits go through OpenTofu and Drystone, each against a moto of its own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { reveal } from '../../src/core/value.js';
import { openTerraformProvider, parseExactJson } from '../../src/providers/terraform/index.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { startMoto } from '../support/moto.js';
import { actionsIn, terraformProject } from '../support/terraform-project.js';
import { AWS_SETTINGS, fenceProviders, providerContext, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

const PROVIDERS = ['aws', 'random', 'local', 'tls'];
const trust = (service: string) =>
  JSON.stringify({
    Statement: [{ Action: 'sts:AssumeRole', Effect: 'Allow', Principal: { Service: service } }],
    Version: '2012-10-17',
  });
const permit = (Action: string) =>
  JSON.stringify({ Statement: [{ Action, Effect: 'Allow', Resource: '*' }], Version: '2012-10-17' });
// OpenTofu's JSON wants every key of such an object.
const rule = (port: number) => ({
  protocol: 'tcp',
  from_port: port,
  to_port: port,
  cidr_blocks: ['10.0.0.0/8'],
  ...Object.fromEntries(
    ['description', 'ipv6_cidr_blocks', 'prefix_list_ids', 'security_groups', 'self'].map((key) => [key, null]),
  ),
});

/** By type, with one resource of each. Round 1 mostly updates, and round 2 mostly replaces. */
function resourcesOf(round: number): Record<string, object> {
  const by = <T>(...choices: T[]) => choices[Math.min(round, choices.length - 1)];
  const net = by('10.1', '10.1', '10.2');
  return {
    aws_vpc: {
      cidr_block: `${net}.0.0/16`,
      tags: by<object>({}, { team: 'a', size: 3 }),
      enable_dns_hostnames: by(false, true),
    },
    aws_subnet: {
      vpc_id: '${aws_vpc.id}',
      cidr_block: `${net}.1.0/24`,
      availability_zone: 'us-east-1a',
      map_public_ip_on_launch: by(false, true),
    },
    aws_security_group: {
      name: 'app',
      vpc_id: '${aws_vpc.id}',
      ingress: by([rule(80), rule(443)], [rule(22), rule(443), rule(80)]),
    },
    aws_route_table: { vpc_id: '${aws_vpc.id}', tags: { round: by('first', 'later') } },
    aws_iam_role: {
      name: by('app', 'app', 'job'),
      assume_role_policy: trust(by('ec2.amazonaws.com', 'lambda.amazonaws.com')!),
    },
    aws_iam_policy: { name: 'read', policy: permit(by('s3:GetObject', 's3:ListBucket')!) },
    aws_iam_role_policy_attachment: { role: '${aws_iam_role.name}', policy_arn: '${aws_iam_policy.arn}' },
    aws_s3_bucket: { bucket: by('first-bucket', 'first-bucket', 'second-bucket'), force_destroy: by(false, true) },
    aws_sns_topic: { name: 'news', display_name: by('News', 'More news', null) },
    aws_ssm_parameter: { name: '/app/colour', type: 'String', value: by('turquoise', 'vermilion') },
    aws_secretsmanager_secret: {
      name: by('key', 'key', 'other-key'),
      description: by('One', 'Two'),
      recovery_window_in_days: 0,
    },
    aws_secretsmanager_secret_version: {
      secret_id: '${aws_secretsmanager_secret.id}',
      secret_string_wo: by('write-only-one', 'write-only-two'),
      secret_string_wo_version: by(1, 1, 2),
    },
    aws_cloudwatch_log_group: { name: 'app', retention_in_days: by(7, 14, null) },
    aws_ecr_repository: { name: 'images', image_scanning_configuration: { scan_on_push: by(false, true) } },
    aws_dynamodb_table: {
      name: 'orders',
      billing_mode: 'PAY_PER_REQUEST',
      hash_key: 'id',
      range_key: 'at',
      attribute: by(
        [
          { name: 'id', type: 'S' },
          { name: 'at', type: 'N' },
        ],
        [
          { name: 'at', type: 'N' },
          { name: 'id', type: 'S' },
        ],
      ),
    },
    random_integer: {
      min: by('9007199254740993', '9007199254740993', '5'),
      max: by('9007199254740993', '9007199254740993', '5'),
    },
    random_shuffle: { input: ['a', 'b', 'c'], seed: 'fixed', keepers: { vpc: '${aws_vpc.cidr_block}' } },
    random_password: { length: by(12, 12, 20) },
    tls_private_key: { algorithm: 'ECDSA', ecdsa_curve: 'P256' },
    tls_self_signed_cert: {
      private_key_pem: '${tls_private_key.private_key_pem}',
      subject: { common_name: by('one', 'one', 'two') },
      validity_period_hours: 48,
      early_renewal_hours: by(1, 2),
      allowed_uses: ['server_auth'],
    },
    ...(round < 2 && { local_file: { filename: 'note.txt', content: by('one', 'two') } }),
  };
}

/** What is random or tells the time differs between any two runs, so only its presence is compared. */
const BY_CHANCE: Record<string, RegExp> = {
  aws_iam_role: /^(unique_id|create_date)$/,
  aws_iam_policy: /^policy_id$/,
  aws_secretsmanager_secret: /^(id|arn)$/,
  aws_secretsmanager_secret_version: /^(id|arn|secret_id|secret_arn|version_id)$/,
  random_password: /^(result|bcrypt_hash)$/,
  tls_private_key: /^(id|private_|public_)/,
  tls_self_signed_cert: /^(id|cert_pem|private_key_pem|validity_(start|end)_time)$/,
};

/** Takes out the differences that are meant: the form of a single block, null against empty, and the order of sets. */
function plain(value: any, isSet = false): unknown {
  if (typeof value === 'string') return value.replace(/\b(vpc|subnet|sg|rtb|acl|dopt)-[\da-f]{8,}/g, '$1-ID');
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => plain(item));
    if (items.length === 1 && typeof items[0] === 'object') return items[0];
    return isSet ? items.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b))) : items;
  }
  const entries = Object.keys(value)
    .sort()
    .map((key) => [key, plain(value[key], ['ingress', 'attribute'].includes(key))] as const);
  return Object.fromEntries(
    entries.filter(([, part]) => part && (typeof part !== 'object' || Object.keys(part).length > 0)),
  );
}

const comparable = (type: string, attributes: object) =>
  plain(
    Object.fromEntries(
      Object.entries(attributes).map(([key, value]) => [key, BY_CHANCE[type]?.test(key) ? Boolean(value) : value]),
    ),
  );

test('OpenTofu and Drystone agree on each action and each attribute', { timeout: 600_000 }, async () => {
  const [theirs, ours] = await Promise.all([startMoto(), startMoto()]);
  onTestFinished(async () => void (await Promise.all([theirs.stop(), ours.stop()])));
  for (const { url } of [theirs, ours]) await fence.admit(url);
  const [theirEnv, ourEnv] = [
    { ...fence.env, AWS_ENDPOINT_URL: theirs.url },
    { ...fence.env, AWS_ENDPOINT_URL: ours.url },
  ];
  const dir = tempFolder();
  const project = terraformProject(ourEnv);
  const theirState = () =>
    (parseExactJson(readFileSync(join(dir, 'terraform.tfstate'), 'utf8')) as any).resources as any[];

  async function withTofu(resources: Record<string, object>, first: boolean) {
    const resource = Object.fromEntries(
      Object.entries(resources).map(([type, properties]) => [type, { it: properties }]),
    );
    const terraform = {
      required_providers: Object.fromEntries(PROVIDERS.map((name) => [name, { source: `hashicorp/${name}` }])),
    };
    const text = JSON.stringify({
      terraform,
      provider: { aws: AWS_SETTINGS },
      ...(Object.keys(resource).length > 0 && { resource }),
    });
    writeFiles(dir, { 'main.tf.json': text.replace(/\$\{(\w+)\./g, '${$1.it.') });
    if (first) await fence.tofu(dir, ['init'], theirEnv);
    const events = (await fence.tofu(dir, ['apply', '-auto-approve', '-json'], theirEnv))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const changes = events
      .filter(({ type }) => type === 'planned_change')
      .map(({ change }) => [change.resource.resource_type, change.action]);
    // Drystone reads everything again at the end of a run, so a parent shows what its children have set.
    if (Object.keys(resource).length > 0) await fence.tofu(dir, ['apply', '-auto-approve', '-refresh-only'], theirEnv);
    const attributes = theirState().map(({ type, instances }) => [type, comparable(type, instances[0].attributes)]);
    return { actions: Object.fromEntries(changes), attributes: Object.fromEntries(attributes) };
  }

  async function withDrystone(resources: Record<string, object>) {
    project.write({
      name: 'test',
      providers: Object.fromEntries(
        PROVIDERS.map((name) => [
          name,
          { source: `terraform:hashicorp/${name}`, ...(name === 'aws' && { config: AWS_SETTINGS }) },
        ]),
      ),
      resources: Object.fromEntries(
        Object.entries(resources).map(([type, properties]) => [type, { type, properties }]),
      ),
    });
    const stack = await project.open();
    const { state } = stack;
    const report = await stack.up({ allowDataLoss: true });
    expect((await stack.preview()).changes).toEqual([]);
    const attributes: Record<string, unknown> = {};
    for (const { address } of await state.list()) {
      const [details] = await state.show(address, { showSecrets: true });
      expect(JSON.stringify(details)).not.toContain('write-only-');
      attributes[address] = comparable(address, details!.outputs);
    }
    return { actions: actionsIn(report), attributes };
  }

  /** Each instance in OpenTofu's state, adopted with and without a connection, needs no change. */
  async function checkAdoption() {
    for (const name of PROVIDERS) {
      const opened = await openTerraformProvider({ source: `hashicorp/${name}`, dir, env: theirEnv });
      if (!opened.ok) return expect.fail(JSON.stringify(opened));
      const connected = await opened.value.connect(name === 'aws' ? AWS_SETTINGS : {}, providerContext(dir, theirEnv));
      if (!connected.ok) return expect.fail(JSON.stringify(connected));
      const connection = connected.value;
      onTestFinished(() => connection.close());
      for (const { type, instances } of theirState().filter((resource) => resource.type.startsWith(name))) {
        for (const adopter of [opened.value, connection]) {
          const adopted = await adopter.adopt({ type, ...instances[0] }, 'key');
          if (!adopted.ok) return expect.fail(JSON.stringify(adopted));
          const { object: prior, properties, warnings } = adopted.value;
          const writeOnly = type === 'aws_secretsmanager_secret_version';
          expect.soft(warnings, type).toHaveLength(Number(writeOnly));
          const inputs = { ...properties, ...(writeOnly && { secret_string_wo: 'anything' }) };
          const planned = await connection.plan({ type, address: type, mark: 'key', inputs, prior });
          expect
            .soft(planned.ok ? planned.value.action : planned.problems, `${type} ${JSON.stringify(reveal(inputs))}`)
            .toBe('none');
        }
      }
    }
  }

  const seen = new Set<unknown>();
  expect(Object.keys(resourcesOf(0)).length).toBeGreaterThanOrEqual(15);
  for (const [round, resources] of [resourcesOf(0), resourcesOf(1), resourcesOf(2), {}].entries()) {
    const both = [withTofu(resources, round === 0), withDrystone(resources)] as const;
    // OpenTofu leaves its providers behind if the test ends under it.
    await Promise.allSettled(both);
    const [expected, actual] = await Promise.all(both);
    expect.soft(actual, `round ${round}`).toEqual(expected);
    for (const action of Object.values(expected.actions)) seen.add(action);
    if (round === 1) await checkAdoption();
  }
  expect(seen).toEqual(new Set(['create', 'update', 'replace', 'delete']));
});
