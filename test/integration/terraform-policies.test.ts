// The standard policies on what real providers plan.
import { expect, test } from 'vitest';
import { DrystoneError } from '../../src/index.js';
import { openTerraformProvider } from '../../src/providers/terraform/index.js';
import { PUBLIC_SETTINGS } from '../../stdlib/policies/public-settings.js';
import { awsOnMoto, policy, resource, TRUST } from '../support/aws-on-moto.js';
import { tempFolder } from '../support/folder.js';
import { terraformProject } from '../support/terraform-project.js';
import { AWS_SETTINGS } from '../support/terraform.js';

const aws = awsOnMoto();

/** What the plan has to say about one policy, each as "address: message". */
async function complaints(rule: object, resources: object, settings: object = {}) {
  const providers = {
    aws: { source: 'terraform:hashicorp/aws', config: { ...AWS_SETTINGS, ...settings } },
    google: { source: 'terraform:hashicorp/google', config: { project: 'shop', access_token: 'dummy' } },
  };
  const stack = await terraformProject(aws.env, { name: 'test', providers, policies: { rule }, resources }).open();
  const { diagnostics } = await stack.preview().catch((error: unknown) => {
    if (error instanceof DrystoneError) return error;
    throw error;
  });
  return diagnostics.map(({ message }) => message.replace(' breaks the policy rule', '')).sort();
}

test('RequiredTags refuses an untagged resource in the plan, and counts default tags', async () => {
  const rule = { source: 'std:RequiredTags', config: { tags: ['owner'] } };
  const vpc = (tags?: object) => resource('aws_vpc', { cidr_block: '10.0.0.0/16', tags });
  const resources = { bare: vpc(), empty: vpc({}), other: vpc({ team: 'web' }), good: vpc({ owner: 'ana' }) };
  const topic = resource('google_pubsub_topic', { name: 'news' });
  expect(await complaints(rule, { ...resources, topic, late: vpc({ peer: '${good.id}' }) })).toEqual([
    'bare: it needs the tag owner',
    'empty: it needs the tag owner',
    'other: it needs the tag owner',
    'the policy rule cannot be judged yet for late',
    'topic: it needs the label owner',
  ]);
  expect(await complaints(rule, resources, { default_tags: { tags: { owner: 'ana' } } })).toEqual([]);
});

test('NothingPublic refuses what is open, and names the types that it cannot judge', async () => {
  const readers = (Principal: unknown) => policy({ Principal, Action: 's3:GetObject', Resource: 'arn:aws:s3:::a/*' });
  const database = (more: object) => resource('aws_db_instance', { instance_class: 'db.t3.micro', ...more });
  const member = (who: string) =>
    resource('google_storage_bucket_iam_member', { bucket: 'files', role: 'roles/viewer', member: who });
  const sql = (name: string, more: object) =>
    resource('google_sql_database_instance', {
      name,
      region: 'us-east1',
      database_version: 'POSTGRES_16',
      settings: { tier: 'db-f1-micro', ...more },
    });
  const grantee = { type: 'Group', uri: 'http://acs.amazonaws.com/groups/global/AllUsers' };
  const open = {
    acl: resource('aws_s3_bucket_acl', { bucket: 'a', acl: 'public-read' }),
    block: resource('aws_s3_bucket_public_access_block', { bucket: 'a', block_public_acls: true }),
    database: database({ publicly_accessible: true }),
    dataset: resource('google_bigquery_dataset', {
      dataset_id: 'a',
      access: [{ role: 'READER', special_group: 'allAuthenticatedUsers' }],
    }),
    gcs: resource('google_storage_bucket', { name: 'open', location: 'EU' }),
    grant: resource('aws_s3_bucket_acl', {
      bucket: 'b',
      access_control_policy: { owner: { id: 'a' }, grant: [{ permission: 'READ', grantee }] },
    }),
    member: member('allUsers'),
    sql: sql('open', { ip_configuration: { authorized_networks: [{ value: '0.0.0.0/0' }] } }),
    star: resource('aws_s3_bucket_policy', { bucket: 'a', policy: readers('*') }),
  };
  const found = await complaints(
    { source: 'std:NothingPublic' },
    {
      ...open,
      bucket: resource('aws_s3_bucket', { bucket: 'a' }),
      own: resource('aws_s3_bucket_policy', { bucket: 'b', policy: readers({ AWS: '123456789012' }) }),
      role: resource('aws_iam_role', { assume_role_policy: TRUST }),
      quiet: database({}),
      closed: sql('closed', {}),
      ana: member('user:ana@example.com'),
      kept: resource('google_storage_bucket', { name: 'kept', location: 'EU', public_access_prevention: 'enforced' }),
      machine: resource('aws_instance', { ami: 'ami-12345678', instance_type: 't3.micro' }),
    },
  );
  expect([...new Set(found.map((text) => text.split(':')[0]))]).toEqual([
    ...Object.keys(open),
    'the policy rule could not judge aws_instance',
  ]);
});

