import { expect, test } from 'vitest';
import { parseStoreAddress } from '../../src/state/stores/store-address.js';
import { openStore } from '../../src/deploy/storage/open-store.js';
import { tempFolder } from '../support/folder.js';
import { keysIn, refusal } from './support.js';

const place = (text: string, env = {}) => openStore({ text }, { dir: '/project', name: 'dev', env });

test.each([
  ['./.drystone', '.drystone/stacks/dev', '.drystone/'],
  ['../state/', '../state/dev', '../state/'],
  ['file:///srv/state', '/srv/state/dev', 'file:///srv/state'],
  ['s3://acme', 's3://acme/dev', 's3://acme'],
  ['S3://acme//a/b/?region=eu-west-1', 's3://acme/a/b/dev', 's3://acme/a/b?region=eu-west-1'],
  ['azblob://state/shop?storage_account=acme', 'azblob://state/shop/dev', 'azblob://state/shop?storage_account=acme'],
  ['gs://acme/my shop', 'gs://acme/my shop/dev', 'gs://acme/my shop'],
  [
    'postgres://ann:hunter2@db:5433/infra/shop',
    'postgres://ann@db:5433/infra/shop/dev',
    'postgres://ann@db:5433/infra/shop',
  ],
  [
    'postgresql://db/infra?password=hunter2&sslmode=require',
    'postgresql://db/infra/dev',
    'postgresql://db/infra?sslmode=require',
  ],
])('%s keeps dev in %s', (setting, location, text) => {
  expect(place(setting)).toMatchObject({ store: { location }, text, shared: /^(s3|az|gs|pos)/i.test(setting) });
});

test('the parts of a database address are decoded', () => {
  expect(parseStoreAddress('postgres://a%40b:p@s:s%2F@[::1]:5433/my%20db/a/b')).toMatchObject({
    container: 'my db',
    folder: 'a/b',
    server: { user: 'a@b', password: 'p@s:s/', host: '::1', port: '5433' },
  });
});

test('a database address takes channel binding and a client certificate', () => {
  const { options } = parseStoreAddress('postgres://db/infra?channel_binding=require&sslcert=me.crt&sslkey=me.key');
  expect(options).toEqual({ channel_binding: 'require', sslcert: 'me.crt', sslkey: 'me.key' });
});

test.each([
  ['ftp://ann:hunter2@host/x', 'that kind of place'],
  ['host=db password=hunter2', 'that kind of place'],
  ['s3://', 'names no bucket'],
  ['s3:/acme', 'names no bucket'],
  ['s3://ac me', 'no bucket or container can have'],
  ['s3://key:hunter2@acme', 'holds a name or a key'],
  ['s3://acme/../other', 'folder name that cannot be used'],
  ['s3://acme/100%', 'not written as %25'],
  ['s3://acme?secret=hunter2', 'option that is unknown'],
  ['s3://acme?region=', 'unknown or empty'],
  ['s3://acme?encrypt=yes', 'must be true'],
  ['s3://acme?encrypt=false&kmsKey=alias/state', 'must be true'],
  ['s3://acme?endpoint=minio:9000', 'not a plain web address'],
  ['s3://acme?endpoint=https://ann:hunter2%40minio', 'not a plain web address'],
  ['azblob://state?endpoint=https://a.example?sig=hunter2', 'not a plain web address'],
  ['postgres://ann:hunter2@db', 'names no database'],
  ['postgres://ann:hunter2/infra', 'host or port'],
  ['postgres:/ann:hunter2@db/infra', 'cannot be read'],
  ['postgres://ann:12/hunter2@db/infra', 'cannot be read'],
  ['postgres://ann:12#hunter2@db/infra', 'cannot be read'],
  ['postgres://ann:12?hunter2@db/infra', 'cannot be read'],
])('%s is refused', async (setting, cause) => {
  const diagnostic = await refusal(() => place(setting));
  expect(diagnostic.message).toContain(cause);
  expect(JSON.stringify(diagnostic)).not.toContain('hunter2');
  if (setting.includes('hunter2')) expect(diagnostic.concealed).toBe(true);
});

test.each([
  ['s3://acme', { AWS_EC2_METADATA_DISABLED: 'true' }, 'no AWS credentials'],
  ['gs://acme', { METADATA_SERVER_DETECTION: 'none' }, 'no Google Cloud credentials were found'],
  ['azblob://state?account=acme', { AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential' }, 'no Azure credentials'],
])('%s without credentials is not an empty stack', async (setting, env, message) => {
  const { store } = place(setting, { ...env, HOME: tempFolder() });
  expect(await refusal(keysIn(store))).toMatchObject({
    code: 'no-credentials',
    message: expect.stringContaining(message),
  });
});

test('a broken Google key file is named and not quoted', async () => {
  const file = `${tempFolder({ 'key.json': '{ "private_key": hunter2' })}/key.json`;
  const diagnostic = await refusal(keysIn(place('gs://acme', { GOOGLE_APPLICATION_CREDENTIALS: file }).store));
  expect(diagnostic.message).toContain(`${file} does not hold a key or a sign-in`);
  expect(diagnostic.message).not.toContain('hunter2');
});
