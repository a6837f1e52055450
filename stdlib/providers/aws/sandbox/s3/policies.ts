import type { Json, JsonObject } from '../../../../../src/plugin/index.js';
import { partitionOf } from '../../arn.js';
import { bodyText, Refusal } from '../call.js';
import { parseObject } from '../json-protocol.js';
import { parseXml } from '../xml.js';
import { textAt } from './documents.js';
import type { S3Call, StoredBucket } from './stored-bucket.js';

const FIELDS = /^(Sid|Effect|Condition|(Not)?(Principal|Action|Resource))$/;
/** Conditions on these keys narrow "everyone" enough for S3 not to call a statement public. */
const NARROWING =
  /"(aws:(Source(Ip|Arn|Vpce?|Owner|Account)|Principal(OrgID|Account|Arn)|userid)|s3:DataAccessPoint\w+)"/i;

const malformed = (message: string): Refusal => new Refusal('MalformedPolicy', message);
const listOf = (value: Json | undefined): readonly Json[] => (Array.isArray(value) ? value : value ? [value] : []);

/** Validates a policy, and normalises it as S3 does. */
export function acceptPolicy(call: S3Call, bucket: StoredBucket): string {
  const policy = parseObject(bodyText(call)) as JsonObject | undefined;
  if (!policy) throw malformed("Policies must be valid JSON and the first byte must be '{'");
  const { Version = '2008-10-17', Id, Statement, ...others } = policy;
  if (Object.keys(others).length > 0) throw malformed(`Unknown field ${Object.keys(others)[0]}`);
  if (Version !== '2012-10-17' && Version !== '2008-10-17')
    throw malformed('The policy must contain a valid version string');
  const statements = listOf(Statement) as readonly JsonObject[];
  if (statements.length === 0) throw malformed('Missing required field Statement');
  for (const statement of statements) checkStatement(statement, bucket);
  const sids = statements.map(({ Sid }) => Sid).filter(Boolean);
  if (new Set(sids).size < sids.length) throw malformed('Statement IDs (SID) in a single policy must be unique');

  const blocked = textAt(parseXml(bucket.settings.publicAccessBlock ?? ''), 'BlockPublicPolicy') === 'true';
  if (blocked && statements.some(isPublic)) {
    const message = 'Public policies are blocked by the BlockPublicPolicy block public access setting';
    throw new Refusal('AccessDenied', message, 403);
  }
  const root = (account: string): string => `arn:${partitionOf(bucket.region).name}:iam::${account}:root`;
  const text = JSON.stringify({ Version, Id, Statement: statements }, (key, value: Json) => {
    if (key === 'Statement') return value;
    const items = (Array.isArray(value) ? value.toReversed() : [value]).map((each: Json) => {
      if (key === 'AWS' && typeof each === 'string' && /^\d{12}$/.test(each)) return root(each);
      return typeof each === 'boolean' ? String(each) : each;
    });
    return items.length === 1 ? items[0] : items;
  });
  if (Buffer.byteLength(text) > 20 * 1024)
    throw malformed('The policy exceeds the maximum allowed size of 20480 bytes');
  return text;
}

function checkStatement(statement: JsonObject, { name }: StoredBucket): void {
  const unknown = Object.keys(statement ?? {}).find((field) => !FIELDS.test(field));
  if (unknown) throw malformed(`Unknown field ${unknown}`);
  if (statement?.Effect !== 'Allow' && statement?.Effect !== 'Deny') throw malformed('Missing or invalid Effect');
  const valuesOf = (field: string): readonly Json[] => {
    const values = listOf(statement[field] ?? statement[`Not${field}`]);
    if (values.length === 0) throw malformed(`Missing required field ${field}`);
    return values;
  };
  if (valuesOf('Principal').some((who) => typeof who === 'string' && who !== '*'))
    throw malformed('Invalid policy syntax');
  if (!valuesOf('Action').every((action) => typeof action === 'string' && /^(\*|s3:[\w*?]+)$/i.test(action))) {
    throw malformed('Policy has invalid action');
  }
  for (const resource of valuesOf('Resource')) {
    const pattern = typeof resource === 'string' && /^arn:[\w*-]+:s3:::([a-z0-9.*?-]+)(\/|$)/.exec(resource)?.[1];
    const literal = pattern ? pattern.split(/[*?]/)[0] : undefined;
    if (literal === undefined || !(literal === pattern ? name === literal : name.startsWith(literal))) {
      throw malformed('Policy has invalid resource');
    }
  }
}

function isPublic({ Effect, Principal, NotPrincipal, Condition = null }: JsonObject): boolean {
  const everyone = NotPrincipal ?? (Principal === '*' || listOf((Principal as JsonObject).AWS).includes('*'));
  return Effect === 'Allow' && Boolean(everyone) && !NARROWING.test(JSON.stringify(Condition));
}