test('NothingPublic lets everyone reach a web server, and no other port', async () => {
  const port = (from_port: number, more = {}) => ({
    protocol: 'tcp',
    from_port,
    to_port: from_port,
    cidr_blocks: ['0.0.0.0/0'],
    ...more,
  });
  const all = port(0, { protocol: '-1' });
  const group = (...ingress: object[]) => resource('aws_security_group', { ingress, egress: [all] });
  const rule = (type: string) => resource('aws_security_group_rule', { ...all, type, security_group_id: '${web.id}' });
  const firewall = (name: string, ports?: string[]) =>
    resource('google_compute_firewall', {
      name,
      network: 'default',
      source_ranges: ['0.0.0.0/0'],
      allow: [{ protocol: 'tcp', ports }],
    });
  const open = {
    all: group(all),
    google: firewall('all'),
    inward: rule('ingress'),
    range: group(port(80, { to_port: 443 })),
    six: resource('aws_vpc_security_group_ingress_rule', {
      security_group_id: '${web.id}',
      ip_protocol: 'tcp',
      from_port: 5432,
      to_port: 5432,
      cidr_ipv6: '::/0',
    }),
    ssh: group(port(443), port(22)),
  };
  const closed = {
    web: group(port(80), port(443), port(-1, { protocol: 'icmp' }), port(22, { cidr_blocks: ['10.0.0.0/8'] })),
    database: group(port(5432, { cidr_blocks: undefined, security_groups: ['${web.id}'] })),
    outward: rule('egress'),
    site: firewall('site', ['80', '443']),
  };
  expect(await complaints({ source: 'std:NothingPublic' }, { ...open, ...closed })).toEqual(
    Object.keys(open).map((name) => `${name}: it lets everyone reach other ports than 80 and 443`),
  );
});

test('NothingPublic judges a policy that is only known at apply before it is sent', async () => {
  const { open } = terraformProject(aws.env, {
    name: 'test',
    providers: { aws: { source: 'terraform:hashicorp/aws', config: AWS_SETTINGS } },
    policies: { rule: { source: 'std:NothingPublic' } },
    resources: {
      bucket: resource('aws_s3_bucket', { bucket: 'late' }),
      star: resource('aws_s3_bucket_policy', {
        bucket: 'late',
        policy: policy({ Principal: '*', Action: 's3:GetObject', Resource: '${bucket.arn}/*' }),
      }),
    },
  });
  const stack = await open();
  await expect(stack.up()).rejects.toThrow('star breaks the policy rule');
  expect(await stack.state.list()).toMatchObject([{ address: 'bucket' }]);
});

test.each(['aws', 'azurerm', 'google'])('every public setting of %s is in its schema', async (name) => {
  const opened = await openTerraformProvider({ source: `hashicorp/${name}`, dir: tempFolder(), env: aws.env });
  const provider = opened.ok ? opened.value : expect.fail(JSON.stringify(opened));
  const missing = [...PUBLIC_SETTINGS]
    .filter(([type]) => type.startsWith(`${name}_`))
    .flatMap(([type, settings]) =>
      settings.flatMap(({ property }) =>
        provider.resourceSchema(type)?.inputs[property] ? [] : `${type}.${property}`,
      ),
    );
  expect(missing).toEqual([]);
});
