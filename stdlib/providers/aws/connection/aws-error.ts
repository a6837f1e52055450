import { ProviderError, type ProviderErrorOptions } from '../../../../src/plugin/index.js';
import { SERVICES, type ServiceName } from './session.js';

export interface SdkFailure extends Error {
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
}

/** `busy` and `unsent` calls surely had no effect; a `lost` one may have had. */
export type FailureKind = 'busy' | 'unsent' | 'lost' | 'refused';

const THROTTLED = /^(Throttl|RequestThrottled|SlowDown|RequestLimitExceeded|TooManyRequests|ProvisionedThroughputExc)/;
const CONFLICTS = ['OperationAborted', 'ConditionalRequestConflict', 'TransactionConflictException'];
const UNSENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];
const EXPIRED = /^(ExpiredToken|TokenRefreshRequired)/;
const NOT_ACCEPTED =
  /^(InvalidClientTokenId|UnrecognizedClient|InvalidAccessKeyId|SignatureDoesNotMatch|InvalidSignature|InvalidToken|IncompleteSignature|InvalidIdentityToken)/;
const INVALID = /^(Validation|InvalidParameter|InvalidArgument|InvalidRequest|InvalidTag|Malformed)/;

/** The permission that a call needs, where it is not named after the call. */
const PERMISSIONS: Readonly<Record<string, string>> = {
  // Without the second, S3 will not admit that an object is missing.
  HeadObject: 'GetObject or s3:ListBucket',
  ListBuckets: 'ListAllMyBuckets',
  ListObjectVersions: 'ListBucketVersions',
  DeleteObjects: 'DeleteObjectVersion',
  GetBucketEncryption: 'GetEncryptionConfiguration',
  PutBucketEncryption: 'PutEncryptionConfiguration',
  GetBucketLifecycleConfiguration: 'GetLifecycleConfiguration',
  PutBucketLifecycleConfiguration: 'PutLifecycleConfiguration',
  DeleteBucketLifecycle: 'PutLifecycleConfiguration',
  GetPublicAccessBlock: 'GetBucketPublicAccessBlock',
  PutPublicAccessBlock: 'PutBucketPublicAccessBlock',
  GetBucketCors: 'GetBucketCORS',
  PutBucketCors: 'PutBucketCORS',
  DeleteBucketCors: 'PutBucketCORS',
  DeleteBucketTagging: 'PutBucketTagging',
};

export interface FailedCall {
  readonly service: ServiceName;
  readonly action: string;
  readonly profile: string | undefined;
  /** An earlier try of this very call may have had its effect. */
  readonly afterLostReply: boolean;
  /** This call, or an earlier one of the same operation, may have had an effect that nobody has seen. */
  readonly uncertain: boolean;
}

/** A failed call, in plain words, that still says what AWS called the failure. */
export class AwsError extends ProviderError {
  readonly awsCode: string;
  readonly afterLostReply: boolean;

  constructor(failure: SdkFailure, call: FailedCall) {
    const { message, code, hint } = explain(failure, call);
    super(message, { code, hint, uncertain: call.uncertain, cause: failure });
    this.awsCode = failure.name;
    this.afterLostReply = call.afterLostReply;
  }
}

export function isAwsError(thrown: unknown, ...codes: readonly string[]): thrown is AwsError {
  return thrown instanceof AwsError && codes.includes(thrown.awsCode);
}

export function kindOf(failure: SdkFailure): FailureKind {
  const status = failure.$metadata?.httpStatusCode;
  if (THROTTLED.test(failure.name) || CONFLICTS.includes(failure.name) || status === 429) return 'busy';
  if (failure.$metadata?.clockSkewCorrected || UNSENT.includes(failure.code ?? '')) return 'unsent';
  if (failure.name === 'RequestTimeout') return 'lost';
  if (status !== undefined) return status >= 300 && status < 500 ? 'refused' : 'lost';
  return isSignInFailure(failure) ? 'refused' : 'lost';
}

export function noCredentials(profile: string | undefined, detail?: string): ProviderError {
  const message = profile ? `could not sign in to AWS with the profile "${profile}"` : 'no AWS credentials were found';
  return new ProviderError(detail ? `${message}: ${detail}` : message, {
    code: 'no-credentials',
    hint: `${howToSignIn(profile)} To rehearse without an account, use a stack with "sandbox: true".`,
  });
}

function howToSignIn(profile: string | undefined): string {
  return profile
    ? `Sign in with "aws sso login" or "aws configure", adding --profile and the name "${profile}".`
    : 'Sign in with "aws sso login" or "aws configure", or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.';
}

function isSignInFailure({ name }: SdkFailure): boolean {
  return name.endsWith('ProviderError');
}

function explain(failure: SdkFailure, call: FailedCall): { message: string } & ProviderErrorOptions {
  const { name } = failure;
  const { service, action, profile } = call;
  const { title } = SERVICES[service];
  const status = failure.$metadata?.httpStatusCode;
  // The answer to a HEAD request has no body, and the SDK then makes up a message.
  const said = /^(Unknown(Error)?)?$/.test(failure.message) ? (failure.code ?? `status ${status}`) : failure.message;

  if (isSignInFailure(failure)) return noCredentials(profile, /from any providers/.test(said) ? undefined : said);
  if (EXPIRED.test(name)) {
    return { message: 'your AWS credentials have expired', code: 'no-credentials', hint: howToSignIn(profile) };
  }
  if (NOT_ACCEPTED.test(name)) {
    const hint = `${howToSignIn(profile)} Check too that the region is switched on for your account.`;
    return { message: 'AWS does not accept your credentials', code: 'no-credentials', hint };
  }
  if (name === 'RequestTimeTooSkewed') {
    return { message: "this computer's clock is too far from that of AWS", hint: 'Set the clock and try again.' };
  }
  if (status === 403 || name.startsWith('AccessDenied')) {
    const named = /perform: ([\w-]+:\w+)/.exec(said)?.[1];
    const permission = named ?? `${service}:${PERMISSIONS[action] ?? action}`;
    return {
      message: `AWS denied the permission ${permission}: ${said}`,
      code: 'permission-denied',
      hint: `Ask whoever runs your AWS account to allow ${permission}, or sign in as someone who has it.`,
    };
  }
  if (status === 301 || name === 'AuthorizationHeaderMalformed') {
    return { message: 'the bucket is in another region', hint: "Use an aws provider whose region is the bucket's." };
  }
  if (kindOf(failure) === 'busy') {
    const hint = 'Try again in a few minutes, perhaps with a lower --parallel.';
    return { message: `${title} stayed too busy for ${action}: ${said}`, hint };
  }
  if (status === undefined) {
    const hint = "Check your network, and the provider's region and endpoint. Then run the command again.";
    return { message: `${title} did not answer ${action}: ${said}`, hint };
  }
  if (kindOf(failure) === 'lost') {
    const hint = 'This usually passes, so run the command again. If you have set an endpoint, check it.';
    return { message: `${title} failed on ${action}: ${said}`, hint };
  }
  const message = `${title} refused ${action}: ${said}`;
  if (/NotFound|^NoSuch/.test(name)) {
    return { message, code: 'not-found', hint: "Check the name, and that it is in the provider's account and region." };
  }
  if (/LimitExceeded|^TooMany/.test(name)) {
    return { message, hint: 'Try again later, or ask for a higher limit under Service Quotas in the AWS console.' };
  }
  const hint = 'Change what the message names, and run the command again.';
  return { message, code: INVALID.test(name) ? 'invalid-value' : 'provider-error', hint };
}
