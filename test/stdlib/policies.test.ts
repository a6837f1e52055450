import { expect, test } from 'vitest';
import { DrystoneError } from '../../src/index.js';
import { writeFiles } from '../support/folder.js';
import { sandboxProject } from './project.js';

/** What the plan has to say, each as "address: message". */
async function complaints(policy: string, resources: string[], stackName?: string) {
  const program = `policies:\n  rule: { ${policy} }\nresources:\n${resources.map((line) => `  ${line}\n`).join('')}`;
  const { stack } = await sandboxProject(program, { 'site/index.html': 'Hello' }, stackName);
  const { diagnostics } = await stack.preview().catch((error: unknown) => {
    if (error instanceof DrystoneError) return error;
    throw error;
  });
  return diagnostics.map(({ message }) => message.replace(' breaks the policy rule', '')).sort();
}

const one = (name: string, type: string, properties = '', options = '') =>
  `${name}: { type: "${type}", properties: { ${properties} }, options: { ${options} } }`;

test('RequiredTags knows each cloud', async () => {
  const found = await complaints('source: "std:RequiredTags", config: { tags: [Owner, team], except: [old] }', [
    one('token', 'random:String'),
    one('site', 'std:StaticSite', 'folder: site, tags: { Owner: "${token.result}", team: web }'),
    one('case', 'aws:s3:Bucket', 'tags: { owner: ana, team: web }'),
    one('blank', 'aws:s3:Bucket', 'tags: { Owner: "", team: web }'),
    one('group', 'azure:resources:ResourceGroup', 'tags: { OWNER: ana, Team: web }'),
    one('data', 'gcp:bigquery:Dataset', 'labels: { owner: ana, team: web }'),
    one('bare', 'gcp:storage:Bucket'),
    one('old', 'std:SecureBucket'),
    one('older', 'aws:s3:Bucket', 'tags: { Owner: ana }'),
  ]);
  expect(found).toEqual([
    'bare: it needs the labels owner, team',
    'blank: it needs the tag Owner',
    'case: it needs the tag Owner',
    'older: it needs the tag team',
    'the policy rule cannot be judged yet for site/bucket',
  ]);
});

test('RequiredTags stops a resource whose tags are only known at apply', async () => {
  const { stack } = await sandboxProject(`policies: { tags: { source: "std:RequiredTags", config: { tags: [owner] } } }
resources:
  ${one('token', 'random:String')}
  ${one('late', 'aws:s3:Bucket', 'tags: { run: "${token.result}" }')}`);
  await expect(stack.up()).rejects.toThrow('late breaks the policy tags: it needs the tag owner');
  expect(await stack.state.list()).toMatchObject([{ address: 'token' }]);
});

test('NothingPublic finds what is open on each cloud, and passes the defaults', async () => {
  const policy = (name: string, rest: string) =>
    one(
      name,
      'aws:s3:BucketPolicy',
      `bucket: ${name}, policy: { Statement: { Effect: Allow, Action: "s3:GetObject", Resource: "arn:aws:s3:::${name}/*", ${rest} } }`,
    );
  const found = await complaints('source: "std:NothingPublic", config: { except: [site] }', [
    one('site', 'std:StaticSite', 'folder: site'),
    one('safe', 'std:SecureBucket', 'readers: ["arn:aws:iam::123456789012:root"]'),
    one('lake', 'std:DataLake'),
    one('quiet', 'gcp:storage:Bucket'),
    one('s3', 'aws:s3:Bucket', 'blockPublicAccess: false'),
    policy('star', 'Principal: { AWS: ["*"] }'),
    policy('https', 'Principal: "*", Condition: { Bool: { "aws:SecureTransport": true } }'),
    policy('world', 'Principal: "*", Condition: { IpAddress: { "aws:SourceIp": 0.0.0.0/0 } }'),
    policy('office', 'Principal: "*", Condition: { IpAddress: { "aws:SourceIp": 203.0.113.0/24 } }'),
    policy('others', 'Principal: "*", Condition: { NotIpAddress: { "aws:SourceIp": 203.0.113.0/24 } }'),
    one('account', 'azure:storage:Account', 'resourceGroup: a, allowAnonymousAccess: true'),
    one('blobs', 'azure:storage:Container', 'account: "${account}", anonymousAccess: blob'),
    one('gcs', 'gcp:storage:Bucket', 'publicAccessPrevention: false'),
    one(
      'data',
      'gcp:bigquery:Dataset',
      'access: [{ role: READER, user: a@example.com }, { role: READER, iamMember: allUsers }]',
    ),
  ]);
  expect(found.map((text) => text.split(':')[0])).toEqual([
    'account',
    'blobs',
    'data',
    'gcs',
    'https',
    'others',
    's3',
    'star',
    'world',
  ]);
});

