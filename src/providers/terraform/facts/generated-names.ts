/** The types whose required name is a mere label, with each service's rules for it. Drystone can make one up. */
import type { NamingRules } from '../../../plugin/define-resource.js';
import type { ObjectShape } from '../schema/shape.js';

const lower = (maxLength: number, more: Partial<NamingRules> = {}): NamingRules => ({
  maxLength,
  lowerCase: true,
  ...more,
});

const LABELS: readonly (readonly [NamingRules, string])[] = [
  [
    lower(64),
    `aws_iam_user aws_iam_group aws_dynamodb_table aws_ecr_repository aws_ecs_cluster aws_ecs_service
    aws_eks_cluster aws_kinesis_stream aws_cognito_user_pool aws_cognito_user_pool_client aws_api_gateway_rest_api
    aws_apigatewayv2_api aws_cloudwatch_event_bus aws_cloudwatch_log_stream aws_cloudwatch_log_metric_filter
    aws_cloudwatch_log_subscription_filter aws_codebuild_project aws_glue_job aws_athena_workgroup aws_placement_group
    aws_elasticache_subnet_group aws_cloudfront_origin_access_control`,
  ],
  [lower(50), 'aws_backup_vault aws_backup_plan'],
  [lower(64, { input: 'function_name' }), 'aws_lambda_function'],
  [lower(64, { input: 'layer_name' }), 'aws_lambda_layer_version'],
  [lower(64, { input: 'alarm_name' }), 'aws_cloudwatch_metric_alarm'],
  [lower(64, { input: 'dashboard_name' }), 'aws_cloudwatch_dashboard'],
  [lower(64, { input: 'family' }), 'aws_ecs_task_definition'],
  [lower(64, { separator: '_' }), 'aws_glue_catalog_database'],
  [lower(63, { forbidden: /g[o0]{2}g(le)?/ }), 'google_storage_bucket google_pubsub_topic google_pubsub_subscription'],
  [
    lower(63),
    `google_compute_network google_compute_subnetwork google_compute_firewall google_compute_instance
    google_compute_disk google_compute_address google_compute_global_address google_compute_router
    google_compute_router_nat google_cloud_scheduler_job`,
  ],
  [
    lower(40),
    'google_container_cluster google_redis_instance google_cloud_run_v2_service google_cloudfunctions2_function',
  ],
  [lower(30, { input: 'account_id' }), 'google_service_account'],
  [lower(63, { input: 'secret_id' }), 'google_secret_manager_secret'],
  [lower(63, { input: 'repository_id' }), 'google_artifact_registry_repository'],
  [lower(63, { input: 'dataset_id', separator: '_' }), 'google_bigquery_dataset'],
  [
    lower(60),
    `azurerm_resource_group azurerm_virtual_network azurerm_network_security_group azurerm_network_interface
    azurerm_public_ip azurerm_route_table azurerm_managed_disk azurerm_service_plan azurerm_user_assigned_identity
    azurerm_log_analytics_workspace azurerm_application_insights azurerm_storage_container azurerm_storage_queue
    azurerm_kubernetes_cluster azurerm_mssql_server azurerm_postgresql_flexible_server`,
  ],
  [lower(24), 'azurerm_key_vault'],
  [lower(24, { separator: '' }), 'azurerm_storage_account'],
  [lower(50, { separator: '' }), 'azurerm_container_registry'],
];

const RULES: ReadonlyMap<string, NamingRules> = new Map(
  LABELS.flatMap(([rules, types]) => types.split(/\s+/).map((type) => [type, { input: 'name', ...rules }] as const)),
);

export const LABELLED_TYPES: readonly string[] = [...RULES.keys()];

/** Undefined also if this version of the provider does not require the name. */
export function labelRules(
  type: string,
  { fields }: ObjectShape,
): (NamingRules & { readonly input: string }) | undefined {
  const rules = RULES.get(type);
  return rules?.input && fields.get(rules.input)?.required ? { ...rules, input: rules.input } : undefined;
}
