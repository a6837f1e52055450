import type { LifecycleRule as AwsRule, LifecycleRuleFilter, Tag } from '@aws-sdk/client-s3';
import { ProviderError } from '../../../../src/plugin/index.js';
import { isReserved, tagList, tagsOf } from '../tags.js';
import { STORAGE_CLASSES, type LifecycleRule, type Transition } from './bucket-inputs.js';
import { widenedBy } from './lifecycle-losses.js';

/** The rules that a program can describe. */
export function fromAwsRules(real: readonly AwsRule[] = []): LifecycleRule[] {
  return real.filter((rule) => !hasOnlyDates(rule)).map(fromAwsRule);
}

/** The whole configuration to write. What the real rules have beyond the properties of a rule is kept. */
export function toAwsRules(wanted: readonly LifecycleRule[], real: readonly AwsRule[] = []): AwsRule[] {
  const realByName = new Map(real.map((rule) => [rule.ID, rule]));
  const unseen = real.filter((rule) => hasOnlyDates(rule) && !wanted.some(({ name }) => name === rule.ID));
  return [...wanted, ...unseen.map(fromAwsRule)].map((rule) => toAwsRule(rule, realByName.get(rule.name)));
}

export function hasAction(rule: LifecycleRule): boolean {
  const moves = rule.transitions.length + rule.oldVersionTransitions.length;
  const { expireAfterDays, deleteOldVersionsAfterDays, abortUploadsAfterDays, removeDeleteMarkers } = rule;
  return Boolean(
    moves || expireAfterDays || deleteOldVersionsAfterDays || abortUploadsAfterDays || removeDeleteMarkers,
  );
}

function hasOnlyDates(rule: AwsRule): boolean {
  return !hasAction(fromAwsRule(rule));
}

function expirationOf(rule: LifecycleRule, real: AwsRule | undefined): AwsRule['Expiration'] {
  if (rule.expireAfterDays) return { Days: rule.expireAfterDays };
  const markers = rule.removeDeleteMarkers ? { ExpiredObjectDeleteMarker: true } : undefined;
  const date = real?.Expiration?.Date;
  if (!date) return markers;
  if (!rule.enabled || !widenedBy(rule, fromAwsRule(real))) return { Date: date, ...markers };
  const day = date.toISOString().slice(0, 10);
  throw new ProviderError(`the rule "${rule.name}" also deletes objects from ${day} on, and would now delete more`, {
    code: 'invalid-value',
    path: ['lifecycleRules'],
    hint: 'A plan cannot show a fixed date. Make this change in the AWS console, or rename the rule to drop the date.',
  });
}

function toAwsRule(rule: LifecycleRule, real: AwsRule | undefined): AwsRule {
  const { deleteOldVersionsAfterDays, abortUploadsAfterDays } = rule;
  const moves = rule.transitions.map((move) => ({
    Days: move.afterDays,
    StorageClass: STORAGE_CLASSES.toAws(move.storageClass),
  }));
  const oldVersionMoves = rule.oldVersionTransitions.map((move) => {
    const StorageClass = STORAGE_CLASSES.toAws(move.storageClass);
    const earlier = real?.NoncurrentVersionTransitions ?? [];
    const kept =
      earlier.find((each) => each.StorageClass === StorageClass) ??
      earlier.find((each) => each.NoncurrentDays === move.afterDays);
    return { ...kept, NoncurrentDays: move.afterDays, StorageClass };
  });
  const reservedTags = filterTags(real).filter(({ Key }) => isReserved(Key));
  return {
    ID: rule.name,
    Status: rule.enabled ? 'Enabled' : 'Disabled',
    Filter: filterOf(rule, reservedTags),
    Expiration: expirationOf(rule, real),
    Transitions: [...moves, ...(real?.Transitions ?? []).filter((move) => move.Date)],
    NoncurrentVersionTransitions: oldVersionMoves,
    NoncurrentVersionExpiration: deleteOldVersionsAfterDays
      ? { NoncurrentDays: deleteOldVersionsAfterDays, NewerNoncurrentVersions: rule.keepOldVersions }
      : undefined,
    AbortIncompleteMultipartUpload: abortUploadsAfterDays ? { DaysAfterInitiation: abortUploadsAfterDays } : undefined,
  };
}

/** A filter takes one condition, or several inside `And`. */
function filterOf(rule: LifecycleRule, moreTags: readonly Tag[]): LifecycleRuleFilter {
  const { prefix, tags, largerThanBytes, smallerThanBytes } = rule;
  const Tags = [...tagList(tags), ...moreTags];
  const single = {
    Prefix: prefix || undefined,
    ObjectSizeGreaterThan: largerThanBytes,
    ObjectSizeLessThan: smallerThanBytes,
  };
  const conditions = Tags.length + Object.values(single).filter((value) => value !== undefined).length;
  if (conditions === 0) return { Prefix: '' };
  return conditions === 1 ? { ...single, Tag: Tags[0] } : { And: { ...single, Tags } };
}

function filterTags(rule: AwsRule | undefined): Tag[] {
  return rule?.Filter?.Tag ? [rule.Filter.Tag] : (rule?.Filter?.And?.Tags ?? []);
}

function fromAwsRule(rule: AwsRule): LifecycleRule {
  const filter = rule.Filter?.And ?? rule.Filter;
  return {
    name: rule.ID ?? '',
    enabled: rule.Status === 'Enabled',
    prefix: filter?.Prefix ?? rule.Prefix ?? '',
    tags: tagsOf(filterTags(rule)),
    largerThanBytes: filter?.ObjectSizeGreaterThan,
    smallerThanBytes: filter?.ObjectSizeLessThan,
    transitions: (rule.Transitions ?? []).flatMap((move) => transitionOf(move.Days, move.StorageClass)),
    expireAfterDays: rule.Expiration?.Days || undefined,
    oldVersionTransitions: (rule.NoncurrentVersionTransitions ?? []).flatMap((move) =>
      transitionOf(move.NoncurrentDays, move.StorageClass),
    ),
    deleteOldVersionsAfterDays: rule.NoncurrentVersionExpiration?.NoncurrentDays,
    keepOldVersions: rule.NoncurrentVersionExpiration?.NewerNoncurrentVersions,
    removeDeleteMarkers: rule.Expiration?.ExpiredObjectDeleteMarker ?? false,
    abortUploadsAfterDays: rule.AbortIncompleteMultipartUpload?.DaysAfterInitiation,
  };
}

function transitionOf(afterDays: number | undefined, awsClass: string | undefined): Transition[] {
  const storageClass = STORAGE_CLASSES.fromAws(awsClass);
  return afterDays === undefined || !storageClass ? [] : [{ afterDays, storageClass }];
}
