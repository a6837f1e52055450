/**
 * The claims of the types that a built-in provider has too, in that provider's words. They make a plan notice one name
 * under two kinds of type, and a parent of another kind. No guard depends on them: see `engine/plan/type-changes.ts`.
 */
import { valueAt } from '../../../core/path.js';
import {
  containsSecret,
  containsUnknown,
  reveal,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../../core/value.js';
import type { Place } from '../../../plugin/provider-contract.js';
import { officialName } from './known-providers.js';

/** Braces in `form` hold a property. `within` are the parts of the place in which the name is unique. */
type Shared = readonly [form: string, within: readonly string[]];

const REGION = ['account', 'region'];
const inRegion = (type: string, property = 'name'): Shared => [`AWS::${type}/{${property}}`, REGION];
const inAccount = (type: string): Shared => [`AWS::${type}/{name}`, ['account']];
const inGroup = (type: string, names = '{name}'): Shared => [
  `resourcegroups/{resource_group_name}/providers/microsoft.${type.toLowerCase()}/${names}`,
  ['subscription'],
];

export const SHARED_CLAIMS: Readonly<Record<string, Shared>> = {
  aws_s3_bucket: ['bucket/{bucket}', []],
  aws_s3_bucket_policy: ['bucket/{bucket}/policy', []],
  aws_s3_object: ['bucket/{bucket}/objects/{key}', []],
  aws_dynamodb_table: ['table/{name}', REGION],
  aws_secretsmanager_secret: ['secret/{name}', REGION],
  aws_sqs_queue: inRegion('SQS::Queue'),
  aws_sns_topic: inRegion('SNS::Topic'),
  aws_cloudwatch_event_bus: inRegion('Events::EventBus'),
  aws_cloudwatch_log_group: inRegion('Logs::LogGroup'),
  aws_cloudwatch_metric_alarm: inRegion('CloudWatch::Alarm', 'alarm_name'),
  aws_db_instance: inRegion('RDS::DBInstance', 'identifier'),
  aws_db_subnet_group: inRegion('RDS::DBSubnetGroup'),
  aws_ecr_repository: inRegion('ECR::Repository'),
  aws_ecs_cluster: inRegion('ECS::Cluster'),
  aws_eks_cluster: inRegion('EKS::Cluster'),
  aws_kinesis_stream: inRegion('Kinesis::Stream'),
  aws_kms_alias: inRegion('KMS::Alias'),
  aws_lambda_function: inRegion('Lambda::Function', 'function_name'),
  aws_rds_cluster: inRegion('RDS::DBCluster', 'cluster_identifier'),
  aws_sfn_state_machine: inRegion('StepFunctions::StateMachine'),
  aws_ssm_parameter: inRegion('SSM::Parameter'),
  aws_iam_group: inAccount('IAM::Group'),
  aws_iam_instance_profile: inAccount('IAM::InstanceProfile'),
  aws_iam_policy: inAccount('IAM::ManagedPolicy'),
  aws_iam_role: inAccount('IAM::Role'),
  aws_iam_user: inAccount('IAM::User'),

  azurerm_resource_group: ['resource group {name}', ['subscription']],
  azurerm_storage_account: ['storage account {name}', []],
  azurerm_container_registry: inGroup('ContainerRegistry/registries'),
  azurerm_cosmosdb_account: inGroup('DocumentDB/databaseAccounts'),
  azurerm_key_vault: inGroup('KeyVault/vaults'),
  azurerm_kubernetes_cluster: inGroup('ContainerService/managedClusters'),
  azurerm_linux_virtual_machine: inGroup('Compute/virtualMachines'),
  azurerm_linux_web_app: inGroup('Web/sites'),
  azurerm_log_analytics_workspace: inGroup('OperationalInsights/workspaces'),
  azurerm_managed_disk: inGroup('Compute/disks'),
  azurerm_mssql_server: inGroup('Sql/servers'),
  azurerm_network_security_group: inGroup('Network/networkSecurityGroups'),
  azurerm_postgresql_flexible_server: inGroup('DBforPostgreSQL/flexibleServers'),
  azurerm_public_ip: inGroup('Network/publicIPAddresses'),
  azurerm_service_plan: inGroup('Web/serverfarms'),
  azurerm_subnet: inGroup('Network/virtualNetworks', '{virtual_network_name}/subnets/{name}'),
  azurerm_user_assigned_identity: inGroup('ManagedIdentity/userAssignedIdentities'),
  azurerm_virtual_network: inGroup('Network/virtualNetworks'),

  google_storage_bucket: ['bucket/{name}', []],
};

/** The kinds of each API group. A star marks those that are in no namespace. */
const KINDS: Readonly<Record<string, string>> = {
  core: `ConfigMap LimitRange Namespace* PersistentVolume* PersistentVolumeClaim Pod ResourceQuota Secret Service
    ServiceAccount`,
  apps: 'DaemonSet Deployment StatefulSet',
  autoscaling: 'HorizontalPodAutoscaler',
  batch: 'CronJob Job',
  policy: 'PodDisruptionBudget',
  'networking.k8s.io': 'Ingress IngressClass* NetworkPolicy',
  'rbac.authorization.k8s.io': 'ClusterRole* ClusterRoleBinding* Role RoleBinding',
  'scheduling.k8s.io': 'PriorityClass*',
  'storage.k8s.io': 'StorageClass*',
};

const IN_CLUSTER: ReadonlyMap<string, Shared> = new Map(
  Object.entries(KINDS).flatMap(([group, kinds]) =>
    kinds.split(/\s+/).map((marked) => {
      const kind = marked.replace('*', '');
      const form = `${group}/${kind}/${kind === marked ? '{metadata.namespace}' : ''}/{metadata.name}`;
      return [`kubernetes${kind.toLowerCase()}`, [form, ['cluster']]] as const;
    }),
  ),
);

const BUILT_IN: Readonly<Record<string, string>> = {
  aws: 'aws',
  azurerm: 'azure',
  google: 'gcp',
  kubernetes: 'kubernetes',
};

/** Undefined if the type has no such claim. Without a place, the provider may reach a service that only speaks the cloud's protocol. */
export function sharedClaimOf(
  source: string,
  type: string,
  view: Mapping,
  place: Place | undefined,
): Value | undefined {
  const cloud = BUILT_IN[officialName(source) ?? ''];
  const shared = SHARED_CLAIMS[type] ?? IN_CLUSTER.get(type.replace(/_v\d\w*$/, '').replaceAll('_', ''));
  if (!cloud || !shared || !place) return undefined;
  const [form, within] = shared;
  const values: Value[] = [];
  const textAt = (path: string): string => {
    const value = valueAt(view, path.split('.')) ?? null;
    const plain = reveal(value);
    values.push(value);
    return typeof plain === 'string' ? plain : '';
  };
  const name = form.replace(/\{(.*?)\}/g, (_, path: string) => textAt(path));
  // An object of the aws provider may name a region of its own.
  const where = within.map((part) => `${part} ${(part === 'region' && textAt(part)) || place[part]}`);
  if (containsUnknown(values)) return UNKNOWN;
  const claim = `${cloud === 'azure' ? name.toLowerCase() : name} (${[cloud, ...where].join(', ')})`;
  return containsSecret(values) ? secret(claim) : claim;
}
