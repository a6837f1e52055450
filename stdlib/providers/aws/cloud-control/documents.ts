/** JSON documents, such as policies, which may be written as text or as a mapping. */
import type { Json } from '../../../../src/plugin/index.js';
import { canonicalPolicy, parsePolicy } from '../s3/policy-document.js';
import { isObject } from '../../is-object.js';

export const isList = (value: Json | undefined): value is readonly Json[] => Array.isArray(value);

export function fieldOf(value: Json | undefined, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** Text that is not a JSON object stays as it is. */
export const parsed = (value: Json): Json => parsePolicy(value) ?? value;

export const isPolicy = (value: Json): boolean => fieldOf(parsed(value), 'Statement') !== undefined;

/** AWS adds the oldest version to a policy that states none, and some services add an id of their own. */
export function canonicalDocument(value: Json): Json {
  const document = parsed(value);
  if (!isObject(document) || !isPolicy(document)) return document;
  const { Id, ...rest } = document;
  const isOwnId = typeof Id === 'string' && !/default_policy_ID|DefaultPolicy$/.test(Id);
  return canonicalPolicy({ Version: '2008-10-17', ...rest, ...(isOwnId && { Id }) });
}
