/** The calls to STS that exchange one identity for a role's temporary credentials. */
import type {
  AssumeRoleCommandInput,
  AssumeRoleResponse,
  AssumeRoleWithWebIdentityCommandInput,
  STS,
} from '@aws-sdk/client-sts';
import { createClient, type ClientOptions, type Credentials } from './client.js';
import { hasBadCredentials, SignInError, signInHint, type SdkError } from './errors.js';

/** `options.credentials` is the identity that asks for the role. */
export function assumeRole(options: ClientOptions, input: AssumeRoleCommandInput): Promise<Credentials> {
  return requestRole(options, input.RoleArn, (sts) => sts.assumeRole(input));
}

export function assumeRoleWithWebIdentity(
  options: ClientOptions,
  input: AssumeRoleWithWebIdentityCommandInput,
): Promise<Credentials> {
  return requestRole(options, input.RoleArn, (sts) => sts.assumeRoleWithWebIdentity(input));
}

async function requestRole(
  options: ClientOptions,
  role: string | undefined,
  call: (sts: STS) => Promise<AssumeRoleResponse>,
): Promise<Credentials> {
  const { STS } = await import('@aws-sdk/client-sts');
  const sts = createClient(STS, { ...options, overrides: { maxAttempts: 3 } });
  try {
    const { AccessKeyId, SecretAccessKey, SessionToken, Expiration } = (await call(sts)).Credentials ?? {};
    if (!AccessKeyId || !SecretAccessKey) throw new Error('the reply of STS holds no credentials');
    return {
      accessKeyId: AccessKeyId,
      secretAccessKey: SecretAccessKey,
      sessionToken: SessionToken,
      expiration: Expiration,
    };
  } catch (thrown) {
    if (thrown instanceof SignInError) throw thrown;
    const error = thrown as SdkError;
    const message = `could not assume the AWS role ${role}: ${error.message || error.code}`;
    throw new SignInError(message, hintFor(error), error);
  } finally {
    sts.destroy();
  }
}

function hintFor(error: SdkError): string {
  if (hasBadCredentials(error)) return signInHint();
  if (error.name === 'ValidationError') return "Check the role's ARN, the session name and the duration.";
  return error.name.startsWith('AccessDenied')
    ? "Check the role's ARN and any external id, and that the role's trust policy allows you to assume it."
    : 'Check your network, then run the command again.';
}
