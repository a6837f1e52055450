import type { DescribeSecretResponse, GetSecretValueResponse } from '@aws-sdk/client-secrets-manager';
import type { SecretsManager } from '../connection/services.js';

export const NOT_FOUND = ['ResourceNotFoundException'];

/** Also gives a secret that is waiting to be deleted. */
export function describeSecret(secrets: SecretsManager, id: string): Promise<DescribeSecretResponse | undefined> {
  return secrets.sendUnless(NOT_FOUND, 'DescribeSecret', { SecretId: id });
}

/** Undefined if there is no such secret or version. Bytes come as base64 text. */
export async function readValue(
  secrets: SecretsManager,
  id: string,
  stage?: string,
): Promise<GetSecretValueResponse | undefined> {
  const found = await secrets.sendUnless(NOT_FOUND, 'GetSecretValue', { SecretId: id, VersionStage: stage });
  return found?.SecretBinary ? { ...found, SecretString: Buffer.from(found.SecretBinary).toString('base64') } : found;
}
