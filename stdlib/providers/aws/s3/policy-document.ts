import type { Json, JsonObject, Mistake, Path } from '../../../../src/plugin/index.js';
import { fingerprint } from '../fingerprint.js';
import { isObject } from '../../is-object.js';

const MAX_BYTES = 20 * 1024;
const VERSIONS = ['2012-10-17', '2008-10-17'];
const PAIRS = ['Principal', 'Action', 'Resource'];
const STATEMENT_KEYS = ['Sid', 'Effect', 'Condition', ...PAIRS.flatMap((key) => [key, `Not${key}`])];
/** The mark is stored at the end of the policy's `Id`, which has no effect on access. */
const MARK = /(?:^|\+)drystone-mark-([a-z0-9]+)$/;

function listOf(value: Json | undefined): readonly Json[] {
  return Array.isArray(value) ? value : value === undefined ? [] : [value];
}

/** A policy is written as a mapping or as JSON text. Undefined if it is neither. */
export function parsePolicy(policy: Json): JsonObject | undefined {
  try {
    const document = typeof policy === 'string' ? (JSON.parse(policy) as Json) : policy;
    return isObject(document) ? document : undefined;
  } catch {
    return undefined;
  }
}

/** The text to send. Without a version AWS would assume its old language, which has no variables. */
export function policyText(policy: Json, mark: string): string {
  const document = parsePolicy(policy) ?? {};
  const own = typeof document.Id === 'string' ? `${document.Id}+` : '';
  return JSON.stringify({ Version: VERSIONS[0], ...document, Id: `${own}drystone-mark-${mark}` });
}

export function splitMark(text: string): { policy: JsonObject; mark: string | undefined } {
  const document = parsePolicy(text) ?? {};
  const { Id, ...rest } = document;
  const found = typeof Id === 'string' ? MARK.exec(Id) : null;
  if (!found) return { policy: document, mark: undefined };
  const own = found.input.slice(0, found.index);
  return { policy: own ? { Id: own, ...rest } : rest, mark: found[1] };
}

/** A canonical form, so that equivalent policies compare equal, also after S3 has rewritten them. */
export function canonicalPolicy(policy: Json): Json {
  const document = parsePolicy(policy);
  if (!document) return policy;
  const statements = listOf(document.Statement).map((each) => (isObject(each) ? canonicalStatement(each) : each));
  return { Version: '2012-10-17', ...document, Statement: statements.map(fingerprint).sort() };
}

function canonicalStatement({ Sid = '', ...statement }: JsonObject): Json {
  const mapValues = (value: Json, map: (field: Json, key: string) => Json): Json =>
    isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, map(field, key)])) : value;
  const setOf = (value: Json, spell = (text: string): string => text): string[] =>
    [...new Set(listOf(value).map((each) => spell(typeof each === 'string' ? each : fingerprint(each))))].sort();
  const account = (text: string): string => text.replace(/^arn:[\w-]+:iam::(\d{12}):root$/, '$1');

  return mapValues({ Sid, ...statement }, (value, key) => {
    if (key.endsWith('Action')) return setOf(value, (text) => text.toLowerCase());
    if (key.endsWith('Resource')) return setOf(value);
    if (key.endsWith('Principal')) return mapValues(value === '*' ? { AWS: '*' } : value, (who) => setOf(who, account));
    return key === 'Condition' ? mapValues(value, (tests) => mapValues(tests, (wanted) => setOf(wanted))) : value;
  });
}

export function checkPolicy(policy: Json, bucket: () => string, report: (mistake: Mistake) => void): void {
  // A policy given as text has no lines of its own to point at.
  const refuse = (at: Path, message: string, hint?: string): void =>
    report({ path: typeof policy === 'string' ? ['policy'] : ['policy', ...at], message, hint });
  const refuseOthers = (holder: JsonObject, at: Path, known: readonly string[]): boolean => {
    const others = Object.keys(holder).filter((key) => !known.includes(key));
    const hint = `The keys here are ${known.join(', ')}, in exactly this spelling.`;
    for (const key of others) refuse([...at, key], `a policy has no "${key}"`, hint);
    return others.length > 0;
  };
  const document = parsePolicy(policy);
  if (!document) return refuse([], 'the policy is neither a mapping nor JSON text', 'It starts with "Statement:".');
  if (refuseOthers(document, [], ['Version', 'Id', 'Statement'])) return;
  if (document.Version !== undefined && !VERSIONS.includes(document.Version as string)) {
    refuse(['Version'], 'this is not a version of the policy language', 'Write 2012-10-17, or leave it out.');
  }
  const statements = listOf(document.Statement);
  if (statements.length === 0) refuse([], 'the policy has no statement', 'Add a list under "Statement".');

  const complete = statements.flatMap((statement, index) => {
    const at = Array.isArray(document.Statement) ? ['Statement', index] : ['Statement'];
    if (!isObject(statement)) refuse(at, 'a statement must be a mapping');
    if (!isObject(statement) || refuseOthers(statement, at, STATEMENT_KEYS)) return [];
    if (statement.Effect !== 'Allow' && statement.Effect !== 'Deny') {
      refuse(at, 'a statement needs "Effect: Allow" or "Effect: Deny"');
    }
    for (const key of PAIRS.filter(
      (each) => Object.hasOwn(statement, each) === Object.hasOwn(statement, `Not${each}`),
    )) {
      refuse(at, `a statement needs either ${key} or Not${key}`);
    }
    return [{ statement, at }];
  });
  for (const { statement, at } of complete) {
    const key = Object.hasOwn(statement, 'Resource') ? 'Resource' : 'NotResource';
    if (listOf(statement[key]).every((arn) => typeof arn === 'string' && isInBucket(arn, bucket()))) continue;
    const hint = `Write arn:aws:s3:::${bucket()} for the bucket, and arn:aws:s3:::${bucket()}/* for its objects.`;
    refuse([...at, key], "a bucket's policy can only be about that bucket", hint);
  }
  if (Buffer.byteLength(policyText(document, '0'.repeat(32))) > MAX_BYTES) {
    refuse([], 'the policy is over the 20 KB that S3 allows');
  }
}

function isInBucket(arn: string, bucket: string): boolean {
  const named = /^arn:[\w*-]+:s3:::([^/]+)/.exec(arn)?.[1];
  return named !== undefined && (named === bucket || /[*?]/.test(named));
}