test('NothingPublic is not satisfied by a condition that strangers meet', async () => {
  const conditions = {
    'open-account': { ArnLike: { 'aws:PrincipalArn': 'arn:aws:iam::*:role/reports' } },
    'open-bucket': { ArnLike: { 'aws:SourceArn': 'arn:aws:s3:::logs-*' } },
    'open-halves': { IpAddress: { 'aws:SourceIp': ['0.0.0.0/1', '128.0.0.0/1'] } },
    'open-vpc': { StringLike: { 'aws:SourceVpc': 'vpc-*' } },
    'own-roles': { ArnLike: { 'aws:PrincipalArn': 'arn:aws:iam::123456789012:role/*' } },
    'own-bucket': { ArnLike: { 'aws:SourceArn': 'arn:aws:s3:::logs/*' } },
    'own-vpc': { StringEquals: { 'aws:SourceVpc': 'vpc-1a2b' } },
  };
  const resources = Object.entries(conditions).map(([name, Condition]) => {
    const Resource = `arn:aws:s3:::${name}/*`;
    const Statement = { Effect: 'Allow', Principal: '*', Action: 's3:GetObject', Resource, Condition };
    return one(name, 'aws:s3:BucketPolicy', `bucket: ${name}, policy: ${JSON.stringify({ Statement })}`);
  });
  const found = await complaints('source: "std:NothingPublic"', resources);
  expect(found.map((text) => text.split(':')[0])).toEqual(['open-account', 'open-bucket', 'open-halves', 'open-vpc']);
});

test.each([
  ['prod', '', true],
  ['production', '', true],
  ['live', '', true],
  ['prod-eu', '', true],
  ['eu_production', '', true],
  ['Prod2', '', true],
  ['dev', 'stacks: [dev]', true],
])('ProtectData in %s with "%s" applies: %s', async (stack, more, applies) => {
  const resources = [
    one('bare', 'aws:s3:Bucket'),
    one('scratch', 'aws:s3:Bucket'),
    one('kept', 'aws:s3:Bucket', '', 'retainOnDelete: true'),
    one('safe', 'std:SecureBucket', '', 'protect: true'),
    one('token', 'random:String'),
  ];
  expect(
    await complaints(`source: "std:ProtectData", config: { except: [scratch] }, ${more}`, resources, stack),
  ).toEqual(applies ? ['bare: it holds data, and nothing stops it from being deleted'] : []);
});

test.each(['preprod', 'pre-prod', 'non-prod', 'nonProd', 'product', 'delivery'])(
  'ProtectData is off in %s',
  async (name) => {
    const found = await complaints('source: "std:ProtectData"', [one('bare', 'aws:s3:Bucket')], name);
    expect(found).toEqual([expect.stringContaining('applies to no stack')]);
  },
);

test('ProtectData is off in dev, and an error if no stack is for production', async () => {
  const program = `policies: { data: { source: "std:ProtectData" } }\nresources:\n  ${one('bare', 'aws:s3:Bucket')}`;
  const { dir, stack } = await sandboxProject(program);
  await expect(stack.preview()).rejects.toThrow('applies to no stack');
  writeFiles(dir, { 'stacks/production.yaml': '' });
  expect((await stack.preview()).diagnostics).toEqual([]);
});
