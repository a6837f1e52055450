import type * as DynamoDbSdk from '@aws-sdk/client-dynamodb';
import type * as S3Sdk from '@aws-sdk/client-s3';
import type * as SecretsManagerSdk from '@aws-sdk/client-secrets-manager';
import type * as StsSdk from '@aws-sdk/client-sts';
import { Service, type Caller } from './service.js';

export type DynamoDb = Service<typeof DynamoDbSdk>;
export type S3 = Service<typeof S3Sdk>;
export type SecretsManager = Service<typeof SecretsManagerSdk>;

export async function openDynamoDb(caller: Caller): Promise<DynamoDb> {
  const sdk = await import('@aws-sdk/client-dynamodb');
  return new Service('dynamodb', sdk, (options) => new sdk.DynamoDBClient(options), caller);
}

export async function openS3(caller: Caller): Promise<S3> {
  const sdk = await import('@aws-sdk/client-s3');
  return new Service('s3', sdk, (options) => new sdk.S3Client(options), caller);
}

export async function openSecretsManager(caller: Caller): Promise<SecretsManager> {
  const sdk = await import('@aws-sdk/client-secrets-manager');
  return new Service('secretsmanager', sdk, (options) => new sdk.SecretsManagerClient(options), caller);
}

export async function openSts(caller: Caller): Promise<Service<typeof StsSdk>> {
  const sdk = await import('@aws-sdk/client-sts');
  return new Service('sts', sdk, (options) => new sdk.STSClient(options), caller);
}
