import type { Mistake, Path } from '../../../../src/plugin/index.js';
import { checkTags } from '../tags.js';
import { STORAGE_CLASSES, type BucketInputs, type LifecycleRule, type Transition } from './bucket-inputs.js';
import { checkBucketName } from './bucket-name.js';
import { hasAction } from './lifecycle-rules.js';

type Report = (mistake: Mistake) => void;

export function checkBucket(bucket: BucketInputs, report: Report): void {
  if (Object.hasOwn(bucket, 'kmsKey') && bucket.encryption === 's3') {
    report({ path: ['kmsKey'], message: 'a kmsKey is only used with KMS encryption', hint: 'Add "encryption: kms".' });
  }
  if (bucket.bucketKey !== undefined && bucket.encryption !== 'kms') {
    report({ path: ['bucketKey'], message: 'bucketKey only goes with "encryption: kms"', hint: 'Remove it.' });
  }
  const names = new Set<string>();
  bucket.lifecycleRules.forEach((rule, index) => {
    const at = ['lifecycleRules', index];
    if (names.has(rule.name)) {
      report({ path: [...at, 'name'], message: `two rules are named "${rule.name}"`, hint: 'Rename one of them.' });
    }
    names.add(rule.name);
    checkRule(rule, at, report);
  });
  checkBucketName(bucket.name ?? '', report);
  const { website } = bucket;
  if (website?.redirectTo && (website.errorDocument || website.indexDocument !== 'index.html')) {
    const hint = 'Remove redirectTo, or the documents.';
    report({ path: ['website', 'redirectTo'], message: 'a site that redirects shows no documents of its own', hint });
  }
  bucket.cors.forEach((rule, index) => {
    for (const [field, most] of [
      ['allowedOrigins', 1],
      ['allowedHeaders', 1],
      ['exposeHeaders', 0],
    ] as const) {
      const wrong = rule[field].findIndex((text) => text.split('*').length - 1 > most);
      const message = `an entry of ${field} can hold ${most === 0 ? 'no' : 'only one'} *`;
      if (wrong >= 0) report({ path: ['cors', index, field, wrong], message });
    }
  });
  checkTags(bucket.tags, report);
}

function checkRule(rule: LifecycleRule, at: Path, report: Report): void {
  const refuse = (field: keyof LifecycleRule, message: string, hint: string): void =>
    report({ path: [...at, field], message, hint });
  const { expireAfterDays, deleteOldVersionsAfterDays, removeDeleteMarkers } = rule;
  const { largerThanBytes, smallerThanBytes } = rule;

  if (!hasAction(rule)) {
    const hint = 'Give it something to do, such as "expireAfterDays: 90".';
    report({ path: at, message: `the rule "${rule.name}" does nothing`, hint });
  }
  if (rule.keepOldVersions && !deleteOldVersionsAfterDays) {
    refuse('keepOldVersions', 'the rule deletes no old versions', 'Add deleteOldVersionsAfterDays.');
  }
  if (removeDeleteMarkers && expireAfterDays) {
    refuse('removeDeleteMarkers', 'a rule with expireAfterDays removes the markers anyway', 'Remove this line.');
  }
  if (largerThanBytes !== undefined && smallerThanBytes !== undefined && largerThanBytes >= smallerThanBytes) {
    refuse('smallerThanBytes', 'no object has such a size', 'Make smallerThanBytes greater than largerThanBytes.');
  }
  if (Object.keys(rule.tags).length > 0 || largerThanBytes !== undefined || smallerThanBytes !== undefined) {
    for (const field of ['abortUploadsAfterDays', 'removeDeleteMarkers'] as const) {
      if (rule[field]) refuse(field, `${field} cannot pick objects by tags or size`, 'Give it a rule of its own.');
    }
  }
  checkTransitions(rule.transitions, expireAfterDays, [...at, 'transitions'], report);
  checkTransitions(rule.oldVersionTransitions, deleteOldVersionsAfterDays, [...at, 'oldVersionTransitions'], report);
  checkTags(rule.tags, report, 10, [...at, 'tags']);
}

function checkTransitions(moves: readonly Transition[], end: number | undefined, at: Path, report: Report): void {
  const rank = ({ storageClass }: Transition): number => STORAGE_CLASSES.allowed.indexOf(storageClass);
  moves.forEach((move, index) => {
    const { afterDays, storageClass } = move;
    const path = [...at, index];
    const dearer = moves.find((other) => rank(other) < rank(move) && other.afterDays >= afterDays);
    if (moves.findIndex((other) => other.storageClass === storageClass) < index) {
      report({ path, message: `objects move to ${storageClass} twice`, hint: 'Remove one of the two transitions.' });
    } else if (afterDays < 30 && /infrequentAccess/i.test(storageClass)) {
      report({ path, message: `objects must be 30 days old to move to ${storageClass}`, hint: 'Give 30 or more.' });
    } else if (end !== undefined && afterDays >= end) {
      report({
        path,
        message: `the objects are deleted after ${end} days, before this move`,
        hint: 'Move them earlier.',
      });
    } else if (dearer) {
      const message = `objects must move to ${dearer.storageClass} before they move to ${storageClass}`;
      report({ path, message, hint: 'Give this transition more days than that one.' });
    }
  });
}
