import { ProviderError, type InferFields, type Json, type Mistake } from '../../../../src/plugin/index.js';

export const STORAGE_CLASSES = [
  'STANDARD',
  'NEARLINE',
  'COLDLINE',
  'ARCHIVE',
  'MULTI_REGIONAL',
  'REGIONAL',
  'DURABLE_REDUCED_AVAILABILITY',
] as const;

const count = { type: 'integer', optional: true, min: 0, max: 2_147_483_647 } as const;
const date = {
  type: 'string',
  optional: true,
  pattern: '^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])$',
  message: 'Write the date as year-month-day, such as 2026-01-31.',
} as const;
const anyOf = { optional: true, unordered: true, min: 1 } as const;
const namePart = { type: 'string', min: 1, max: 1024 } as const;

const ruleFields = {
  action: {
    type: 'string',
    allowed: ['Delete', 'SetStorageClass', 'AbortIncompleteMultipartUpload'],
    description: 'What happens to a file that meets every condition of the rule.',
  },
  storageClass: {
    type: 'string',
    optional: true,
    allowed: STORAGE_CLASSES,
    description: 'The storage class that the action SetStorageClass moves the file to.',
  },
  ageDays: { ...count, description: 'The file is at least this many days old.' },
  createdBefore: { ...date, description: 'The file was created before this date.' },
  prefixes: { ...anyOf, items: namePart, description: 'The file’s name starts with one of these.' },
  suffixes: { ...anyOf, items: namePart, description: 'The file’s name ends with one of these.' },
  storageClasses: {
    ...anyOf,
    items: { type: 'string', allowed: STORAGE_CLASSES },
    description: 'The file is in one of these storage classes.',
  },
  live: {
    type: 'boolean',
    optional: true,
    description: 'If true, the rule matches only current versions. If false, only earlier versions.',
  },
  newerVersions: { ...count, description: 'The file has at least this many newer versions.' },
  daysSinceNoncurrent: { ...count, description: 'The version was replaced or deleted at least this many days ago.' },
  noncurrentBefore: { ...date, description: 'The version was replaced or deleted before this date.' },
  daysSinceCustomTime: { ...count, description: 'The file’s custom time is at least this many days ago.' },
  customTimeBefore: { ...date, description: 'The file’s custom time is before this date.' },
} as const;

export const lifecycleRulesInput = {
  items: { fields: ruleFields },
  default: [],
  unordered: true,
  // A rule has no name, and any change to its conditions selects other files, so all its fields identify it.
  identifiedBy: Object.keys(ruleFields),
  description: 'Rules that delete files, or move them to cheaper storage, as they age.',
} as const;

export type Rule = InferFields<typeof ruleFields>;

export interface RemoteRule {
  readonly action: { readonly type: string; readonly storageClass?: string | undefined };
  readonly condition: Readonly<Record<string, Json | undefined>>;
}

/** Each condition's name here, and Google's. */
const CONDITIONS = [
  ['ageDays', 'age'],
  ['createdBefore', 'createdBefore'],
  ['prefixes', 'matchesPrefix'],
  ['suffixes', 'matchesSuffix'],
  ['storageClasses', 'matchesStorageClass'],
  ['live', 'isLive'],
  ['newerVersions', 'numNewerVersions'],
  ['daysSinceNoncurrent', 'daysSinceNoncurrentTime'],
  ['noncurrentBefore', 'noncurrentTimeBefore'],
  ['daysSinceCustomTime', 'daysSinceCustomTime'],
  ['customTimeBefore', 'customTimeBefore'],
] as const;

export function ruleBody(rule: Rule): RemoteRule {
  return {
    action: { type: rule.action, storageClass: rule.storageClass },
    condition: Object.fromEntries(CONDITIONS.map(([ours, theirs]) => [theirs, rule[ours]])),
  };
}

