import { expect, test } from 'vitest';
import { entriesOf, isList, isMapping, UNKNOWN, type Value } from '../../../src/core/value.js';
import { disabledBackups } from '../../../src/providers/terraform/facts/disabled-backups.js';
import { RULE_FORMATS, widerRules } from '../../../src/providers/terraform/facts/lifecycle-rules.js';
import { shorterRetention } from '../../../src/providers/terraform/facts/shorter-retention.js';
import type { Shape } from '../../../src/providers/terraform/schema/shape.js';
import { attribute, block, object } from './shapes.js';

function shapeOf(value: Value): Shape {
  if (isList(value)) return { kind: 'list', item: shapeOf(value[0] ?? null) };
  if (!isMapping(value)) return { kind: 'string' };
  const fields = entriesOf(value).map(([name, one]) => [
    name,
    name === 'tags' ? attribute(['map', 'string']) : block(shapeOf(one)),
  ]);
  return object(Object.fromEntries(fields));
}

const cuts = (type: string, before: Value, after: Value, config = after) =>
  shorterRetention({ type, shape: shapeOf(after), before, after, config }).length > 0;

test.each<[string, Value, Value, boolean]>([
  ['google_bigquery_table.time_partitioning.expiration_ms', 365, 1, true],
  ['google_bigquery_table.time_partitioning.expiration_ms', null, 1, true],
  ['google_bigquery_table.time_partitioning.expiration_ms', 1, 365, false],
  ['google_bigquery_table.time_partitioning.expiration_ms', 1, null, false],
  ['aws_cloudwatch_log_group.retention_in_days', 0, 3653, true],
  ['aws_cloudwatch_log_group.retention_in_days', 7, 0, false],
  ['aws_cloudwatch_log_group.retention_in_days', 7, UNKNOWN, true],
  ['aws_cloudwatch_log_group.tags.retention', '30', '7', false],
  ['aws_sqs_queue.message_retention_seconds', 345_600, 60, true],
  ['aws_db_instance.backup_retention_period', 7, 0, true],
  ['aws_db_instance.backup_retention_period', 0, 7, false],
  ['aws_db_instance.performance_insights_retention_period', 0, 7, false],
  ['aws_redshift_cluster.manual_snapshot_retention_period', -1, 30, true],
  ['aws_backup_plan.rule.lifecycle.delete_after', 0, 30, true],
  ['google_pubsub_subscription.message_retention_duration', '604800s', '86400s', true],
  ['google_pubsub_topic.message_retention_duration', '', '86400s', false],
  ['google_secret_manager_secret.expire_time', '2031-01-01T00:00:00Z', '2030-01-01T00:00:00Z', true],
  ['azurerm_cosmosdb_sql_container.default_ttl', -1, 60, true],
  ['azurerm_servicebus_queue.default_message_ttl', 'P1M', 'PT90M', true],
  ['azurerm_servicebus_queue.default_message_ttl', 'PT90M', 'P1D', false],
  ['azurerm_mssql_database.long_term_retention_policy.weekly_retention', 'PT0S', 'P4W', false],
  ['azurerm_storage_account.blob_properties.delete_retention_policy.days', 30, 7, true],
  ['aws_route53_record.ttl', 300, 60, false],
  ['aws_cloudfront_cache_policy.max_ttl', 300, 60, false],
  ['google_firebase_app_check_recaptcha_v3_config.token_ttl', '7200s', '3600s', false],
  ['aws_s3_bucket_object_lock_configuration.rule.default_retention.days', 30, 7, false],
  ['google_storage_bucket.retention_policy.retention_period', '600', '60', false],
])('%s from %j to %j loses data: %s', (setting, before, after, loses) => {
  const [type = '', ...path] = setting.split('.');
  const nest = (leaf: Value) => path.reduceRight<Value>((inner, name) => ({ [name]: inner }), leaf);
  expect(cuts(type, nest(before), nest(after))).toBe(loses);
});

