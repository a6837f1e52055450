// What an update keeps although no property stands for it, against moto.
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3, type LifecycleRule } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { awsProject, resource } from '../stdlib/aws/aws-project.js';
import { startMoto } from '../support/moto.js';
import { failure } from '../support/project.js';

let moto: Awaited<ReturnType<typeof startMoto>>;
const settings = () => ({ endpoint: moto.url, region: 'us-east-1', forcePathStyle: true });
beforeAll(async () => void (moto = await startMoto()));
beforeEach(async () => void (await fetch(`${moto.url}/moto-api/reset`, { method: 'POST' })));
afterAll(() => moto?.stop());

const Bucket = 'files';
const SETTLED = { changes: [], drift: [] };
const bytes = (text: string) => new TextEncoder().encode(text);

test('an item keeps its sets, bytes and long numbers, also where they are edited', async () => {
  const { up, prod, write } = await awsProject(moto.url);
  const dynamo = new DynamoDB(settings());
  const orders = resource('dynamodb:Table', { name: 'orders', partitionKey: { name: 'id' } });
  await up({ orders });
  const at = { TableName: 'orders', Key: { id: { S: 'a' } } };
  const real = {
    ...at.Key,
    colours: { SS: ['blue', 'red'] },
    sizes: { NS: ['1', '2'] },
    logo: { B: bytes('hi') },
    serial: { N: '12345678901234567891' },
    nested: { M: { list: { L: [{ BS: [bytes('hi')] }] } } },
  };
  await dynamo.putItem({ TableName: 'orders', Item: { ...real, price: { N: '5' } } });
  const shown = {
    colours: ['blue', 'red'],
    sizes: [1, 2],
    logo: 'aGk=',
    serial: '12345678901234567891',
    nested: { list: [['aGk=']] },
  };
  const program = (attributes: object) => ({
    orders,
    item: resource('dynamodb:Item', { table: 'orders', key: { id: 'a' }, attributes }, { import: 'orders/a' }),
  });
  await up(program({ ...shown, price: 6 }));
  expect((await dynamo.getItem(at)).Item).toEqual({ ...real, price: { N: '6' } });

  const edited = {
    colours: ['red', 'green'],
    sizes: [3],
    logo: 'eW8=',
    serial: '12345678901234567892',
    nested: { list: ['first', ['aGk=']] },
  };
  write(program(edited));
  const plan = await prod.preview();
  await dynamo.putItem({ TableName: 'orders', Item: { ...real, price: { N: '6' }, visits: { N: '1' } } });
  await prod.up({ plan });
  expect((await dynamo.getItem(at)).Item).toEqual({
    ...at.Key,
    colours: { SS: ['red', 'green'] },
    sizes: { NS: ['3'] },
    logo: { B: bytes('yo') },
    serial: { N: '12345678901234567892' },
    nested: { M: { list: { L: [{ S: 'first' }, { BS: [bytes('hi')] }] } } },
    visits: { N: '1' },
  });
  await prod.up();
  expect(await prod.preview()).toMatchObject(SETTLED);
  expect((await failure(up(program({ ...edited, colours: [] })))).message).toContain('is stored as a set of text');
});

