import type { LifecycleRule as AwsRule, LifecycleRuleFilter } from '@aws-sdk/client-s3';
import { tagList, tagsOf } from '../tags.js';
import { STORAGE_CLASSES, type LifecycleRule, type Transition } from './bucket-inputs.js';

export function toAwsRule(rule: LifecycleRule): AwsRule {
  const { expireAfterDays, deleteOldVersionsAfterDays, abortUploadsAfterDays } = rule;
  const markers = rule.removeDeleteMarkers ? { ExpiredObjectDeleteMarker: true } : undefined;
  return {
    ID: rule.name,
    Status: rule.enabled ? 'Enabled' : 'Disabled',
    Filter: filterOf(rule),
    Expiration: expireAfterDays ? { Days: expireAfterDays } : markers,
    Transitions: rule.transitions.map((move) => ({
      Days: move.afterDays,
      StorageClass: STORAGE_CLASSES.toAws(move.storageClass),
    })),
    NoncurrentVersionTransitions: rule.oldVersionTransitions.map((move) => ({
      NoncurrentDays: move.afterDays,
      StorageClass: STORAGE_CLASSES.toAws(move.storageClass),
    })),
    NoncurrentVersionExpiration: deleteOldVersionsAfterDays
      ? { NoncurrentDays: deleteOldVersionsAfterDays, NewerNoncurrentVersions: rule.keepOldVersions }
      : undefined,
    AbortIncompleteMultipartUpload: abortUploadsAfterDays ? { DaysAfterInitiation: abortUploadsAfterDays } : undefined,
  };
}

/** A filter takes one condition, or several inside `And`. */
function filterOf({ prefix, tags, largerThanBytes, smallerThanBytes }: LifecycleRule): LifecycleRuleFilter {
  const Tags = tagList(tags);
  const single = {
    Prefix: prefix || undefined,
    ObjectSizeGreaterThan: largerThanBytes,
    ObjectSizeLessThan: smallerThanBytes,
  };
  const conditions = Tags.length + Object.values(single).filter((value) => value !== undefined).length;
  if (conditions === 0) return { Prefix: '' };
  return conditions === 1 ? { ...single, Tag: Tags[0] } : { And: { ...single, Tags } };
}

export function fromAwsRule(rule: AwsRule): LifecycleRule {
  const filter = rule.Filter?.And ?? rule.Filter;
  return {
    name: rule.ID ?? '',
    enabled: rule.Status === 'Enabled',
    prefix: filter?.Prefix ?? rule.Prefix ?? '',
    tags: tagsOf(rule.Filter?.Tag ? [rule.Filter.Tag] : rule.Filter?.And?.Tags),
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