test('a value that the provider has yet to work out, a new block and a longer unit are no loss', () => {
  expect(cuts('aws_db_instance', { backup_retention_period: 7 }, { backup_retention_period: UNKNOWN }, {})).toBe(false);
  expect(cuts('azurerm_linux_web_app', { logs: null }, { logs: { retention_in_days: 7 } })).toBe(false);
  const lasting = (value: number, unit: string) => ({ ttl_duration: { value, unit } });
  expect(cuts('aws_sagemaker_feature_group', lasting(7, 'Days'), lasting(2, 'Weeks'))).toBe(false);
  expect(cuts('aws_sagemaker_feature_group', lasting(7, 'Days'), lasting(9, 'Hours'))).toBe(true);
});

test('the items of a list are matched by name', () => {
  const plan = (days: Record<string, number>) => ({
    rule: Object.entries(days).map(([rule_name, delete_after]) => ({ rule_name, lifecycle: { delete_after } })),
  });
  expect(cuts('aws_backup_plan', plan({ weekly: 90 }), plan({ daily: 7, weekly: 90 }))).toBe(false);
  expect(cuts('aws_backup_plan', plan({ weekly: 90 }), plan({ daily: 7, weekly: 30 }))).toBe(true);
});

test("a table's ttl loses data when it is switched on, or reads another attribute", () => {
  const ttl = (enabled: boolean, attribute_name: string) => ({ ttl: { enabled, attribute_name } });
  expect(cuts('aws_dynamodb_table', ttl(false, 'a'), ttl(true, 'a'))).toBe(true);
  expect(cuts('aws_dynamodb_table', ttl(true, 'a'), ttl(true, 'b'))).toBe(true);
  expect(cuts('aws_dynamodb_table', ttl(true, 'a'), ttl(false, 'a'))).toBe(false);
});

const backupsLost = (before: Value, after: Value, config = after) =>
  disabledBackups({ type: 'a_b', shape: shapeOf(before), before, after, config }).map(({ path }) => path.join('.'));

test.each<[string, Value, Value, boolean]>([
  ['point_in_time_recovery', { enabled: true }, { enabled: false }, true],
  ['point_in_time_recovery', { enabled: true }, { enabled: UNKNOWN }, true],
  ['point_in_time_recovery', { enabled: false }, { enabled: true }, false],
  ['point_in_time_recovery', { enabled: false }, null, false],
  ['backup_policy', { status: 'ENABLED' }, { status: 'DISABLED' }, true],
  ['backup', { name: 'nightly' }, null, true],
  ['backup', { name: 'nightly' }, { name: 'daily' }, false],
  ['settings.backup_configuration', { enabled: true, point_in_time_recovery_enabled: true }, null, true],
  ['settings.backup_configuration.point_in_time_recovery_enabled', true, false, true],
  ['point_in_time_recovery_enablement', 'POINT_IN_TIME_RECOVERY_ENABLED', 'POINT_IN_TIME_RECOVERY_DISABLED', true],
  ['blob_properties.delete_retention_policy', { days: 7 }, null, true],
  ['restore_to_point_in_time', { source: 'db' }, null, false],
  ['restore_policy', { default: true }, null, false],
  ['routing_policy.primary_backup', { trickle_ratio: 1 }, null, false],
  ['delete_automated_backups', true, false, false],
  ['copy_tags_to_backups', true, false, false],
  ['tags.backup', 'enabled', 'disabled', false],
])('%s from %j to %j loses backups: %s', (setting, before, after, loses) => {
  const nest = (leaf: Value) => setting.split('.').reduceRight<Value>((inner, name) => ({ [name]: inner }), leaf);
  expect(backupsLost(nest(before), nest(after))).toEqual(loses ? [setting] : []);
});

test('backups are lost with their outer block, and not when items move or the provider has yet to plan them', () => {
  const settings = { backup: { enabled: true } };
  expect(backupsLost({ settings }, { settings: null })).toEqual(['settings.backup']);
  expect(backupsLost({ settings }, { settings: UNKNOWN }, {})).toEqual([]);
  const replicas = (...flags: boolean[]) => ({ replica: flags.map((flag) => ({ point_in_time_recovery: flag })) });
  expect(backupsLost(replicas(true, false), replicas(false, true))).toEqual([]);
  expect(backupsLost(replicas(true, true), replicas(true, false))).toEqual(['replica.1.point_in_time_recovery']);
});

