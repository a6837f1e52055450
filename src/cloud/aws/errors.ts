/** Classifies the errors of the AWS SDK, so that the provider, the state store and KMS agree on what to retry. */

export interface SdkError extends Error {
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
}

/**
 * - `throttled` and `unsent`: the call had no effect, and can be retried.
 * - `lost`: there was no usable reply. The call can be retried, but may have had its effect.
 * - `refused`: a retry would get the same answer.
 */
export type ErrorKind = 'throttled' | 'unsent' | 'lost' | 'refused';

const THROTTLED = /^(Throttl|RequestThrottled|SlowDown|RequestLimitExceeded|TooManyRequests|ProvisionedThroughputExc)/;
const CONFLICTS = ['OperationAborted', 'ConditionalRequestConflict', 'TransactionConflictException'];
const UNSENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];
const EXPIRED = /^(ExpiredToken|TokenRefreshRequired)/;
const REJECTED =
  /^(Invalid(ClientTokenId|AccessKeyId|Signature|Token|IdentityToken)|UnrecognizedClient|SignatureDoesNotMatch|IncompleteSignature)/;

/** No credentials could be had, so the call that needed them was not sent. */
export class SignInError extends Error {
  override readonly name = 'SignInError';
  readonly hint: string;
  /** The sign-in service was busy or unreachable, so another try may work. */
  readonly transient: boolean;

  constructor(message: string, hint: string, cause?: SdkError) {
    super(message, { cause });
    this.hint = hint;
    this.transient = cause !== undefined && isTransient(cause);
  }
}

export const statusOf = (thrown: unknown): number | undefined => (thrown as SdkError).$metadata?.httpStatusCode;
export const hasExpiredCredentials = ({ name }: SdkError): boolean => EXPIRED.test(name);
export const hasBadCredentials = ({ name }: SdkError): boolean => EXPIRED.test(name) || REJECTED.test(name);

export function kindOf(error: SdkError): ErrorKind {
  if (error instanceof SignInError) return error.transient ? 'unsent' : 'refused';
  const status = statusOf(error);
  if (THROTTLED.test(error.name) || CONFLICTS.includes(error.name) || status === 429) return 'throttled';
  if (error.$metadata?.clockSkewCorrected || UNSENT.includes(error.code ?? '')) return 'unsent';
  if (error.name === 'RequestTimeout' || status === undefined) return 'lost';
  return status >= 300 && status < 500 ? 'refused' : 'lost';
}

/** Signing in also reads files and runs programs, so an error without a status need not come from the network. */
function isTransient(error: SdkError): boolean {
  const kind = kindOf(error);
  return kind === 'lost' ? statusOf(error) !== undefined || error.name === 'TimeoutError' : kind !== 'refused';
}

export function signInHint(profile?: string): string {
  return profile
    ? `Sign in with "aws sso login" or "aws configure", adding --profile and the name "${profile}".`
    : 'Sign in with "aws sso login" or "aws configure", or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.';
}
