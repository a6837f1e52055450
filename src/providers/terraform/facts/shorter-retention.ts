/** Finds the retentions and expiries that an update sets or cuts. They are known by the words in a type's schema. */
import { valueAt, type Path } from '../../../core/path.js';
import { isList, isMapping, isUnknown, sameValue, type Mapping, type Value } from '../../../core/value.js';
import type { ReplaceCause } from '../../../plugin/provider-contract.js';
import { viewShape, type Shape } from '../schema/shape.js';
import { amountOf, secondsIn } from './amount-of.js';

// Each pattern is matched against the type and the path, as in `aws_sqs_queue.message_retention_seconds`.
const RETENTION = /retention|retained_|retain_(days|rule|interval)|_to_(keep|retain)$|\.delete_after$/;
/** An expiry is about data only on a type that stores some. Elsewhere it is that of a DNS answer, a cache or a token. */
const EXPIRY =
  /^\w+_(table|dataset|collection|container|graph|queue|topic|subscription|secret|feature_group|data_lake|memory)\.(.*[._])?(ttl|time_to_live|expir)/;
/** These delete nothing: minimum lock times, and other settings that happen to be in a retention block. */
const HARMLESS =
  /[._]lock|snaplock|min(imum)?_(enforced_)?retention|^google_storage_bucket\.retention_policy|retain_until|vault\.max_retention|\.(priority|name|week_of_year|run_rate\w+|backup_interval\w+)$|_deployment_script|^azurerm_key_vault_secret|^aws_glue_catalog_table\.|\.acl\./;
/**
 * For these settings, zero or no value means that nothing is kept. For all others it means that everything is
 * kept for ever.
 */
const ZERO_KEEPS_NOTHING =
  /^(?!.*(delete_after|backup_retain_days)$).*(backup|snapshot|delete_|destroy|insights_retention|_retention_duration|data_retention_in|change_(stream|feed)|recovery|term_retention)/;

export interface Update {
  readonly type: string;
  readonly shape: Shape;
  /** The views of the object as it is, as the provider plans it, and as the program gives it. */
  readonly before: Value;
  readonly after: Value;
  readonly config: Value;
}

const isOn = (block: Value | undefined): block is Mapping =>
  isMapping(block) && block['enabled'] !== false && block['status'] !== 'DISABLED';

/** How long a setting keeps data, or how many copies it keeps. Undefined if its value is not an amount. */
function kept(setting: string, block: Mapping | undefined, name: string): number | undefined {
  const amount = amountOf(block?.[name] || 0);
  if (amount === undefined) return undefined;
  if (amount < 0 || (amount === 0 && !ZERO_KEEPS_NOTHING.test(setting))) return Infinity;
  return amount * secondsIn(Object.entries(block ?? {}).find(([key]) => /(^|_)unit$/.test(key))?.[1]);
}

function judge(update: Update, path: Path, before: Mapping | undefined, after: Mapping): string | undefined {
  const name = String(path.at(-1));
  const setting = [update.type, ...path.filter((step) => typeof step === 'string')].join('.');
  const isExpiry = EXPIRY.test(setting);
  // A block with a retention that is new, such as one that switches logs on, has nothing to delete yet.
  if (!(isExpiry || (before && RETENTION.test(setting))) || HARMLESS.test(setting)) return undefined;
  if (isUnknown(after[name])) {
    return isUnknown(valueAt(update.config, path)) ? 'is not known yet, and may delete data' : undefined;
  }
  const [old, next] = [kept(setting, before, name), kept(setting, after, name)];
  if (old === undefined || next === undefined || next >= old) return undefined;
  return old === Infinity ? 'is newly set, so older data is deleted' : 'is lowered, so older data is deleted';
}

/** Finds the earlier version of a list item by its name, or by its position if the list has the same length. */
function formerItem(items: Value | undefined, item: Value, index: number, length: number): Value | undefined {
  if (!isList(items)) return undefined;
  const key = ['name', 'rule_name', 'rule_id'].find((name) => valueAt(item, [name]));
  const isSame = (other: Value): boolean =>
    key ? sameValue(valueAt(other, [key]), valueAt(item, [key])) : sameValue(other, item);
  return items.find(isSame) ?? (items.length === length ? items[index] : undefined);
}

function search(update: Update, whole: Shape, path: Path, before: Value | undefined, after: Value): ReplaceCause[] {
  const shape = viewShape(whole);
  if (sameValue(before, after)) return [];
  if (isList(after) && 'item' in shape) {
    return after.flatMap((item, at) =>
      search(update, shape.item, [...path, at], formerItem(before, item, at, after.length), item),
    );
  }
  if (shape.kind !== 'object' || (path.length > 0 && !isOn(after)) || !isMapping(after)) return [];
  const old = isMapping(before) && (path.length === 0 || isOn(before)) ? before : undefined;
  // A table's `ttl` is a switch, and each item holds its own time.
  if (path.at(-1) === 'ttl' && EXPIRY.test(`${update.type}.ttl`) && (after['enabled'] === true || after['status'])) {
    const isSame = old && sameValue(old['attribute_name'], after['attribute_name']);
    return isSame ? [] : [{ path, reason: 'is switched on, so items whose time has passed are deleted' }];
  }
  return [...shape.fields].flatMap(([name, field]) => {
    const at = [...path, name];
    if (!field.settable) return [];
    if (field.shape.kind !== 'number' && field.shape.kind !== 'string')
      return search(update, field.shape, at, old?.[name], after[name] ?? null);
    const reason = judge(update, at, old, after);
    return reason ? { path: at, reason } : [];
  });
}

export function shorterRetention(update: Update): ReplaceCause[] {
  return search(update, update.shape, [], update.before, update.after);
}
