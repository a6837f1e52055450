// AWS's resource schemas, as cfn-lint ships them, with the descriptions and ARN forms of the CDK's specification.
// It needs npm, tar, and Python 3 with pip.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { createJiti } from 'jiti';

const CFN_LINT = '1.64.0';
const SERVICE_SPEC = '0.1.239';

const jiti = createJiti(import.meta.url);
const { fromRegistry, isServed } = await jiti.import('../../stdlib/providers/aws/cloud-control/from-registry.ts');
const { partOf } = await jiti.import('../../stdlib/providers/aws/cloud-control/type-data.ts');
const { knownAbout } = await jiti.import('../../src/providers/terraform/facts/type-tables.ts');
const { INDEXED_TYPES } = await jiti.import('../../src/search/indexed-types.ts');

/** Terraform types whose names do not follow from CloudFormation's. */
const TERRAFORM_TYPES = {
  'EC2::NetworkAclEntry': 'network_acl_rule',
  'ElasticLoadBalancingV2::ListenerCertificate': 'lb_listener_certificate',
  'FSx::FileSystem': 'fsx_lustre_file_system',
  'IAM::Policy': 'iam_role_policy',
  'IAM::UserToGroupAddition': 'iam_user_group_membership',
  'Route53::RecordSet': 'route53_record',
  'Route53::RecordSetGroup': 'route53_record',
  'Route53::HostedZone': 'route53_zone',
  'AppSync::GraphQLSchema': 'appsync_graphql_api',
  'AmazonMQ::ConfigurationAssociation': 'mq_broker',
  'AmazonMQ::Broker': 'mq_broker',
  'RDS::DBCluster': 'rds_cluster',
  'DocDB::DBCluster': 'docdb_cluster',
  'Neptune::DBCluster': 'neptune_cluster',
  'DynamoDB::GlobalTable': 'dynamodb_table',
  'EC2::Volume': 'ebs_volume',
  'EC2::Snapshot': 'ebs_snapshot',
  'S3Express::DirectoryBucket': 's3_directory_bucket',
  'Cassandra::Keyspace': 'keyspaces_keyspace',
  'Cassandra::Table': 'keyspaces_table',
  'Timestream::Database': 'timestreamwrite_database',
  'Timestream::Table': 'timestreamwrite_table',
  'Glue::Database': 'glue_catalog_database',
  'Glue::Table': 'glue_catalog_table',
  'Backup::BackupVault': 'backup_vault',
  'ECR::PublicRepository': 'ecrpublic_repository',
  'ElastiCache::CacheCluster': 'elasticache_cluster',
  'Lambda::Url': 'lambda_function_url',
  'SNS::Subscription': 'sns_topic_subscription',
  'CloudWatch::Alarm': 'cloudwatch_metric_alarm',
  'Events::EventBus': 'cloudwatch_event_bus',
  'StepFunctions::StateMachine': 'sfn_state_machine',
  'CertificateManager::Certificate': 'acm_certificate',
  'ElasticLoadBalancingV2::LoadBalancer': 'lb',
  'ElasticLoadBalancingV2::Listener': 'lb_listener',
  'ElasticLoadBalancingV2::TargetGroup': 'lb_target_group',
  'AutoScaling::AutoScalingGroup': 'autoscaling_group',
};
const TERRAFORM_PREFIXES = {
  EC2: ['ec2', ''],
  RDS: ['rds', ''],
  Logs: ['cloudwatch'],
  OpenSearchService: ['opensearch'],
};

const squeezed = (name) => name.toLowerCase().replaceAll('_', '');
const terraformTypes = new Map(
  [...INDEXED_TYPES.values()]
    .filter(({ provider, sections }) => provider === 'aws' && sections.includes('resources'))
    .map(({ name }) => [squeezed(name), name]),
);

function terraformTypeOf(type) {
  const [, service, kind] = type.split('::');
  const listed = TERRAFORM_TYPES[`${service}::${kind}`];
  const names = listed ? [listed] : (TERRAFORM_PREFIXES[service] ?? [service]).map((prefix) => prefix + kind);
  return names.map((name) => terraformTypes.get(squeezed(`aws${name}`))).find(Boolean);
}

