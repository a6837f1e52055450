import type { Json } from '../../src/plugin/index.js';
import { parsePolicy } from '../providers/aws/s3/policy-document.js';

interface Statement {
  readonly Effect?: string;
  readonly Principal?: string | { readonly AWS?: string | readonly string[] };
  readonly NotPrincipal?: unknown;
  readonly Condition?: Readonly<Record<string, Readonly<Record<string, Json>>>>;
}

/** The condition keys that identify the caller. A condition on HTTPS or on the referrer restricts nobody. */
const WHO =
  /^aws:(Source(Ip|Arn|Vpce?|Owner|Account|OrgID)|Principal(OrgID|Account|Arn))$|^kms:CallerAccount$|^s3:DataAccessPointAccount$/i;
const MUST_MATCH = /^(String(Equals|Like)|Arn(Equals|Like)|IpAddress)$/;
/** The start of an ARN that names one account or one bucket, whatever wildcards follow. */
const ONE_OWNER = /^arn:[^:]+:(?:[^:]*:[^:]*:\d{12}:|s3:::[^*?/]+\/)/;
const VAST_RANGE = /^[\da-f.:]+\/[0-7]$/i;

function letsStrangersIn(value: Json): boolean {
  return typeof value !== 'string' || VAST_RANGE.test(value) || (/[*?]/.test(value) && !ONE_OWNER.test(value));
}

function isPublic(statement: Statement): boolean {
  if (statement.Effect !== 'Allow') return false;
  const { Principal, NotPrincipal } = statement;
  const named = [typeof Principal === 'object' ? Principal.AWS : Principal].flat();
  if (NotPrincipal === undefined && !named.includes('*')) return false;
  const limits = Object.entries(statement.Condition ?? {}).flatMap(([test, keys]) =>
    MUST_MATCH.test(test) ? Object.entries(keys) : [],
  );
  return !limits.some(
    ([key, values]) => WHO.test(key) && !(Array.isArray(values) ? values : [values]).some(letsStrangersIn),
  );
}

/** Whether an AWS policy, as a mapping or as JSON text, lets everyone in. */
export function isPublicPolicy(policy: Json): boolean {
  return ([parsePolicy(policy)?.Statement ?? []].flat() as Statement[]).some(isPublic);
}
