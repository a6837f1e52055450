import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as httpRequest } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CreateAliasCommand, CreateKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { cloudKms } from '../secrets/key-emulators.js';
import { keysIn, secretProject, VALUE } from '../secrets/secret-project.js';
import { condaEnvironment } from '../support/conda.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { startMoto } from '../support/moto.js';
import { codesOf, failure } from '../support/project.js';

let moto: Awaited<ReturnType<typeof startMoto>>;
beforeAll(async () => void (moto = await startMoto()));
afterAll(() => moto.stop());

const clientOptions = () => ({ endpoint: moto.url, region: 'eu-west-1', forcePathStyle: true });
const envFor = (url: string) => ({
  AWS_ENDPOINT_URL: url,
  AWS_REGION: 'eu-west-1',
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'testing',
});

async function makeKey(alias: string) {
  const kms = new KMSClient(clientOptions());
  const { KeyMetadata } = await kms.send(new CreateKeyCommand({}));
  await kms.send(new CreateAliasCommand({ AliasName: `alias/${alias}`, TargetKeyId: KeyMetadata!.KeyId }));
  return KeyMetadata!;
}

test('AWS KMS is called once a run, by alias, id or ARN', async () => {
  const { Arn, KeyId } = await makeKey('counted');
  const counter = await countingProxy(moto.url);
  const project = secretProject('secrets: awskms://alias/counted\n', {}, envFor(counter.url));
  const stack = await project.open();
  await stack.config.set('apiKey', VALUE);
  await stack.up();
  await project.expectWhole({ AWS_REGION: 'us-east-2' });
  for (const name of [KeyId, Arn]) {
    project.editStack(/awskms:\/\/.*/, `awskms://${name}`);
    await project.expectWhole();
  }
  expect(counter.actions).toEqual(['GenerateDataKey', 'Decrypt', 'Decrypt', 'Decrypt', 'Decrypt']);
  expect([project.keys().length, JSON.stringify(readFiles(project.dir)).includes(VALUE)]).toEqual([1, false]);
});

test('a key that AWS does not have is named', async () => {
  const stack = await secretProject('secrets: awskms://alias/absent\n', {}, envFor(moto.url)).open();
  expect((await failure(stack.config.set('apiKey', VALUE))).diagnostics).toMatchObject([
    { code: 'no-key', message: expect.stringContaining('has no key alias/absent') },
  ]);
});

test('a stack in S3 is refused with a key file, and a teammate opens it after each rotation to KMS', async () => {
  await Promise.all([makeKey('first'), makeKey('second')]);
  await new S3Client(clientOptions()).send(
    new CreateBucketCommand({ Bucket: 'team-state', CreateBucketConfiguration: { LocationConstraint: 'eu-west-1' } }),
  );
  const project = secretProject('state: s3://team-state/shop\n', {}, envFor(moto.url));
  expect(codesOf(await failure(project.deploy()))).toEqual(['unsupported-setting']);

  await project.rotate('awskms://alias/first');
  await project.deploy();
  const before = keysIn(project.stackText());
  expect((await project.rotate('awskms://alias/second')).files).toBeGreaterThanOrEqual(2);
  expect(keysIn(project.stackText())).not.toEqual(before);
  await project.expectWhole({ HOME: tempFolder() });
});

test("what is sent to Cloud KMS, and what its emulator answers, is in Google's description of the service", async () => {
  const [file] = globSync('**/discovery_cache/documents/cloudkms.v1.json', {
    cwd: await condaEnvironment(),
    absolute: true,
    followSymbolicLinks: false,
  });
  const { resources, schemas } = JSON.parse(readFileSync(file!, 'utf8'));
  const { methods } = resources.projects.resources.locations.resources.keyRings.resources.cryptoKeys;
  const service = await cloudKms();
  await secretProject(`secrets: ${service.address()}\n`).deploy();

  const seen = new Set<string>();
  for (const { path, request, reply } of service.calls) {
    const [, name = '', verb = ''] = /^\/v1\/(.*):(\w+)$/.exec(path)!;
    const method = methods[verb];
    seen.add(verb);
    expect([method.httpMethod, method.path]).toEqual(['POST', `v1/{+name}:${verb}`]);
    expect(name).toMatch(new RegExp(method.parameters.name.pattern));
    expect(Object.keys(schemas[method.request.$ref].properties)).toEqual(expect.arrayContaining(Object.keys(request)));
    expect(Object.keys(schemas[method.response.$ref].properties)).toEqual(expect.arrayContaining(Object.keys(reply)));
  }
  expect([...seen]).toEqual(['encrypt', 'decrypt']);
});

async function countingProxy(target: string) {
  const actions: string[] = [];
  const server = createServer((incoming, outgoing) => {
    actions.push(String(incoming.headers['x-amz-target']).replace('TrentService.', ''));
    const passed = httpRequest(target, { method: incoming.method, headers: incoming.headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(passed);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, actions };
}
