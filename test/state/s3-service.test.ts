import { expect, test } from 'vitest';
import { envWith, KEYS, ROLE, store, stsError, stubAws, stubProxy } from '../cloud/aws/stubs.js';
import { refusal } from './support.js';

const KEY = 'arn:aws:kms:eu-west-1:111111111111:alias/state';
const ENCRYPTION = 'x-amz-server-side-encryption';

test.each([
  ['', undefined, undefined],
  ['?encrypt=false', undefined, undefined],
  ['?encrypt=true', 'AES256', undefined],
  [`?kmsKey=${KEY}`, 'aws:kms', KEY],
])('the options "%s" set the encryption of every write', async (options, algorithm, key) => {
  const { url, requests } = await stubAws();
  const state = store(envWith({ AWS_ENDPOINT_URL: url }), options);
  await state.create('a', 'text');
  await state.replace('a', 'text');
  const writes = requests.filter(({ action }) => action === 'PUT');
  const sent = writes.map(({ headers }) => [headers[ENCRYPTION], headers[`${ENCRYPTION}-aws-kms-key-id`]]);
  // The first two writes test whether the server honours conditions.
  expect(sent).toEqual(Array.from({ length: 4 }, () => [algorithm, key]));
});

test('a denied write names the encryption options and the KMS permissions', async () => {
  const { url } = await stubAws(() => [403, '<Error><Code>AccessDenied</Code></Error>']);
  const { hint } = await refusal(store(envWith({ AWS_ENDPOINT_URL: url })).create('a', 'text'));
  expect(hint).toMatch(/kms:GenerateDataKey.*\?encrypt=true or \?kmsKey=/);
});

test.each([
  [301, 'PermanentRedirect'],
  [400, 'AuthorizationHeaderMalformed'],
])('the region that a %i names is kept', async (status, code) => {
  const { url, requests } = await stubAws(({ signer }) =>
    signer?.endsWith('eu-west-2')
      ? undefined
      : [status, `<Error><Code>${code}</Code></Error>`, { 'x-amz-bucket-region': 'eu-west-2' }],
  );
  const state = store(envWith({ AWS_ENDPOINT_URL: url }));
  await state.paths();
  await state.paths();
  expect(requests.map(({ signer }) => signer)).toEqual(['none us-east-1', 'none eu-west-2', 'none eu-west-2']);
});

test('a fault of STS that outlasts its own retries is retried by the store', async () => {
  let faults = 3;
  const { url } = await stubAws(() => (faults-- > 0 ? stsError(500, 'InternalFailure') : undefined));
  const base = '[profile base]\naws_access_key_id = a\naws_secret_access_key = b\n';
  const config = `${base}[default]\nrole_arn = ${ROLE}\nsource_profile = base\nendpoint_url = ${url}\n`;
  expect(await store(envWith({}, config)).paths()).toEqual([]);
});

test('the state is read and written through a proxy', async () => {
  const { port, requests } = await stubAws();
  const proxy = await stubProxy(port);
  const state = store(envWith({ ...KEYS, HTTP_PROXY: proxy.url }), '?endpoint=http://s3.invalid');
  expect([await state.create('a', 'text'), await state.paths()]).toEqual([true, []]);
  expect([proxy.tunnels[0], requests.at(-1)?.headers.host]).toEqual(['s3.invalid:80', 's3.invalid']);
});
