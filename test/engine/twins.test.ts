import { expect, test } from 'vitest';
import { areUnrelated, cloudTypeOf, describe, isNamesake, signOfSameness } from '../../src/engine/plan/twins.js';
import type { Provider } from '../../src/plugin/provider-contract.js';

/** `aws s3:Bucket` is a type of a built-in provider, and `aws_vpc` is one of Terraform. */
function typeOf(text: string) {
  const [cloud = '', own] = text.split(' ');
  const name = own ?? text;
  const provider = {
    resourceSchema: () => ({}),
    resourceTypes: /::|\//.test(name) ? [] : [name],
  } as unknown as Provider;
  return cloudTypeOf(own ? cloud : `terraform:hashicorp/${text.split('_')[0]}`, provider, name)!;
}

test.each([
  ['aws s3:Bucket', 'a', 'aws_s3_bucket', undefined, 'alike'],
  ['aws s3:Bucket', 'logs', 'aws_s3_bucket', 'photos', undefined],
  ['gcp bigquery:View', undefined, 'google_bigquery_table', undefined, 'alike'],
  ['azure storage:Account', 'files', 'azapi_resource', 'files', 'named'],
  ['aws_route_table', undefined, 'aws dynamodb:Table', undefined, undefined],
  ['aws_iam_policy', undefined, 'aws s3:BucketPolicy', undefined, undefined],
  ['aws_sqs_queue', 'jobs', 'aws dynamodb:Table', 'jobs', undefined],
  ['aws_alb', 'web', 'aws_lb', 'web', 'alike-and-named'],
  ['google_cloud_run_service', 'web', 'google_cloud_run_v2_service', 'web', 'alike-and-named'],
  ['azurerm_sql_server', 'shop', 'azurerm_mssql_server', 'shop', 'alike-and-named'],
  ['aws_security_group', 'web', 'aws_lb_target_group', 'web', undefined],
  ['aws_route53_zone', 'example.com', 'aws AWS::Route53::HostedZone', 'Example.com.', 'alike'],
  ['aws_iam_role', 'deployer', 'aws AWS::SQS::Queue', 'jobs', undefined],
  ['aws_vpc', undefined, 'aws AWS::SQS::Queue', 'jobs', 'not-known'],
])('removing %s called %s and adding %s called %s gives the sign %s', (old, before, now, after, sign) => {
  const real = { id: before ?? 'id', inputs: before ? { name: before } : {}, outputs: {} };
  const planned = describe(typeOf(now), { inputs: after ? { name: after } : {} }, undefined);
  expect(signOfSameness(describe(typeOf(old), real, real), planned)).toBe(sign);
});

test.each([
  ['aws_sqs_queue', 'aws_sns_topic', true],
  ['kubernetes_deployment_v1', 'kubernetes_stateful_set_v1', true],
  ['aws_alb', 'aws_lb', false],
  ['azurerm_app_service', 'azurerm_linux_web_app', false],
  ['kubernetes_deployment_v1', 'kubernetes_manifest', false],
])('at one address, %s may be replaced by %s: %s', (old, now, unrelated) => {
  expect(areUnrelated(typeOf(old), typeOf(now))).toBe(unrelated);
});

test('an object with the same name and another ARN is not offered for import', () => {
  const withArn = (service: string) => ({ id: 'jobs', inputs: {}, outputs: { arn: `arn:aws:${service}::1:jobs` } });
  expect([isNamesake(withArn('sqs'), withArn('iam')), isNamesake(withArn('sqs'), withArn('sqs'))]).toEqual([
    true,
    false,
  ]);
});
