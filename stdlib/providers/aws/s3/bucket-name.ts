import { ProviderError, type Claim, type Mistake, type Place } from '../../../../src/plugin/index.js';

export const bucketNameRules = {
  type: 'string',
  pattern: '^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$',
  message:
    "A bucket's name has 3 to 63 lower-case letters, digits, dots and hyphens, and starts and ends with a letter or digit.",
} as const;

/** The `bucket` property of an object or a policy. */
export const bucketInput = {
  ...bucketNameRules,
  reference: 'name',
  replaces: true,
  description: 'The bucket: a reference to it, or its name.',
} as const;

const RESERVED = /^(xn--|sthree-|amzn-s3-demo-)|(-s3alias|--ol-s3|\.mrap|--x-s3|--table-s3)$/;

export function checkBucketName(name: string, report: (mistake: Mistake) => void): void {
  const refuse = (message: string): void => report({ path: ['name'], message, hint: 'Choose another name.' });
  const reserved = RESERVED.exec(name);
  if (reserved) refuse(`AWS reserves bucket names that ${reserved[1] ? 'start' : 'end'} with "${reserved[0]}"`);
  else if (/\.\.|\.-|-\./.test(name)) refuse("a dot in a bucket's name cannot stand next to a dot or a hyphen");
  else if (/^\d+(\.\d+){3}$/.test(name)) refuse("a bucket's name cannot look like an IP address");
}

/** Bucket names are shared by every account and region. */
export function bucketClaim(name: string | undefined, inside = ''): Claim {
  return { name: `bucket/${name}${inside}`, within: [] };
}

/** Refuses an ARN or a path, which the SDK would treat as another kind of address. */
export function checkImportedName(name: string, form: string): void {
  if (new RegExp(bucketNameRules.pattern).test(name)) return;
  throw new ProviderError(`"${name}" is not the name of a bucket`, {
    code: 'invalid-value',
    hint: `The id is ${form}.`,
  });
}

export interface OwnBucket {
  readonly Bucket: string;
  readonly ExpectedBucketOwner: string | undefined;
}

/** Names a bucket so that S3 refuses the call if the name has passed to another account. */
export function ownBucket({ place }: { readonly place: Place }, name: string): OwnBucket {
  return { Bucket: name, ExpectedBucketOwner: place.account };
}

export function noSuchBucket(name: string): ProviderError {
  return new ProviderError(`there is no bucket named ${name}`, {
    code: 'not-found',
    path: ['bucket'],
    hint: 'Check the name. If this program makes the bucket, refer to it as ${its-name}, so that it is made first.',
  });
}
