/** Finds the changes to a bucket that make Google delete files which it would have kept. */
import type { ReplaceCause } from '../../../../src/plugin/index.js';
import { shortened } from '../days.js';
import { rulesNotIn, type Rule } from './lifecycle-rules.js';

interface Retention {
  readonly lifecycleRules: readonly Rule[];
  readonly softDeleteDays: number;
  readonly storageClass: NonNullable<Rule['storageClass']>;
  readonly versioning: boolean;
}

const MINIMUMS = ['ageDays', 'newerVersions', 'daysSinceNoncurrent', 'daysSinceCustomTime'] as const;
const DATES = ['createdBefore', 'noncurrentBefore', 'customTimeBefore'] as const;
/** For each list, whether an item matches only files that an earlier item matched. */
const LISTS = [
  ['prefixes', (item: string, earlier: string): boolean => item.startsWith(earlier)],
  ['suffixes', (item: string, earlier: string): boolean => item.endsWith(earlier)],
  ['storageClasses', (item: string, earlier: string): boolean => item === earlier],
] as const;

/** Some conditions can only hold for an earlier version of a file. */
function liveOf({ live, newerVersions, daysSinceNoncurrent, noncurrentBefore }: Rule): boolean | undefined {
  return live ?? (newerVersions || daysSinceNoncurrent !== undefined || noncurrentBefore ? false : undefined);
}

/** Whether `rule` has the action of `earlier` and applies no sooner. Lists of conditions are not compared. */
function isNoSooner(rule: Rule, earlier: Rule): boolean {
  const least = (name: (typeof MINIMUMS)[number]): number => rule[name] ?? (name === 'ageDays' ? 0 : -1);
  return (
    rule.storageClass === earlier.storageClass &&
    (earlier.live === undefined || earlier.live === liveOf(rule)) &&
    MINIMUMS.every((name) => least(name) >= (earlier[name] ?? -1)) &&
    DATES.every((name) => (rule[name] ?? 'never') <= (earlier[name] ?? 'never'))
  );
}

/** Whether each mix of a prefix, a suffix and a class in `rule` is in one of the `earlier` rules. */
function isWithin(rule: Rule, earlier: readonly Rule[], depth = 0): boolean {
  const list = LISTS[depth];
  if (!list || earlier.length === 0) return earlier.length > 0;
  const [name, fits] = list;
  return (rule[name] ?? ['']).every((item) => {
    const fitting = earlier.filter((old) => old[name]?.some((other) => fits(item, other)) ?? true);
    return isWithin(rule, fitting, depth + 1);
  });
}

function widerRules(before: readonly Rule[], after: readonly Rule[]): Rule[] {
  const deletedClasses = after.flatMap((rule) => (rule.action === 'Delete' && rule.storageClasses) || []);
  const leadsToDeletion = (rule: Rule): boolean =>
    rule.action === 'Delete' || deletedClasses.some((name) => name === rule.storageClass);
  const [old, now] = [before.filter(leadsToDeletion), after.filter(leadsToDeletion)];
  // A rule that stays may have conditions that do not show here, so only the rules that go are compared with.
  const removed = rulesNotIn(old, now);
  return rulesNotIn(now, old).filter(
    (rule) =>
      !isWithin(
        rule,
        removed.filter((earlier) => isNoSooner(rule, earlier)),
      ),
  );
}

function ruleCause(rule: Rule): ReplaceCause {
  const conditions = Object.entries(rule)
    .filter(([name]) => name !== 'action' && name !== 'storageClass')
    .map(([name, value]) => `${name}: ${[value].flat().join(' or ')}`);
  const effect =
    rule.action === 'Delete' ? 'deletes files' : `moves files to ${rule.storageClass}, where a rule deletes them`;
  return { path: ['lifecycleRules'], reason: `has a new or wider rule (${conditions.join(', ')}) that ${effect}` };
}

export function lostFiles(before: Retention, after: Retention): ReplaceCause[] {
  const causes = [
    ...widerRules(before.lifecycleRules, after.lifecycleRules).map(ruleCause),
    ...shortened(
      ['softDeleteDays'],
      before.softDeleteDays,
      after.softDeleteDays,
      'deleted files are lost for good sooner',
    ),
  ];
  const deleting = after.lifecycleRules.filter(({ action }) => action === 'Delete');
  const startsToApply = ({ storageClasses }: Rule): boolean =>
    Boolean(storageClasses?.includes(after.storageClass) && !storageClasses.includes(before.storageClass));
  if (deleting.some(startsToApply)) {
    causes.push({ path: ['storageClass'], reason: `becomes ${after.storageClass}, so a rule deletes new files` });
  }
  if (before.versioning && deleting.some(({ live }) => live) && !after.versioning) {
    causes.push({
      path: ['versioning'],
      reason: 'is switched off, so no version is kept of the files that a rule deletes',
    });
  }
  return causes;
}
