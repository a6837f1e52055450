/** Reads the lifecycle rules of the three clouds into one form, and finds those that delete more than before. */
import { valueAt } from '../../../core/path.js';
import { containsUnknown, entriesOf, isList, isMapping, isUnknown, sameValue } from '../../../core/value.js';
import type { Mapping, Value } from '../../../core/value.js';
import type { ReplaceCause } from '../../../plugin/provider-contract.js';
import { amountOf } from './amount-of.js';

/** The conditions that must all hold for a rule to delete something. An empty condition is ignored. */
type Deletion = Mapping;

export interface RuleFormat {
  /** The property with the rules. */
  readonly property: string;
  /** The property that names the object with the data, if that is another one. */
  readonly parent?: string;
  readonly deletions: (rules: Value | undefined, object: Value) => Deletion[];
}

const blocksIn = (value: Value | undefined): Mapping[] => [value ?? []].flat().filter(isMapping);
/** Some providers give a single block as a list, and others as a mapping. */
const blockIn = (value: Value | undefined): Mapping => blocksIn(value)[0] ?? {};

/** Makes one condition for each item. Only an equal item meets it. */
const allOf = (items: readonly unknown[]): Mapping =>
  Object.fromEntries(items.map((item) => [JSON.stringify(item), true]));

function s3Deletions(rule: Mapping): Deletion[] {
  if (rule['status'] === 'Disabled' || rule['enabled'] === false) return [];
  const filter = blockIn(rule['filter']);
  const parts = [rule, filter, blockIn(filter['and'])];
  const tags = [
    ...parts.flatMap((part) => entriesOf(blockIn(part['tags']))),
    ...blocksIn(filter['tag']).map(({ key, value }) => [key, value]),
  ];
  const scope = Object.fromEntries([
    ...['prefix', 'object_size_greater_than', 'object_size_less_than'].map((name) => [
      name,
      parts.map((part) => part[name]).find(Boolean) ?? null,
    ]),
    ...entriesOf(allOf(tags)),
  ]) as Mapping;
  const { days = null, date = null } = blockIn(rule['expiration']);
  const old = blockIn(rule['noncurrent_version_expiration']);
  return [
    ...(days || date ? [{ ...scope, versions: 'current', days, date }] : []),
    ...(Object.values(old).some(Boolean) ? [{ ...scope, versions: 'noncurrent', ...old }] : []),
  ];
}

function googleDeletions(rule: Mapping): Deletion[] {
  const { type } = blockIn(rule['action']);
  const conditions = entriesOf(blockIn(rule['condition'])).filter(([name]) => !name.startsWith('send_'));
  return type === 'Delete' || isUnknown(type) ? [Object.fromEntries(conditions)] : [];
}

function azureDeletions({ enabled, filters, actions }: Mapping): Deletion[] {
  if (enabled === false) return [];
  const { match_blob_index_tag: tags, ...others } = blockIn(filters);
  const scope = {
    ...others,
    ...allOf(blocksIn(tags).map(({ name, operation, value }) => [name, operation ?? '==', value])),
  };
  return entriesOf(blockIn(actions)).flatMap(([target, action]) =>
    entriesOf(blockIn(action))
      .filter(([name, days]) => name.startsWith('delete_') && days !== null && days !== -1)
      .map(([name, days]) => ({ ...scope, action: `${target} ${name}`, days })),
  );
}

/** An image that an earlier rule selects is safe from later rules, so the earlier rules count as conditions too. */
function ecrDeletions(policy: Value | undefined): Deletion[] {
  let rules: Mapping[];
  try {
    rules = blocksIn(valueAt(JSON.parse(policy as string) as Value, ['rules']));
  } catch {
    // The provider reports invalid JSON itself.
    return [];
  }
  const ordered = rules.toSorted((a, b) => Number(a['rulePriority']) - Number(b['rulePriority']));
  const selections = ordered.map(({ selection }) => blockIn(selection));
  const tagsOf = ({ tagStatus, tagPrefixList, tagPatternList }: Mapping): string =>
    JSON.stringify([tagStatus, tagPrefixList, tagPatternList]);
  return selections.flatMap((selection, at) => {
    if (valueAt(ordered[at], ['action', 'type']) !== 'expire') return [];
    const { tagStatus = null, countType = null, countNumber = null } = selection;
    const overlapping = selections
      .slice(0, at)
      .filter((other) => tagStatus === 'any' || other['tagStatus'] === tagStatus);
    const spared = allOf(overlapping.map(tagsOf));
    return { ...spared, tags: tagsOf(selection), countType, countNumber };
  });
}

