import { definePolicy, type Json, type PolicyResource, type Violation } from '../../src/plugin/index.js';
import { parsePolicy } from '../providers/aws/s3/policy-document.js';
import { exceptSetting, isExcepted } from './is-excepted.js';

type Rule = (properties: PolicyResource['properties']) => Violation[];

interface Statement {
  readonly Effect?: string;
  readonly Principal?: string | { readonly AWS?: string | readonly string[] };
  readonly NotPrincipal?: unknown;
  readonly Condition?: Readonly<Record<string, Readonly<Record<string, Json>>>>;
}

/** The conditions that say who is asking. One on HTTPS or on the referring page keeps nobody out. */
const WHO = /^aws:(Source(Ip|Arn|Vpce?|Owner|Account)|Principal(OrgID|Account|Arn))$/i;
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

function keep(property: string, safe: Json, message: string): Rule {
  const violation = {
    message,
    hint: `Remove "${property}", or list the resource under "except" in the policy's config.`,
    path: [property],
  };
  return (properties) => (properties[property] === safe ? [] : [violation]);
}

const RULES: Readonly<Record<string, Rule>> = {
  'aws:s3:Bucket': keep('blockPublicAccess', true, 'its files can be made public'),
  'aws:s3:BucketPolicy': ({ policy }) =>
    ([parsePolicy(policy)?.Statement ?? []].flat() as Statement[]).some(isPublic)
      ? [{ message: 'it lets everyone in', hint: 'Name who may have access as the Principal.', path: ['policy'] }]
      : [],
  'azure:storage:Account': keep('allowAnonymousAccess', false, 'its containers can be made public'),
  'azure:storage:Container': keep('anonymousAccess', 'Private', 'anyone can read its files'),
  'gcp:storage:Bucket': keep('publicAccessPrevention', true, 'its files can be made public'),
  'gcp:bigquery:Dataset': ({ access }) =>
    (access as { specialGroup?: string; iamMember?: string }[]).flatMap(({ specialGroup, iamMember }, index) =>
      /^all(Authenticated)?Users$/i.test(specialGroup ?? iamMember ?? '')
        ? [{ message: 'it is open to everyone', hint: 'Name a user, a group or a domain.', path: ['access', index] }]
        : [],
    ),
};

export default definePolicy({
  description: 'No built-in bucket, storage account, container or dataset is open to everyone.',
  config: { except: exceptSetting },
  types: Object.keys(RULES),
  checkResource({ resource, config, report }) {
    if (isExcepted(resource.address, config.except)) return;
    for (const violation of RULES[resource.type]?.(resource.properties) ?? []) report(violation);
  },
});
