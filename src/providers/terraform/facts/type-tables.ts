/**
 * Facts about particular types that their schemas do not state. These tables give better messages and avoid
 * questions. No guard depends on them: without an entry, a fact is worked out from the schema or is not known.
 */
import type { ResourceType } from '../stored-object.js';

function typesIn(byPrefix: Readonly<Record<string, string>>): ReadonlySet<string> {
  return new Set(
    Object.entries(byPrefix).flatMap(([prefix, names]) => names.split(/\s+/).map((name) => `${prefix}_${name}`)),
  );
}

const HOLDING_DATA = typesIn({
  aws: `s3_bucket s3_directory_bucket s3tables_table s3tables_table_bucket glacier_vault backup_vault dynamodb_table
    db_instance db_snapshot db_cluster_snapshot rds_cluster rds_global_cluster dsql_cluster docdb_cluster
    docdbelastic_cluster neptune_cluster redshift_cluster redshiftserverless_namespace elasticache_cluster
    elasticache_replication_group elasticache_serverless_cache memorydb_cluster opensearch_domain elasticsearch_domain
    opensearchserverless_collection keyspaces_keyspace keyspaces_table timestreamwrite_database timestreamwrite_table
    ebs_volume ebs_snapshot efs_file_system fsx_lustre_file_system fsx_ontap_file_system fsx_openzfs_file_system
    fsx_windows_file_system lightsail_database lightsail_disk lightsail_bucket ecr_repository codecommit_repository
    kinesis_stream msk_cluster cloudwatch_log_group cognito_user_pool kms_key secretsmanager_secret instance
    spot_instance_request lightsail_instance sqs_queue glue_catalog_database glue_catalog_table athena_database
    emr_cluster qldb_ledger organizations_account cloudformation_stack route53_zone fsx_ontap_volume neptunegraph_graph
    kms_external_key cloudwatch_log_stream ecrpublic_repository codeartifact_repository mq_broker eks_cluster`,
  google: `project storage_bucket bigquery_dataset bigquery_table bigtable_instance bigtable_table sql_database
    sql_database_instance alloydb_cluster spanner_instance spanner_database firestore_database redis_instance
    redis_cluster filestore_instance compute_disk compute_region_disk compute_snapshot artifact_registry_repository
    kms_crypto_key secret_manager_secret compute_instance container_cluster pubsub_subscription memorystore_instance
    backup_dr_backup_vault`,
  azurerm: `resource_group storage_account storage_container storage_share storage_table managed_disk snapshot
    storage_data_lake_gen2_filesystem mssql_server mssql_database mssql_managed_instance mssql_managed_database
    mysql_flexible_server mysql_flexible_database postgresql_server postgresql_database postgresql_flexible_server
    postgresql_flexible_server_database cosmosdb_account cosmosdb_sql_database cosmosdb_sql_container
    cosmosdb_mongo_database cosmosdb_mongo_collection redis_cache kusto_cluster kusto_database netapp_volume
    container_registry key_vault log_analytics_workspace recovery_services_vault mongo_cluster
    cosmosdb_postgresql_cluster eventhub app_configuration linux_virtual_machine windows_virtual_machine
    kubernetes_cluster storage_queue servicebus_queue servicebus_namespace`,
  kubernetes: `namespace namespace_v1 persistent_volume persistent_volume_v1 persistent_volume_claim
    persistent_volume_claim_v1`,
  postgresql: 'database schema',
  mysql: 'database',
  docker: 'volume',
  digitalocean: 'database_cluster database_db volume spaces_bucket',
  cloudflare: 'r2_bucket d1_database workers_kv_namespace',
  hcloud: 'volume',
  mongodbatlas: 'cluster advanced_cluster',
});