const google = (condition: Value, type = 'Delete') => ({ action: { type }, condition });
const azure = (days: number, prefix_match: string[], enabled = true) => ({
  enabled,
  filters: { blob_types: ['blockBlob'], prefix_match },
  actions: { base_blob: { delete_after_days_since_creation_greater_than: days } },
});
const s3 = (more: Record<string, Value>) => ({ status: 'Enabled', expiration: [{ days: 30 }], ...more });
const tagged = (tags: Value) => s3({ filter: [{ and: [{ tags }] }] });
const keep = (keep_count: number) => ({ action: 'KEEP', most_recent_versions: { keep_count } });
const clean = (older_than: string) => ({ action: 'DELETE', condition: { older_than } });

/** Each case has the rules before, the rules after, and whether they delete more. */
const CASES: Record<string, [Value[], Value[], boolean][]> = {
  google_storage_bucket: [
    [[], [google({ age: 30 })], true],
    [[], [google({ age: 30 }, 'SetStorageClass')], false],
    [[google({ age: 30, with_state: 'ANY', matches_prefix: [] })], [google({ age: 60, with_state: null })], false],
    [[google({ age: 30, with_state: 'ARCHIVED' })], [google({ age: 30 })], true],
    [[google({ matches_prefix: ['a/'] })], [google({ matches_prefix: ['a/', 'b/'] })], true],
    [[google({ created_before: '2020-01-01' })], [google({ created_before: '2021-01-01' })], true],
    [[google({ age: 30 }), google({ num_newer_versions: 3 })], [google({ num_newer_versions: 3 })], false],
  ],
  azurerm_storage_management_policy: [
    [[], [azure(-1, [])], false],
    [[azure(30, ['a'], false)], [azure(30, ['a'])], true],
    [[azure(30, ['a', 'b'])], [azure(40, ['b/c'])], false],
    [[azure(30, ['a'])], [azure(30, [])], true],
  ],
  aws_s3_bucket_lifecycle_configuration: [
    [[], [s3({ status: 'Disabled' }), s3({ expiration: [{ expired_object_delete_marker: true }] })], false],
    [[s3({})], [s3({ noncurrent_version_expiration: [{ noncurrent_days: 90 }] })], true],
    [[s3({ filter: [{ tag: [{ key: 'a', value: '1' }] }] })], [tagged({ a: '1', b: '2' })], false],
    [[tagged({ a: '1', b: '2' })], [tagged({ a: '1' })], true],
    [[], [UNKNOWN], true],
    [[], [s3({ expiration: UNKNOWN })], true],
  ],
  google_artifact_registry_repository: [
    [[clean('2592000s'), keep(5)], [clean('30d'), keep(10)], false],
    [[clean('30d'), keep(5)], [clean('30d')], true],
  ],
};

test.each(Object.entries(CASES).flatMap(([type, cases]) => cases.map((one) => [type, ...one] as const)))(
  'the rules of %s from %j to %j delete more: %s',
  (type, before, after, wider) => {
    const format = RULE_FORMATS.get(type)!;
    expect(widerRules(format, { [format.property]: before }, { [format.property]: after }).length > 0).toBe(wider);
  },
);

test('removing a rule of a repository exposes its images to a later rule', () => {
  const policy = (...selections: object[]) => ({
    policy: JSON.stringify({
      rules: selections.map((selection, at) => ({ rulePriority: at + 1, selection, action: { type: 'expire' } })),
    }),
  });
  const releases = { tagStatus: 'tagged', tagPrefixList: ['v'], countType: 'imageCountMoreThan', countNumber: 999 };
  const rest = { tagStatus: 'any', countType: 'imageCountMoreThan', countNumber: 5 };
  const format = RULE_FORMATS.get('aws_ecr_lifecycle_policy')!;
  expect(widerRules(format, policy(releases, rest), policy(rest))).toHaveLength(1);
  expect(widerRules(format, policy(releases, rest), policy(releases))).toEqual([]);
});
