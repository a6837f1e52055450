// The servers of the shared stores, each with a bucket, container or database named "state".
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { BlobServiceClient, StorageSharedKeyCredential } from '@azure/storage-blob';
import { openStore } from '../../../src/deploy/storage/open-store.js';
import { startAzurite } from '../../support/azurite.js';
import { startMoto } from '../../support/moto.js';
import { startPostgres } from '../../support/postgres.js';
import { startCloudStorage } from './cloud-storage.js';

type Env = Record<string, string | undefined>;

export interface Place {
  /** The server's own address. */
  url: string;
  /** The `state:` setting, perhaps through another address of the server, or for another bucket. */
  setting(options?: { url?: string; container?: string }): string;
  env: Env;
  stop(): unknown;
}

export const storeAt = (text: string, name: string, env: Env) => openStore({ text }, { dir: '.', name, env }).store;

export async function s3Place(): Promise<Place> {
  const moto = await startMoto();
  await new S3Client({ endpoint: moto.url, region: 'us-east-1', forcePathStyle: true }).send(
    new CreateBucketCommand({ Bucket: 'state' }),
  );
  return {
    ...moto,
    setting: ({ url = moto.url, container = 'state' } = {}) => `s3://${container}/shop?endpoint=${url}`,
    env: { AWS_ACCESS_KEY_ID: 'dummy', AWS_SECRET_ACCESS_KEY: 'dummy-secret' },
  };
}

export async function azurePlace(): Promise<Place> {
  const { account, key, ...azurite } = await startAzurite();
  await new BlobServiceClient(
    `${azurite.url}/${account}`,
    new StorageSharedKeyCredential(account, key),
  ).createContainer('state');
  return {
    ...azurite,
    setting: ({ url = azurite.url, container = 'state' } = {}) =>
      `azblob://${container}/shop?endpoint=${url}/${account}`,
    env: { AZURE_STORAGE_ACCOUNT: account, AZURE_STORAGE_KEY: key },
  };
}

export async function googlePlace(): Promise<Place> {
  const emulator = await startCloudStorage('state');
  return {
    ...emulator,
    setting: ({ url = emulator.url, container = 'state' } = {}) => `gs://${container}/shop?endpoint=${url}`,
    env: {},
  };
}

export async function postgresPlace() {
  const server = await startPostgres();
  await server.query('CREATE DATABASE state');
  const own = `127.0.0.1:${server.port}`;
  const place: Place = {
    url: own,
    setting: ({ url = own, container = 'state' } = {}) => `postgres://${server.user}@${url}/${container}/shop`,
    env: { PGPASSWORD: server.password },
    stop: server.stop,
  };
  return { ...server, ...place };
}