const HOLDING_NONE = typesIn({
  aws: `vpc subnet internet_gateway egress_only_internet_gateway nat_gateway route route_table network_acl security_group
    network_interface vpc_endpoint vpc_peering_connection vpc_dhcp_options flow_log key_pair launch_template
    placement_group autoscaling_group lb alb elb lb_listener alb_listener lb_target_group alb_target_group iam_role
    iam_user iam_group iam_access_key ecs_cluster_capacity_providers
    iam_instance_profile iam_openid_connect_provider lambda_function lambda_function_url
    lambda_event_source_mapping lambda_layer_version sns_topic sns_topic_subscription cloudwatch_metric_alarm
    cloudwatch_dashboard cloudwatch_event_bus cloudwatch_event_target ecs_cluster ecs_service ecs_task_definition
    api_gateway_rest_api api_gateway_resource api_gateway_method api_gateway_method_response api_gateway_deployment
    api_gateway_integration api_gateway_integration_response api_gateway_stage apigatewayv2_api apigatewayv2_stage
    apigatewayv2_integration cloudfront_distribution acm_certificate acm_certificate_validation db_subnet_group
    db_parameter_group elasticache_subnet_group sfn_state_machine scheduler_schedule cognito_user_pool_client
    s3_bucket_versioning s3_bucket_logging s3_bucket_public_access_block s3_bucket_ownership_controls
    default_vpc default_subnet default_security_group default_route_table default_network_acl`,
  google: `compute_network compute_subnetwork compute_firewall compute_router compute_router_nat service_account
    project_service pubsub_topic cloud_run_service cloud_run_v2_service cloudfunctions_function cloudfunctions2_function
    cloud_scheduler_job dns_record_set`,
  azurerm: `virtual_network subnet network_security_group network_interface route_table service_plan lb
    user_assigned_identity role_definition`,
  kubernetes: `deployment deployment_v1 daemonset daemon_set_v1 service service_v1 service_account service_account_v1
    ingress_v1 role role_v1 cluster_role cluster_role_v1 job_v1 cron_job_v1`,
});

/**
 * The types whose names are unique, with the form of their import id. The last property in a form is the
 * object's own name. A property with a tilde is not part of the object's identity. A form that starts with a
 * question mark is not an id, and means that the data source of the same name finds the object.
 */
const ID_FORMS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    '?{name}': 'aws_sqs_queue aws_sns_topic aws_secretsmanager_secret aws_lb aws_lb_target_group aws_sfn_state_machine',
    '{name}': `aws_ecs_cluster aws_iam_group aws_cloudwatch_event_bus aws_db_parameter_group aws_athena_workgroup
      google_storage_bucket`,
    'arn:{~partition}:iam::{~account}:policy{~path}{name}': 'aws_iam_policy',
    '{identifier}': 'aws_db_instance',
    '{cluster_identifier}': 'aws_rds_cluster',
    '{key_name}': 'aws_key_pair',
    '{dashboard_name}': 'aws_cloudwatch_dashboard',
    '{dataset_id}': 'google_bigquery_dataset',
    '{user}:{name}': 'aws_iam_user_policy',
    '{group}:{name}': 'aws_iam_group_policy',
    '{log_group_name}:{name}': 'aws_cloudwatch_log_stream',
    '{function_name}/{name}': 'aws_lambda_alias',
    '{~catalog_id}:{name}': 'aws_glue_catalog_database',
    '{~catalog_id}:{database_name}:{name}': 'aws_glue_catalog_table',
    '{api_id}/{name}': 'aws_apigatewayv2_stage',
    '{user_pool_id}/{name}': 'aws_cognito_user_group',
    '{rest_api_id}/{stage_name}': 'aws_api_gateway_stage',
  }).flatMap(([form, types]) => types.split(/\s+/).map((type) => [type, form] as const)),
);

/** Settings that every parent has, and types that are made to take over what exists. */
const ALWAYS_THERE = typesIn({
  aws: `s3_bucket_versioning s3_bucket_acl s3_bucket_server_side_encryption_configuration s3_bucket_public_access_block
    s3_bucket_ownership_controls s3_bucket_accelerate_configuration s3_bucket_request_payment_configuration
    s3_bucket_abac sns_topic_policy kms_key_policy vpc_endpoint_policy efs_backup_policy main_route_table_association
    vpc_dhcp_options_association vpc_peering_connection_options ecs_cluster_capacity_providers ec2_instance_state
    rds_instance_state lambda_runtime_management_config lambda_function_recursion_config ses_domain_dkim
    ses_domain_mail_from ses_identity_notification_topic api_gateway_gateway_response securityhub_standards_control
    securityhub_standards_control_association route53domains_registered_domain servicequotas_service_quota
    cloudwatch_log_transformer`,
  google: 'project_service identity_platform_config compute_project_metadata',
});

export const LISTED_TYPES: readonly string[] = [...HOLDING_DATA, ...HOLDING_NONE, ...ID_FORMS.keys(), ...ALWAYS_THERE];

export interface KnownType {
  readonly holdsData?: boolean | undefined;
  readonly idForm?: string | undefined;
  readonly alwaysThere?: boolean | undefined;
}

/** The tests switch the tables off, to show that nothing rests on them. */
export function knownAbout({ name, client }: ResourceType): KnownType {
  if (client.launch.env['DRYSTONE_TYPE_TABLES'] === 'off') return {};
  const holdsData = HOLDING_DATA.has(name) || (HOLDING_NONE.has(name) ? false : undefined);
  return { holdsData, idForm: ID_FORMS.get(name), alwaysThere: ALWAYS_THERE.has(name) };
}