/** What a `KEEP` policy selects is safe from all the others. */
function artifactDeletions(policies: Value | undefined, repository: Value): Deletion[] {
  if (valueAt(repository, ['cleanup_policy_dry_run']) === true) return [];
  const withAction = (action: string): Mapping[] => blocksIn(policies).filter((one) => one['action'] === action);
  const spared = withAction('KEEP').map(({ condition, most_recent_versions: recent }): [string, Value] => {
    const { keep_count: count, ...packages } = blockIn(recent);
    const selected = entriesOf({ ...blockIn(condition), ...packages }).filter(([, value]) => !isBlank(value));
    return [`not ${JSON.stringify(selected)}`, count || true];
  });
  return withAction('DELETE').map(({ condition }) => ({ ...blockIn(condition), ...Object.fromEntries(spared) }));
}

const each =
  (read: (rule: Mapping) => Deletion[]): RuleFormat['deletions'] =>
  (rules) =>
    blocksIn(rules).flatMap(read);
const S3: RuleFormat = { property: 'rule', parent: 'bucket', deletions: each(s3Deletions) };

export const RULE_FORMATS: ReadonlyMap<string, RuleFormat> = new Map(
  Object.entries({
    aws_s3_bucket: { property: 'lifecycle_rule', deletions: S3.deletions },
    aws_s3_bucket_lifecycle_configuration: S3,
    aws_s3control_bucket_lifecycle_configuration: S3,
    aws_ecr_lifecycle_policy: { property: 'policy', parent: 'repository', deletions: ecrDeletions },
    azurerm_storage_management_policy: {
      property: 'rule',
      parent: 'storage_account_id',
      deletions: each(azureDeletions),
    },
    google_storage_bucket: { property: 'lifecycle_rule', deletions: each(googleDeletions) },
    google_artifact_registry_repository: { property: 'cleanup_policies', deletions: artifactDeletions },
  }),
);

function isBlank(value: Value | undefined): boolean {
  return !value || value === 'ANY' || (isList(value) && value.length === 0);
}

/** True if everything that meets the condition `next` also meets `old`. A list is met if any of its items is. */
function implies(name: string, next: Value | undefined, old: Value): boolean {
  if (isBlank(old) || sameValue(next, old)) return true;
  if (isBlank(next)) return false;
  if (isList(next) && isList(old)) {
    return next.every((item) => old.some((other) => implies(name, item, other)));
  }
  if (typeof next === 'string' && typeof old === 'string' && /(pre|suf)fix/.test(name))
    return name.includes('prefix') ? next.startsWith(old) : next.endsWith(old);
  const [now, before] = [amountOf(next), amountOf(old)];
  if (now === undefined || before === undefined) return false;
  return /(before|less_than|newer_than)$/.test(name) ? now <= before : now >= before;
}

/** True if a whole rule, or a block that says whether it deletes, is not known yet. */
function hidesBlocks(rules: Value | undefined): boolean {
  const blocks = blocksIn(rules).flatMap((rule) =>
    entriesOf(rule).filter(([name]) => /expiration|action|condition/.test(name)),
  );
  return [rules, ...blocks.map(([, block]) => block)].flat().some(isUnknown);
}

/** Returns a cause if the new rules delete anything that the old ones did not. Both objects are views. */
export function widerRules({ property, deletions }: RuleFormat, before: Value, after: Value): ReplaceCause[] {
  const rules = valueAt(after, [property]);
  const path = [property];
  const notKnown = [{ path, reason: 'is not known yet, and may delete data' }];
  if (hidesBlocks(rules)) return notKnown;
  const old = deletions(valueAt(before, path), before);
  const wider = deletions(rules, after).filter(
    (next) => !old.some((one) => entriesOf(one).every(([name, value]) => implies(name, next[name], value))),
  );
  if (wider.length === 0) return [];
  return wider.every(containsUnknown) ? notKnown : [{ path, reason: 'deletes data that has been kept so far' }];
}
