// Components that bring their providers, with the real providers on moto and in a sandbox.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { explain, writeSchemas } from '../../src/index.js';
import { gist, watching } from '../features/watch/watching.js';
import { awsOnMoto } from '../support/aws-on-moto.js';
import { runCli } from '../support/cli.js';
import { writeFiles } from '../support/folder.js';
import { failure } from '../support/project.js';
import { terraformProject } from '../support/terraform-project.js';

const aws = awsOnMoto();
const WORKER = `providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.0" }
resources:
  topic: { type: aws_sns_topic, properties: { name: '\${component.name}' } }
  table: { type: 'aws:dynamodb:Table', properties: { name: '\${component.name}', partitionKey: { name: id } } }
outputs:
  arns: \${[topic.arn, table.arn]}
  tags: \${topic.tags_all}
`;
const program = (providers: object, options?: object) => ({
  name: 'test',
  providers,
  resources: { jobs: { type: './worker.yaml', options } },
  outputs: { arns: '${jobs.arns}', tags: '${jobs.tags}' },
});
function project(first: object, env: object = {}) {
  const made = terraformProject({ ...aws.env, AWS_REGION: 'us-east-1', ...env }, first);
  writeFiles(made.dir, { 'worker.yaml': WORKER });
  return { ...made, deploy: () => made.deploy() };
}
const arnsIn = (place: string) => [`arn:aws:sns:${place}:jobs`, `arn:aws:dynamodb:${place}:table/jobs`];
const ROLE = 'arn:aws:iam::999999999999:role/deploy';

test('the region, role, endpoint and tags are named once, and declaring the provider later replaces nothing', async () => {
  const endpoint = aws.env.AWS_ENDPOINT_URL;
  const config = { region: 'eu-west-1', endpoint, assumeRole: { roleArn: ROLE }, defaultTags: { owner: 'ana' } };
  const { deploy, write, open } = project(program({ aws: { config } }), { AWS_ENDPOINT_URL: undefined });
  const report = await deploy();
  expect(report.outputs).toMatchObject({ arns: arnsIn('eu-west-1:999999999999'), tags: { owner: 'ana' } });
  expect(report.diagnostics).toEqual([]);

  const source = 'terraform:hashicorp/aws';
  const endpoints = { sts: endpoint, sns: endpoint, iam: endpoint };
  const own = {
    region: 'eu-west-1',
    endpoints,
    assume_role: { role_arn: ROLE },
    default_tags: { tags: { owner: 'ana' } },
  };
  write(program({ aws: { config }, mine: { source, config: own } }));
  expect((await (await open()).preview()).changes).toEqual([]);
  write(program({ aws: { config } }));
  expect((await (await open()).destroy()).summary.delete).toBe(2);
});

test('a provider that is declared later with no settings is refused before it moves anything', async () => {
  const builtIn = { config: { region: 'eu-west-1' } };
  const { deploy, write, open } = project(program({ aws: builtIn }));
  await deploy();
  write(program({ aws: builtIn, mine: { source: 'terraform:hashicorp/aws' } }));
  expect((await failure((await open()).preview())).message).toContain('points at region us-east-1');
});

test('a program that declares only the Terraform provider gives its settings to the built-in types', async () => {
  const config = { region: 'eu-west-1', assume_role: { role_arn: ROLE } };
  const { deploy } = project(program({ aws: { source: 'terraform:hashicorp/aws', config } }));
  expect((await deploy()).outputs).toMatchObject({ arns: arnsIn('eu-west-1:999999999999') });
});

test('providers that end up in different accounts are refused', async () => {
  // The built-in provider is the first to ask who it is, since the other one has to start a process.
  const { open } = project(program({ aws: { config: { region: 'eu-west-1' } } }));
  let calls = 0;
  aws.gate.rewrite = (text) =>
    text.includes('GetCallerIdentity') && calls++ === 0 ? text.replaceAll('123456789012', '999999999999') : text;
  expect((await failure((await open()).up())).message).toMatch(/tf-aws, which a component needs, points at account/);
});

test('three clouds rehearse in a sandbox, and the other commands know the types', async () => {
  const { dir, deploy } = project({
    name: 'test',
    providers: {
      aws: { config: { region: 'eu-west-1', profile: 'absent' } },
      gcp: { config: { project: 'shop-123456', location: 'europe-west1', defaultLabels: { team: 'web' } } },
      azure: { config: { subscription: '11111111-2222-3333-4444-555555555555' } },
    },
    resources: {
      jobs: { type: './worker.yaml' },
      others: { type: './others.ts' },
      own: { type: 'aws_sqs_queue', properties: { name: 'own' } },
    },
    outputs: { all: '${[jobs.arns[0], own.arn, others.address, others.group]}' },
  });
  writeFiles(dir, {
    'stacks/dev.yaml': 'sandbox: true',
    'others.ts': `export default {
      providers: { google: { source: 'terraform:hashicorp/google' }, azurerm: { source: 'terraform:hashicorp/azurerm' } },
      build: ({ resource }) => ({
        address: resource('address', 'google_compute_address', { name: 'web' }).id,
        group: resource('group', 'azurerm_resource_group', { name: 'web', location: 'westeurope' }).id,
      }),
    };`,
  });
  expect((await deploy()).outputs['all']).toEqual([
    'arn:aws:sns:eu-west-1:123456789012:jobs',
    'arn:aws:sqs:eu-west-1:123456789012:own',
    'projects/shop-123456/regions/europe-west1/addresses/web',
    '/subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/web',
  ]);

  const { env } = aws;
  expect(await explain('aws_sns_topic', { dir, env })).toMatchObject({ kind: 'type' });
  await writeSchemas({ dir, env });
  expect(readFileSync(join(dir, '.schemas/component.schema.json'), 'utf8')).toContain('aws_sns_topic');
  expect((await runCli(dir, ['graph'], { env })).stdout).toContain('jobs/topic');
  expect(await runCli(dir, ['validate'], { env })).toMatchObject({ status: 0 });

  const { first, next } = await watching(dir, { env });
  expect(gist(first)).toEqual([]);
  writeFiles(dir, { 'worker.yaml': WORKER.replace('~> 6.0', '~> 5.0') });
  expect(gist(await next())).toEqual(['provider-not-installed']);
});
