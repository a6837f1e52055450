import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { onTestFinished } from 'vitest';
import type { Emulator, SandboxRequest, SandboxResponse } from '../../../src/plugin/index.js';
import { HarnessError, openProvider, type HarnessOptions } from '../../../src/testing/index.js';
import aws from '../../../stdlib/providers/aws/index.js';
import { emulator } from '../../../stdlib/providers/aws/sandbox/index.js';

/** The provider in its sandbox, and the vendor's own clients for acting and looking behind its back. */
export async function openAws(options: HarnessOptions = {}) {
  const harness = await openProvider(aws, { name: 'aws', ...options });
  const region = (options.config?.region as string | undefined) ?? 'us-east-1';
  const settings = { endpoint: harness.url, region, maxAttempts: 1, forcePathStyle: true };
  const clients = { dynamo: new DynamoDB(settings), s3: new S3(settings), secrets: new SecretsManager(settings) };
  onTestFinished(async () => {
    for (const client of Object.values(clients)) client.destroy();
    await harness.close();
  });
  return { harness, ...clients };
}

/** `UpdateTable` for the JSON services, and `PUT cors` or `DELETE` for S3. */
export function operationOf({ method, url, headers }: Pick<SandboxRequest, 'method' | 'url' | 'headers'>) {
  const words = [...url.searchParams.keys()].filter((word) => word !== 'x-id');
  return headers['x-amz-target']?.split('.')[1] ?? [method, ...words].join(' ');
}

/** The emulator, but for the requests that `answer` has a reply to. */
export function intercepting(answer: (operation: string, request: SandboxRequest) => SandboxResponse | undefined) {
  const stub: Emulator = {
    ...emulator,
    handle: (request, storage) => answer(operationOf(request), request) ?? emulator.handle(request, storage),
  };
  return stub;
}

export function jsonError(code: string, message: string, status = 400) {
  return { status, body: JSON.stringify({ __type: code, message }) };
}

export function xmlError(code: string, message: string, status: number) {
  return { status, body: `<Error><Code>${code}</Code><Message>${message}</Message></Error>` };
}

export async function failureOf(call: Promise<unknown>) {
  const thrown = await call.then(
    () => new Error('The call succeeded'),
    (error: unknown) => error,
  );
  if (!(thrown instanceof HarnessError)) throw thrown;
  return { ...thrown.problems[0], outcome: thrown.outcome };
}
