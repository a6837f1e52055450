import { expect, test } from 'vitest';
import { explain, openProject } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { tempFolder } from '../support/folder.js';

async function hintFor(type: string, section = 'resources') {
  const dir = tempFolder({ 'drystone.yaml': `name: shop\n${section}:\n  it:\n    type: ${type}\n` });
  const { diagnostics } = await (await openProject({ dir })).validate();
  expect(diagnostics).toMatchObject([{ code: 'unknown-type', line: 4 }]);
  return diagnostics[0]!.hint!;
}

test.each([
  ['aws:sqs:Queue', 'aws_sqs_queue'],
  ['aws:sqs/queue:Queue', 'aws_sqs_queue'],
  ['aws-native:sqs:Queue', 'aws_sqs_queue'],
  ['aws_sqs_qeue', 'aws_sqs_queue'],
  ['aws:ec2:Instance', 'aws_instance'],
  ['aws:rds:Instance', 'aws_db_instance'],
  ['aws-native:rds:DBInstance', 'aws_db_instance'],
  ['aws-native:ec2:VPC', 'aws_vpc'],
  ['aws-native:logs:LogGroup', 'aws_cloudwatch_log_group'],
  ['aws-native:cloudwatch:Alarm', 'aws_cloudwatch_metric_alarm'],
  ['aws-native:elasticloadbalancingv2:LoadBalancer', 'aws_lb'],
  ['aws-native:stepfunctions:StateMachine', 'aws_sfn_state_machine'],
  ['aws:s3:BucketVersioning', 'aws_s3_bucket_versioning'],
  ['aws:Lambda', 'aws_lambda_function'],
  ['gcp:cloudrunv2:Service', 'google_cloud_run_v2_service'],
  ['gcp:sql/databaseInstance:DatabaseInstance', 'google_sql_database_instance'],
  ['azure-native:network:VirtualNetwork', 'azurerm_virtual_network'],
  ['tls:index:PrivateKey', 'tls_private_key'],
  ['random:RandomPet', 'random_pet'],
])('%s leads to %s and its provider', async (written, meant) => {
  const command = `drystone provider add hashicorp/${meant.split('_')[0]}`;
  expect(await hintFor(written)).toMatch(new RegExp(`^Did you mean "${meant}".*: ${command}\n`));
});

test('a Terraform type gets its command, and a built-in type is preferred where there is one', async () => {
  expect(await hintFor('aws_sqs_queue')).toMatch(/: drystone provider add hashicorp\/aws\nOr use "AWS::SQS::Queue"/);
  expect(await hintFor('aws_ami', 'lookups')).toMatch(/: drystone provider add hashicorp\/aws$/);
  expect(await hintFor('aws_s3_bucket')).toMatch(/hashicorp\/aws\n.*"aws:s3:Bucket"/);
  expect(await hintFor('aws:s3/bucket:Bucket')).toMatch(/^Did you mean "aws:s3:Bucket"\?/);
  expect(await hintFor('aws:s3:Buckt')).toBe('Did you mean "aws:s3:Bucket"?');
  expect(await hintFor('aws:Table')).toBe('Did you mean "aws:dynamodb:Table"?');
});

test('explain takes the same spellings, and gives the command', async () => {
  const dir = tempFolder();
  const install = 'drystone provider add hashicorp/aws';
  expect(await explain('aws:sqs:Queue', { dir })).toHaveProperty('matches.0', {
    name: 'aws_sqs_queue',
    description: expect.any(String),
    install,
  });
  expect(await explain('aws_sqs_queue', { dir })).toMatchObject({ install, example: expect.stringContaining('sse') });
  expect((await runCli(dir, ['explain', 'aws', 'dns', 'record'])).stdout).toMatch(
    new RegExp(`^AWS::Route53::RecordSet .*\naws_route53_record [^]*${install}\n`),
  );
});
