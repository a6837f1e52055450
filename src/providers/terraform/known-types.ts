/** What Drystone knows about particular providers, and their schemas do not say. */
import { valueAt } from '../../core/path.js';
import { reveal, type Mapping, type Value } from '../../core/value.js';

const DATA_TYPES: Readonly<Record<string, string>> = {
  aws: `s3_bucket s3_directory_bucket s3tables_table s3tables_table_bucket glacier_vault backup_vault dynamodb_table
    db_instance db_snapshot db_cluster_snapshot rds_cluster rds_global_cluster dsql_cluster docdb_cluster
    docdbelastic_cluster neptune_cluster redshift_cluster redshiftserverless_namespace elasticache_cluster
    elasticache_replication_group elasticache_serverless_cache memorydb_cluster opensearch_domain elasticsearch_domain
    opensearchserverless_collection keyspaces_keyspace keyspaces_table timestreamwrite_database timestreamwrite_table
    ebs_volume ebs_snapshot efs_file_system fsx_lustre_file_system fsx_ontap_file_system fsx_openzfs_file_system
    fsx_windows_file_system lightsail_database lightsail_disk lightsail_bucket ecr_repository codecommit_repository
    kinesis_stream msk_cluster cloudwatch_log_group cognito_user_pool kms_key secretsmanager_secret`,
  google: `project storage_bucket bigquery_dataset bigquery_table bigtable_instance bigtable_table sql_database
    sql_database_instance alloydb_cluster spanner_instance spanner_database firestore_database redis_instance
    redis_cluster filestore_instance compute_disk compute_region_disk compute_snapshot artifact_registry_repository
    kms_crypto_key secret_manager_secret`,
  azurerm: `resource_group storage_account storage_container storage_share storage_table managed_disk snapshot
    storage_data_lake_gen2_filesystem mssql_server mssql_database mssql_managed_instance mssql_managed_database
    mysql_flexible_server mysql_flexible_database postgresql_server postgresql_database postgresql_flexible_server
    postgresql_flexible_server_database cosmosdb_account cosmosdb_sql_database cosmosdb_sql_container
    cosmosdb_mongo_database cosmosdb_mongo_collection redis_cache kusto_cluster kusto_database netapp_volume
    container_registry key_vault log_analytics_workspace recovery_services_vault`,
  kubernetes: `namespace namespace_v1 persistent_volume persistent_volume_v1 persistent_volume_claim
    persistent_volume_claim_v1`,
  postgresql: 'database schema',
  mysql: 'database',
  docker: 'volume',
  digitalocean: 'database_cluster database_db volume spaces_bucket',
  cloudflare: 'r2_bucket d1_database workers_kv_namespace',
  hcloud: 'volume',
  mongodbatlas: 'cluster advanced_cluster',
};

const HOLDING_DATA: ReadonlySet<string> = new Set(
  Object.entries(DATA_TYPES).flatMap(([prefix, names]) => names.split(/\s+/).map((name) => `${prefix}_${name}`)),
);

const DATA_KINDS: readonly Value[] = [
  'Namespace',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'CustomResourceDefinition',
];

export function holdsData(type: string, inputs: Mapping): boolean {
  if (type !== 'kubernetes_manifest') return HOLDING_DATA.has(type);
  return DATA_KINDS.includes(reveal(valueAt(inputs, ['manifest', 'kind']) ?? null));
}

/** Providers whose objects exist nowhere but in state. */
export function isStateOnly(source: string): boolean {
  return /^(registry\.(opentofu\.org|terraform\.io)\/)?(hashicorp|opentofu)\/(random|tls|null|time)$/i.test(source);
}

function manifestId(view: Value): string | undefined {
  const parts = [['apiVersion'], ['kind'], ['metadata', 'namespace'], ['metadata', 'name']].flatMap((path) => {
    const part = valueAt(view, ['object', ...path]);
    return typeof part === 'string' ? `${path.at(-1)}=${part}` : [];
  });
  return parts.join(',') || undefined;
}

/**
 * What tells an object from the others of its type, and mostly what `import` takes. Two records with one id count as
 * one object, so on AWS it names the region if that is not the provider's.
 */
export function idOf(type: string, view: Value, providerRegion: Value | undefined): string | undefined {
  const text = (name: string): string | undefined => {
    const part = valueAt(view, [name]);
    return (typeof part === 'string' || typeof part === 'number' ? String(part) : '') || undefined;
  };
  if (type === 'kubernetes_manifest') return manifestId(view);
  const [id, region] = [text('id') ?? text('arn'), text('region')];
  const elsewhere = type.startsWith('aws_') && region && providerRegion && region !== providerRegion;
  return id && elsewhere && !id.startsWith('arn:') ? `${id}@${region}` : id;
}
