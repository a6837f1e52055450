/** Finds the changes in place after which AWS deletes data: shorter retention, expiry rules and fewer backups. */
import type { Json, JsonObject, Path, ReplaceCause } from '../../../../src/plugin/index.js';
import { same } from '../fingerprint.js';
import type { BucketInputs, LifecycleRule } from '../s3/bucket-inputs.js';
import { lifecycleLosses } from '../s3/lifecycle-losses.js';
import { fieldOf, isList, parsed } from './documents.js';
import { childOf, type Property } from './properties.js';
import { isObject } from '../../is-object.js';

// Each pattern is matched against a setting's path, as in `RetentionProperties.MemoryStoreRetentionPeriodInHours`.
const RETENTION = /Retention|RetainRule|DeleteAfter|Expir(y|ation)(Days|Duration)|DefaultTimeToLive|RecoveryPeriod/;
const HARMLESS = /Lock|M(in|ax)(imum)?Retention|Final|Priority/;
/** For these, zero means that nothing is kept. For the others, zero or less keeps everything. */
const ZERO_KEEPS_NOTHING = /^(?!.*DeleteAfter).*(Backup|Snapshot|DataRetentionIn)/;
/** What AWS keeps when the setting is removed, where that is not everything. */
const DEFAULTS: Readonly<Record<string, number>> = {
  MessageRetentionPeriod: 345_600,
  RetentionPeriodHours: 24,
  BackupRetentionPeriod: 1,
  SnapshotRetentionLimit: 0,
};
const BACKUP_SWITCH = /PointInTimeRecovery(Enabled|\.Status)$|BackupPolicy\.Status$|BackupsEnabled$/;
const EXPIRY_SWITCH = /TimeToLiveSpecification\.Enabled$/;
const DEEPEST = 5;

const isOn = (value: Json | undefined): boolean => value === true || value === 'ENABLED';

function kept(setting: string, value: Json | undefined): number {
  const amount = Number(value ?? DEFAULTS[setting] ?? -1);
  return amount < 0 || (amount === 0 && !ZERO_KEEPS_NOTHING.test(setting)) ? Infinity : amount;
}

function judge(setting: string, before: Json | undefined, after: Json | undefined): string | undefined {
  if (BACKUP_SWITCH.test(setting))
    return isOn(before) && !isOn(after) ? 'is switched off, so the backups that it keeps can be deleted' : undefined;
  if (EXPIRY_SWITCH.test(setting))
    return isOn(after) && !isOn(before) ? 'is switched on, so items whose time has passed are deleted' : undefined;
  const [old, next] = [kept(setting, before), kept(setting, after)];
  if (!(next < old)) return undefined;
  return `${old === Infinity ? 'is newly set' : 'is lowered'}, so older data is deleted`;
}

/** The paths of a type's settings that keep data. A step of 0 stands for every item. */
function settingsIn(property: Property, path: Path): Path[] {
  if (path.length > DEEPEST || property.readOnly) return [];
  if (property.items) return settingsIn(property.items, [...path, 0]);
  if (property.fields)
    return Object.keys(property.fields).flatMap((key) => settingsIn(childOf(property, key), [...path, key]));
  const setting = settingOf(path);
  const isAmount = RETENTION.test(setting) && !HARMLESS.test(setting) && property.type !== 'boolean';
  return isAmount || BACKUP_SWITCH.test(setting) || EXPIRY_SWITCH.test(setting) ? [path] : [];
}

const settingOf = (path: Path): string => path.filter((step) => typeof step === 'string').join('.');

/** Reads only what lies on the path, so that other values may be unknown or secret. */
function lossesAt(rest: Path, path: Path, before: Json | undefined, after: Json | undefined): ReplaceCause[] {
  const [step, ...further] = rest;
  if (step === undefined) {
    const reason = judge(settingOf(path), before, after);
    return reason ? [{ path, reason }] : [];
  }
  if (typeof step === 'string') return lossesAt(further, [...path, step], fieldOf(before, step), fieldOf(after, step));
  if (!isList(before) || !isList(after)) return [];
  // An item that is new has nothing to delete yet.
  return after.slice(0, before.length).flatMap((item, at) => lossesAt(further, [...path, at], before[at], item));
}

