import { valueAt } from '../../../core/path.js';
import { sameValue, type Value } from '../../../core/value.js';
import type { ReplaceCause } from '../../../plugin/provider-contract.js';

function keyOf(state: Value): Value | undefined {
  try {
    const item = JSON.parse(valueAt(state, ['item']) as string) as Value;
    return ['hash_key', 'range_key'].map((part) => valueAt(item, [valueAt(state, [part]) as string]) ?? null);
  } catch {
    return undefined;
  }
}

/**
 * The key of a DynamoDB item is inside its JSON. The provider would change it in place and overwrite any item
 * that has the new key, whereas a create refuses to. So a change of key counts as a replacement.
 */
export function itemKeyChange(type: string, before: Value, after: Value): ReplaceCause[] {
  const [old, next] = type === 'aws_dynamodb_table_item' ? [keyOf(before), keyOf(after)] : [];
  return old && next && !sameValue(old, next) ? [{ path: ['item'], reason: 'has another key' }] : [];
}
