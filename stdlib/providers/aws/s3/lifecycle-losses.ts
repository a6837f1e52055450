/** Finds the changes to a bucket after which its lifecycle rules delete data that they would have kept. */
import type { ReplaceCause } from '../../../../src/plugin/index.js';
import type { BucketInputs, LifecycleRule } from './bucket-inputs.js';

const EXPIRIES = { expireAfterDays: 'objects', deleteOldVersionsAfterDays: 'versions' } as const;
type Expiry = keyof typeof EXPIRIES;

const inDays = (count: number): string => `${count} ${count === 1 ? 'day' : 'days'}`;

/** The first condition by which `rule` applies to objects that `old` does not apply to. */
export function widenedBy(rule: LifecycleRule, old: LifecycleRule): keyof LifecycleRule | undefined {
  if (!old.enabled && rule.enabled) return 'enabled';
  if (!rule.prefix.startsWith(old.prefix)) return 'prefix';
  if (Object.entries(old.tags).some(([name, value]) => rule.tags[name] !== value)) return 'tags';
  if ((rule.largerThanBytes ?? -1) < (old.largerThanBytes ?? -1)) return 'largerThanBytes';
  if ((rule.smallerThanBytes ?? Infinity) > (old.smallerThanBytes ?? Infinity)) return 'smallerThanBytes';
  return undefined;
}

/** Why `rule` deletes more than `old` did, with a path inside the rule. Undefined if it does not. */
function lossBeyond(old: LifecycleRule | undefined, rule: LifecycleRule, expiry: Expiry): ReplaceCause | undefined {
  const [days, oldDays] = [rule[expiry], old?.[expiry]];
  if (days === undefined) return undefined;
  const cause = (field: keyof LifecycleRule, change: string, which: string): ReplaceCause => ({
    path: [field],
    reason: `${change}, so ${which} ${EXPIRIES[expiry]} are deleted`,
  });
  if (!old || oldDays === undefined) return cause(expiry, `is set to ${inDays(days)}`, 'older');
  if (days < oldDays) return cause(expiry, `is cut from ${inDays(oldDays)} to ${days}`, 'older');
  const widened = widenedBy(rule, old);
  if (widened === 'enabled') return cause(widened, 'is switched on', 'expired');
  if (widened) return cause(widened, 'widens the rule', 'more');
  if (expiry === 'expireAfterDays') return undefined;
  const [kept, oldKept] = [rule.keepOldVersions ?? 0, old.keepOldVersions ?? 0];
  return kept < oldKept ? cause('keepOldVersions', `is cut from ${oldKept} to ${kept}`, 'more') : undefined;
}

export function lifecycleLosses(bucket: BucketInputs, before: BucketInputs): ReplaceCause[] {
  const oldRules = before.lifecycleRules;
  const losses = bucket.lifecycleRules.flatMap((rule, index) =>
    (Object.keys(EXPIRIES) as Expiry[]).flatMap((expiry) => {
      // Any earlier rule may have deleted as much, so renaming or splitting a rule is no loss.
      if (rule[expiry] === undefined || !rule.enabled) return [];
      if (oldRules.some((old) => !lossBeyond(old, rule, expiry))) return [];
      const namesake = oldRules.find(({ name }) => name === rule.name);
      const loss = lossBeyond(namesake, rule, expiry);
      return loss ? [{ ...loss, path: ['lifecycleRules', index, ...loss.path] }] : [];
    }),
  );
  const expires = bucket.lifecycleRules.some((rule) => rule.expireAfterDays !== undefined && rule.enabled);
  if (!expires || !before.versioning || bucket.versioning) return losses;
  return [...losses, { path: ['versioning'], reason: 'is switched off, so objects that expire are deleted for good' }];
}