export function readRule({ action, condition }: RemoteRule): Rule {
  const conditions = Object.fromEntries(CONDITIONS.map(([ours, theirs]) => [ours, condition[theirs]]));
  return { action: action.type, storageClass: action.storageClass, ...conditions } as Rule;
}

function keyOf(rule: Rule): string {
  return JSON.stringify(ruleBody(rule), (_key, value: unknown) =>
    Array.isArray(value) ? value.map(String).sort() : value,
  );
}

/** The rules that have no equal among the `others`. Each of the others can match only one rule. */
export function rulesNotIn(rules: readonly Rule[], others: readonly Rule[]): Rule[] {
  const left = others.map(keyOf);
  return rules.filter((rule) => {
    const at = left.indexOf(keyOf(rule));
    if (at >= 0) left.splice(at, 1);
    return at < 0;
  });
}

function unseenConditions({ condition }: RemoteRule): string[] {
  return Object.keys(condition).filter((name) => !CONDITIONS.some(([, theirs]) => theirs === name));
}

/**
 * Google takes only the whole list, so every rule that the plan does not remove goes back as it came. A rule that lost
 * a condition which has no property here, such as one on size, would delete more than it did. So what may be an edit of
 * such a rule is refused.
 */
export function rulesToSend(
  remote: readonly RemoteRule[],
  before: readonly Rule[],
  wanted: readonly Rule[],
): RemoteRule[] {
  const current = remote.map(readRule);
  const kept = rulesNotIn(current, rulesNotIn(before, wanted));
  const added = rulesNotIn(rulesNotIn(wanted, before), rulesNotIn(kept, before));
  const isKept = (_rule: RemoteRule, at: number): boolean => kept.includes(current[at] as Rule);
  const edited = remote.filter(
    (rule, at) => !isKept(rule, at) && added.some(({ action }) => action === rule.action.type),
  );
  const [lost] = edited.flatMap(unseenConditions);
  if (lost === undefined) return [...remote.filter(isKept), ...added.map(ruleBody)];
  throw new ProviderError(`changing these rules would drop the condition "${lost}", and so apply them to more files`, {
    path: ['lifecycleRules'],
    hint: 'Drystone cannot write that condition. Change the rule in the Google Cloud console and then here, or remove the rule and run "up" before adding another.',
  });
}

export function checkRules(rules: readonly Rule[], report: (mistake: Mistake) => void): void {
  for (const [index, rule] of rules.entries()) {
    const path = ['lifecycleRules', index];
    const conditions = CONDITIONS.map(([name]) => name).filter((name) => name in rule);
    if (conditions.length === 0) {
      report({
        path,
        message: 'this rule does not say which files it is for',
        hint: 'Add a condition such as "ageDays: 30".',
      });
    }
    if (rule.action === 'SetStorageClass' && !('storageClass' in rule)) {
      report({
        path,
        message: 'this rule does not say which class to move to',
        hint: 'Add a class, such as "storageClass: NEARLINE".',
      });
    }
    if (rule.action !== 'SetStorageClass' && 'storageClass' in rule) {
      report({
        path: [...path, 'storageClass'],
        message: '"storageClass" only goes with the action SetStorageClass',
        hint: 'To limit the rule to files in certain classes, list them under "storageClasses".',
      });
    }
    for (const name of conditions) {
      if (rule.action === 'AbortIncompleteMultipartUpload' && !['ageDays', 'prefixes', 'suffixes'].includes(name)) {
        report({
          path: [...path, name],
          message: `"${name}" does not apply to unfinished uploads`,
          hint: 'Use ageDays, prefixes or suffixes.',
        });
      }
    }
    for (const name of ['createdBefore', 'noncurrentBefore', 'customTimeBefore'] as const) {
      const day = rule[name];
      if (day !== undefined && new Date(day).toJSON()?.slice(0, 10) !== day) {
        report({ path: [...path, name], message: 'that month has no such day' });
      }
    }
  }
}