test('lifecycle rules keep their fixed dates, and are not widened over one', async () => {
  const { up, prod } = await awsProject(moto.url);
  const s3 = new S3(settings());
  await s3.createBucket({ Bucket });
  const rule = (ID: string, actions: Partial<LifecycleRule>): LifecycleRule => ({
    ID,
    Status: 'Enabled',
    Filter: { Prefix: `${ID}/` },
    ...actions,
  });
  const Expiration = { Date: new Date('2040-01-01') };
  const dated = [
    rule('mixed', { Expiration, NoncurrentVersionExpiration: { NoncurrentDays: 5 } }),
    rule('dated', { Expiration, Transitions: [{ Date: new Date('2035-01-01'), StorageClass: 'GLACIER' }] }),
  ];
  const Rules = [rule('logs', { Expiration: { Days: 30 } }), ...dated];
  await s3.putBucketLifecycleConfiguration({ Bucket, LifecycleConfiguration: { Rules } });
  const rules = async () => (await s3.getBucketLifecycleConfiguration({ Bucket })).Rules;
  const program = (...lifecycleRules: object[]) => ({
    files: resource('s3:Bucket', { name: Bucket, lifecycleRules }, { import: Bucket }),
  });
  const mixed = { name: 'mixed', prefix: 'mixed/', deleteOldVersionsAfterDays: 5 };

  await up(program({ name: 'logs', prefix: 'logs/', expireAfterDays: 60 }, mixed));
  expect(await rules()).toMatchObject([rule('logs', { Expiration: { Days: 60 } }), ...dated]);
  expect(await prod.preview()).toMatchObject(SETTLED);
  const widened = program({ name: 'mixed', abortUploadsAfterDays: 7 });
  expect((await failure(up(widened))).message).toContain('also deletes objects from 2040-01-01');
  await up(program());
  expect(await rules()).toMatchObject(dated.slice(1));
});

test('a website keeps its routing rules', async () => {
  const { up } = await awsProject(moto.url);
  const s3 = new S3(settings());
  await up({ files: resource('s3:Bucket', { name: Bucket, website: {} }) });
  const RoutingRules = [{ Condition: { KeyPrefixEquals: 'old/' }, Redirect: { ReplaceKeyPrefixWith: 'new/' } }];
  await s3.putBucketWebsite({
    Bucket,
    WebsiteConfiguration: { IndexDocument: { Suffix: 'index.html' }, RoutingRules },
  });
  await up({ files: resource('s3:Bucket', { name: Bucket, website: { errorDocument: '404.html' } }) });
  expect(await s3.getBucketWebsite({ Bucket })).toMatchObject({ ErrorDocument: { Key: '404.html' }, RoutingRules });
});

test('an object keeps its storage class, key, headers and access list', async () => {
  const { up, prod } = await awsProject(moto.url);
  const s3 = new S3(settings());
  await s3.createBucket({ Bucket });
  const at = { Bucket, Key: 'page.txt' };
  const kept = {
    StorageClass: 'STANDARD_IA',
    ServerSideEncryption: 'aws:kms',
    SSEKMSKeyId: 'arn:aws:kms:us-east-1:123456789012:key/own',
    WebsiteRedirectLocation: '/other.txt',
    ContentLanguage: 'de',
    Expires: new Date('2040-01-01'),
  } as const;
  await s3.putObject({ ...at, ...kept, Body: 'one', ACL: 'public-read' });
  const { Grants } = await s3.getObjectAcl(at);
  await up({
    page: resource('s3:Object', { bucket: Bucket, key: at.Key, content: 'three' }, { import: 'files/page.txt' }),
  });
  expect(await s3.headObject(at)).toMatchObject({ ...kept, ContentLength: 5 });
  const holders = (grants = Grants) =>
    grants!.map(({ Grantee, Permission }) => `${Grantee?.ID ?? Grantee?.URI} ${Permission}`).sort();
  expect(holders((await s3.getObjectAcl(at)).Grants)).toEqual(holders());
  expect(await prod.preview()).toMatchObject(SETTLED);
});

test('a secret that holds bytes goes on holding bytes', async () => {
  const { up, prod } = await awsProject(moto.url);
  const secrets = new SecretsManager(settings());
  await secrets.createSecret({ Name: 'key', SecretBinary: bytes('first') });
  await up({ key: resource('secretsmanager:Secret', { name: 'key', value: btoa('second') }, { import: 'key' }) });
  expect((await secrets.getSecretValue({ SecretId: 'key' })).SecretBinary).toEqual(bytes('second'));
  expect(await prod.preview()).toMatchObject(SETTLED);
});