function asRule(rule: Json): LifecycleRule {
  const number = (holder: Json | undefined, key: string): number | undefined =>
    fieldOf(holder, key) === undefined ? undefined : Number(fieldOf(holder, key));
  const old = fieldOf(rule, 'NoncurrentVersionExpiration');
  const filters = [fieldOf(rule, 'TagFilters') ?? []].flat() as { Key: string; Value: string }[];
  return {
    name: fieldOf(rule, 'Id'),
    enabled: fieldOf(rule, 'Status') === 'Enabled',
    prefix: fieldOf(rule, 'Prefix') ?? '',
    tags: Object.fromEntries(filters.map(({ Key, Value }) => [Key, Value])),
    largerThanBytes: number(rule, 'ObjectSizeGreaterThan'),
    smallerThanBytes: number(rule, 'ObjectSizeLessThan'),
    expireAfterDays: number(rule, 'ExpirationInDays'),
    deleteOldVersionsAfterDays: number(old, 'NoncurrentDays') ?? number(rule, 'NoncurrentVersionExpirationInDays'),
    keepOldVersions: number(old, 'NewerNoncurrentVersions'),
  } as LifecycleRule;
}

function bucketLosses(before: JsonObject, after: JsonObject): ReplaceCause[] {
  const rulesOf = (bucket: JsonObject): readonly Json[] =>
    [fieldOf(bucket.LifecycleConfiguration, 'Rules') ?? []].flat();
  const asBucket = (bucket: JsonObject): BucketInputs =>
    ({
      lifecycleRules: rulesOf(bucket).map(asRule),
      versioning: fieldOf(bucket.VersioningConfiguration, 'Status') === 'Enabled',
    }) as Partial<BucketInputs> as BucketInputs;
  const byDays = lifecycleLosses(asBucket(after), asBucket(before)).map(({ path: [, index], reason }) => ({
    path: index === undefined ? ['VersioningConfiguration'] : ['LifecycleConfiguration', 'Rules', index],
    reason:
      index === undefined ? reason : `has an expiry or a filter that ${reason.replace(/^widens the rule/, 'is wider')}`,
  }));
  const byDate = rulesOf(after).flatMap((rule, index) => {
    const isDated = fieldOf(rule, 'ExpirationDate') !== undefined && fieldOf(rule, 'Status') === 'Enabled';
    if (!isDated || rulesOf(before).some((old) => same(old, rule))) return [];
    return { path: ['LifecycleConfiguration', 'Rules', index], reason: 'deletes objects from a date on' };
  });
  return [...byDays, ...byDate];
}

function repositoryLosses(before: JsonObject, after: JsonObject): ReplaceCause[] {
  const [old, next] = [before, after].map((one) => parsed(fieldOf(one.LifecyclePolicy, 'LifecyclePolicyText') ?? null));
  if (!isObject(next) || same(old, next)) return [];
  return [{ path: ['LifecyclePolicy'], reason: 'has new rules, so more images may be deleted' }];
}

interface Change {
  readonly inputs: JsonObject;
  readonly before: JsonObject;
  readonly outputs: JsonObject;
}

export function dataLosses(type: string, whole: Property, { inputs, before, outputs }: Change): ReplaceCause[] {
  const isSet = (name: string): boolean => Object.hasOwn(inputs, name) || Object.hasOwn(before, name);
  // The outputs have the whole of each value, also what the program has not set so far.
  const real = (name: string): Json | undefined => fieldOf(outputs, name) ?? fieldOf(before, name);
  const names = Object.keys(whole.fields ?? {}).filter(isSet);
  if (type === 'AWS::S3::Bucket') {
    const settings = ['LifecycleConfiguration', 'VersioningConfiguration'];
    const old = Object.fromEntries(settings.map((name) => [name, real(name) ?? null]));
    const next = Object.fromEntries(settings.map((name) => [name, (isSet(name) ? inputs[name] : old[name]) ?? null]));
    return bucketLosses(old, next);
  }
  if (type === 'AWS::ECR::Repository') return repositoryLosses(before, inputs);
  return names.flatMap((name) =>
    settingsIn(childOf(whole, name), [name]).flatMap(([, ...rest]) => {
      const isWritten = [inputs, before].some((one) => rest.reduce(stepInto, fieldOf(one, name)) !== undefined);
      return isWritten || rest.includes(0) ? lossesAt(rest, [name], real(name), fieldOf(inputs, name)) : [];
    }),
  );
}

const stepInto = (value: Json | undefined, step: string | number): Json | undefined => fieldOf(value, String(step));
