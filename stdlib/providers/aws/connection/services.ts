import type * as CloudControlSdk from '@aws-sdk/client-cloudcontrol';
import type * as CloudFormationSdk from '@aws-sdk/client-cloudformation';
import type * as DynamoDbSdk from '@aws-sdk/client-dynamodb';
import type * as S3Sdk from '@aws-sdk/client-s3';
import type * as SecretsManagerSdk from '@aws-sdk/client-secrets-manager';
import type * as StsSdk from '@aws-sdk/client-sts';
import type * as S3Control from '../s3/control-commands.js';
import { Service, type Caller } from './service.js';

export type DynamoDb = Service<typeof DynamoDbSdk>;
export type S3 = Service<typeof S3Sdk & typeof S3Control>;
export type SecretsManager = Service<typeof SecretsManagerSdk>;

let s3Commands: (typeof S3Sdk & typeof S3Control) | undefined;

export async function openCloudControl(caller: Caller): Promise<Service<typeof CloudControlSdk>> {
  const sdk = await import('@aws-sdk/client-cloudcontrol');
  return new Service('cloudcontrol', sdk, sdk.CloudControlClient, caller);
}

export async function openCloudFormation(caller: Caller): Promise<Service<typeof CloudFormationSdk>> {
  const sdk = await import('@aws-sdk/client-cloudformation');
  return new Service('cloudformation', sdk, sdk.CloudFormationClient, caller);
}

export async function openDynamoDb(caller: Caller): Promise<DynamoDb> {
  const sdk = await import('@aws-sdk/client-dynamodb');
  return new Service('dynamodb', sdk, sdk.DynamoDBClient, caller);
}

export async function openS3(caller: Caller): Promise<S3> {
  const sdk = await import('@aws-sdk/client-s3');
  s3Commands ??= { ...sdk, ...(await import('../s3/control-commands.js')) };
  return new Service('s3', s3Commands, sdk.S3Client, caller);
}

export async function openSecretsManager(caller: Caller): Promise<SecretsManager> {
  const sdk = await import('@aws-sdk/client-secrets-manager');
  return new Service('secretsmanager', sdk, sdk.SecretsManagerClient, caller);
}

export async function openSts(caller: Caller): Promise<Service<typeof StsSdk>> {
  const sdk = await import('@aws-sdk/client-sts');
  return new Service('sts', sdk, sdk.STSClient, caller);
}
