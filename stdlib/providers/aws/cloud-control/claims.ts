/** The real names that objects occupy. They are the same whichever kind of provider manages the object. */
import type { Claim, JsonObject } from '../../../../src/plugin/index.js';
import { tableClaim } from '../dynamodb/table.js';
import { bucketClaim } from '../s3/bucket-name.js';
import { secretClaim } from '../secretsmanager/secret.js';
import type { TypeData } from './type-data.js';

const TWINS: Readonly<Record<string, (name: string) => Claim>> = {
  'AWS::S3::Bucket': (name) => bucketClaim(name),
  'AWS::S3::BucketPolicy': (name) => bucketClaim(name, '/policy'),
  'AWS::DynamoDB::Table': tableClaim,
  'AWS::DynamoDB::GlobalTable': tableClaim,
  'AWS::SecretsManager::Secret': secretClaim,
};
/** The services whose objects belong to no region. */
const GLOBAL = /^AWS::(IAM|CloudFront|Route53|Organizations|GlobalAccelerator|NetworkManager|Budgets|CE|Shield)::/;

/** `name` has the values of the type's `namedBy` properties, joined with `|` as the parts of an identifier are. */
export function cloudControlClaim(type: string, name: string): Claim {
  const text = `${type}/${name}`;
  return TWINS[type]?.(name) ?? (GLOBAL.test(type) ? { name: text, within: ['account'] } : text);
}

function textOf(inputs: JsonObject, property: string | undefined): string | undefined {
  const value = inputs[property ?? ''];
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}

export function claimOf({ name: type, namedBy = [], identifier }: TypeData, inputs: JsonObject): Claim | undefined {
  const parts = namedBy.map((property) => textOf(inputs, property));
  // A part that is left out stands for a default, such as the default VPC, unless AWS picks it.
  const isPicked = (part: string | undefined, at: number): boolean =>
    part === undefined && (at === parts.length - 1 || identifier.includes(namedBy[at] ?? ''));
  return parts.length === 0 || parts.some(isPicked) ? undefined : cloudControlClaim(type, parts.join('|'));
}

export function parentOf({ parent }: TypeData, inputs: JsonObject): Claim | undefined {
  const name = parent && textOf(inputs, parent[0]);
  if (!parent || name === undefined) return undefined;
  // Many properties take an ARN in place of a name.
  return cloudControlClaim(parent[1], name.replace(/^arn:(?:[^:]*:){4}(?:[\w-]+[:/])?/, ''));
}

/** The identifier of the object that these inputs make, unless AWS picks it. */
export function identifierOf({ identifier }: TypeData, inputs: JsonObject): string | undefined {
  const parts = identifier.map((property) => textOf(inputs, property));
  return parts.length === 0 || parts.includes(undefined) ? undefined : parts.join('|');
}
