import { relative, resolve, sep } from 'node:path';
import { valueAt } from '../../core/path.js';
import {
  containsSecret,
  containsUnknown,
  reveal,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../core/value.js';

const KUBERNETES_KINDS = `namespace config_map secret service service_account deployment stateful_set
  persistent_volume persistent_volume_claim`;

/** The properties that, for one instance of a provider, no two objects of a type have in common. The first is the name. */
const NAMED_BY: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'name region': `aws_dynamodb_table aws_sqs_queue aws_sns_topic aws_ecs_cluster aws_eks_cluster aws_ecr_repository
      aws_cloudwatch_log_group aws_secretsmanager_secret aws_ssm_parameter`,
    name: 'aws_iam_role aws_iam_user aws_iam_group google_storage_bucket azurerm_resource_group azurerm_storage_account',
    bucket: 'aws_s3_bucket',
    'function_name region': 'aws_lambda_function',
    'identifier region': 'aws_db_instance',
    'dataset_id project': 'google_bigquery_dataset',
    'metadata.name metadata.namespace': KUBERNETES_KINDS.replace(/\w+/g, 'kubernetes_$& kubernetes_$&_v1'),
  }).flatMap(([properties, types]) => types.split(/\s+/).map((type) => [type, properties] as const)),
);

/** The same as the claim of `local:File`. The id of such a file is a hash of its content, which others may share. */
function fileClaim(filename: Value | undefined, dir: string): Value | undefined {
  const path = reveal(filename ?? null);
  if (typeof path !== 'string') return path === UNKNOWN ? path : undefined;
  const claim = `file ${relative(dir, resolve(dir, path)).split(sep).join('/')} (local)`;
  return containsSecret(filename) ? secret(claim) : claim;
}

/**
 * The real name that an object of a well-known type occupies. With it, the engine can tell a renamed resource from a
 * delete and a create. Most of them only mean something for one `instance` of the provider.
 */
export function claimOf(type: string, inputs: Mapping, dir: string, instance?: string): Value | undefined {
  if (type === 'local_file' || type === 'local_sensitive_file') return fileClaim(inputs['filename'], dir);
  const properties = NAMED_BY.get(type)?.split(' ') ?? [];
  const parts = properties.map((property) => valueAt(inputs, property.split('.')) ?? null);
  if (instance === undefined || reveal(parts[0] ?? null) === null) return undefined;
  if (containsUnknown(parts)) return UNKNOWN;
  const [name, ...within] = (reveal(parts) as (string | null)[]).filter((part) => part !== null);
  const claim = `${type} ${name} (${[`instance ${instance}`, ...within].join(', ')})`;
  return containsSecret(parts) ? secret(claim) : claim;
}
