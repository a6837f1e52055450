// The queries and their right answers are model-labelled. They search the real catalog, with no provider and no network.
import { expect, test } from 'vitest';
import { explain } from '../../src/index.js';
import { COMMON_TYPES } from '../../src/search/common-types.js';
import { INDEXED_TYPES } from '../../src/search/indexed-types.js';
import { searchTypes } from '../../src/search/search-types.js';
import { terraformTwin } from '../../src/search/twins.js';
import { tempFolder } from '../support/folder.js';

/** Each query, with the names that would be a right first answer. */
const QUERIES: Record<string, string> = {
  lambda: 'std:AwsFunction aws_lambda_function',
  function: 'std:AwsFunction aws_lambda_function',
  serverless: 'std:AwsFunction aws_lambda_function',
  database: 'std:\\w+Database aws_db_instance',
  rds: 'std:AwsDatabase aws_db_instance',
  postgres: 'std:\\w+(Database|Postgres\\w*) aws_db_instance',
  'mysql on google': 'std:(Google|Gcp)\\w*(Database|Sql) google_sql_database_instance',
  'azure postgres database': 'std:Azure(Database|Postgres\\w*) azurerm_postgresql_flexible_server',
  nosql: 'aws:dynamodb:Table',
  dynamodb: 'aws:dynamodb:Table',
  redis: 'aws_elasticache_replication_group azurerm_redis_cache google_redis_instance',
  queue: 'std:AwsQueue aws_sqs_queue azure:storage:Queue',
  sqs: 'std:AwsQueue aws_sqs_queue',
  pubsub: 'google_pubsub_topic',
  vm: 'aws_instance',
  'virtual machine azure': 'azurerm_linux_virtual_machine',
  ec2: 'aws_instance',
  dns: 'aws_route53_zone aws_route53_record',
  'dns record': 'aws_route53_record',
  certificate: 'std:AwsCertificate aws_acm_certificate',
  'ssl cert': 'std:AwsCertificate aws_acm_certificate',
  network: 'std:AwsNetwork aws_vpc',
  vpc: 'std:AwsNetwork aws_vpc',
  subnets: 'aws_subnet',
  firewall: 'aws_security_group azurerm_network_security_group google_compute_firewall',
  'load balancer': 'aws_lb',
  cdn: 'aws_cloudfront_distribution std:AwsWebsite',
  website: 'std:AwsWebsite std:StaticSite',
  bucket: 'std:SecureBucket aws:s3:Bucket',
  s3: 'std:SecureBucket aws:s3:Bucket',
  'gcp bucket': 'gcp:storage:Bucket',
  docker: 'std:AwsContainerService aws_ecs_service',
  fargate: 'std:AwsContainerService aws_ecs_service',
  'cloud run': 'std:(Google|Gcp|CloudRun)\\w*(Service|Run) google_cloud_run_v2_service',
  'container registry': 'aws_ecr_repository azurerm_container_registry',
  'kubernetes cluster': 'aws_eks_cluster azurerm_kubernetes_cluster google_container_cluster',
  'k8s deployment': 'std:KubernetesApp kubernetes_deployment_v1',
  'iam role': 'std:AwsRole aws_iam_role',
  secret: 'aws:secretsmanager:Secret',
  password: 'random:Password',
  'big query table': 'gcp:bigquery:Table',
  'dynamo db table': 'aws:dynamodb:Table',
  'azure file share': 'azure:storage:Share',
  cron: 'aws_scheduler_schedule google_cloud_scheduler_job',
  email: 'aws_sesv2_email_identity',
  logs: 'aws_cloudwatch_log_group',
  databse: 'std:\\w+Database aws_db_instance',
  'step functions': 'aws_sfn_state_machine',
  'glue job': 'aws_glue_job',
  'route table': 'aws_route_table azurerm_route_table',
  spanner: 'google_spanner_instance google_spanner_database',
  opensearch: 'aws_opensearch_domain',
  kafka: 'aws_msk_cluster google_managed_kafka_cluster',
};

test.each(Object.entries(QUERIES))('explain %s finds a right answer first', async (query, answers) => {
  const right = new RegExp(`^(${answers.replaceAll(' ', '|')})$`);
  const [{ name }] = ((await explain(query, { dir: tempFolder() })) as any).matches;
  // A native type is as right as its Terraform twin.
  expect(/::|\//.test(name) ? terraformTwin(name) : name).toMatch(right);
});

test('a component comes first for what it is, and not for what it only mentions', () => {
  const description = 'A function on AWS (Lambda) from a folder of code, with queue triggers.';
  const items = [
    ...[...INDEXED_TYPES.values()].map((type) => ({ ...type, kind: 'terraform' as const })),
    { name: 'std:Worker', description, kind: 'component' as const },
  ];
  const first = (query: string, clouds: string[] = []) => searchTypes(query, items, { clouds })[0]?.name;
  expect([first('lambda'), first('queue'), first('azure function'), first('function', ['google'])]).toEqual([
    'std:Worker',
    'aws_sqs_queue',
    'azurerm_linux_function_app',
    'google_cloudfunctions2_function',
  ]);
});

test('every common type is a resource in the index, and is not deprecated', () => {
  const isUsable = (name: string) =>
    INDEXED_TYPES.get(name)?.sections.includes('resources') && !INDEXED_TYPES.get(name)?.deprecated;
  expect([...COMMON_TYPES.keys()].filter((name) => !isUsable(name))).toEqual([]);
});