function download(folder) {
  const run = (file, ...args) => execFileSync(file, args, { cwd: folder, stdio: ['ignore', 'ignore', 'inherit'] });
  run('python3', '-m', 'pip', 'install', '--quiet', '--no-deps', '--no-compile', '--target=.', `cfn-lint==${CFN_LINT}`);
  run('npm', 'pack', '--silent', `@aws-cdk/aws-service-spec@${SERVICE_SPEC}`);
  run('tar', 'xzf', `aws-cdk-aws-service-spec-${SERVICE_SPEC}.tgz`);
}

/** Each type as us-east-1 has it, or else as the first region that has it does. */
function readSchemas(folder) {
  const read = (...path) => JSON.parse(readFileSync(join(folder, 'cfnlint/data/schemas', ...path), 'utf8'));
  const regions = readdirSync(join(folder, 'cfnlint/data/schemas/providers')).filter((name) => /-\d\.json$/.test(name));
  const files = Object.assign(
    {},
    ...[...regions.sort().reverse(), 'us-east-1.json'].map((name) => read('providers', name)),
  );
  return Object.keys(files)
    .sort()
    .map((type) => read('resources', `${files[type]}.json`));
}

/** The CDK has the text of AWS's reference, where many schemas have a placeholder or nothing. */
function withDescriptions(schema, spec) {
  const described = Object.entries(schema.properties).map(([name, property]) => {
    const text = (spec.properties[name] ?? spec.attributes[name])?.documentation;
    return [name, { ...property, description: text || property.description }];
  });
  return {
    ...schema,
    description: spec.documentation || schema.description,
    properties: Object.fromEntries(described),
  };
}

/** A part of an object's name, or a required property that cannot change, which is the name of another type of the service. */
function parentOf(type, siblings) {
  const { namedBy = [], required = [], createOnly = [] } = type;
  for (const property of createOnly.filter((name) => namedBy.includes(name) || required.includes(name)).sort()) {
    const parent = siblings.find(({ name, namedBy: names }) => {
      const kind = name.split('::')[2];
      return name !== type.name && names?.length === 1 && [kind, `${kind}Name`, `${kind}Identifier`].includes(property);
    });
    if (parent) return [property, parent.name];
  }
  return undefined;
}

function holdsData(type, spec) {
  const name = terraformTypeOf(type);
  return spec.isStateful || (name && knownAbout({ name, client: { launch: { env: {} } } }).holdsData);
}

function specificationIn(folder) {
  const database = JSON.parse(gunzipSync(readFileSync(join(folder, 'package/db.json.gz'))).toString());
  const specs = new Map(database.schema.resource.entities.map((spec) => [spec.cloudFormationType, spec]));
  const index = { served: {}, unserved: {} };
  const parts = { index };
  for (const schema of readSchemas(folder)) {
    const { typeName: name } = schema;
    const spec = specs.get(name);
    if (!isServed(schema)) index.unserved[name] = terraformTypeOf(name) ?? '';
    // A type that only one source has is left to the registry.
    if (!isServed(schema) || !spec) continue;
    const type = fromRegistry(withDescriptions(schema, spec));
    index.served[name] = type.description ?? '';
    (parts[partOf(name)] ??= {})[name] = { ...type, holdsData: holdsData(name, spec), arn: spec.arnTemplate };
  }
  for (const types of Object.values(parts).slice(1).map(Object.values)) {
    for (const type of types) type.parent = parentOf(type, types);
  }
  const terms = (path) => readFileSync(join(folder, path), 'utf8');
  const licence = [
    `These files are made from the resource schemas of AWS CloudFormation, by trimming two sources.\n`,
    `cfn-lint ${CFN_LINT} (https://github.com/aws-cloudformation/cfn-lint):\n`,
    terms(`cfn_lint-${CFN_LINT}.dist-info/licenses/LICENSE`),
    `@aws-cdk/aws-service-spec ${SERVICE_SPEC} (https://github.com/cdklabs/awscdk-service-spec):\n`,
    terms('package/LICENSE'),
  ].join('\n');
  return { parts, licence, count: Object.keys(index.served).length };
}

export function readSpecification() {
  const folder = mkdtempSync(join(tmpdir(), 'aws-spec-'));
  try {
    download(folder);
    return specificationIn(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
