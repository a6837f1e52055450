import { afterAll, beforeAll, expect, test } from 'vitest';
import { storeConformance } from '../state/store-conformance.js';
import { keysIn, open, put, refusal, run } from '../state/support.js';
import { behindProxy, httpFaults } from './stores/http-faults.js';
import { s3Place, storeAt, type Place } from './stores/places.js';

let place: Place;
beforeAll(async () => {
  place = await s3Place();
});
afterAll(() => place.stop());

storeConformance((stack) => storeAt(place.setting(), stack, place.env));
httpFaults(() => place, { busy: 503, written: { status: 200 } });

const s3Error = (status: number, code: string) => ({
  status,
  body: `<Error><Code>${code}</Code><Message>No: dummy-secret</Message></Error>`,
});

test('a listing goes on past its first page', async () => {
  const { proxy, store } = await behindProxy(place);
  for (const name of '12345') await store.create(`a/${name}`, '');
  let pages = 0;
  proxy.fault = (request) => {
    request.url += `&max-keys=2`;
    pages++;
    return undefined;
  };
  expect([await store.list('a'), pages]).toEqual(['12345'.split(''), 3]);
});

test('a server that drops or rejects If-None-Match is refused', async () => {
  const { proxy, make } = await behindProxy(place);
  proxy.fault = ({ headers }) => void Reflect.deleteProperty(headers, 'if-none-match');
  expect((await refusal(open(make()))).message).toContain('does not honour conditional writes');
  proxy.fault = ({ headers }) => (headers['if-none-match'] ? s3Error(501, 'NotImplemented') : undefined);
  expect((await refusal(open(make()))).message).toContain('does not honour conditional writes');
  expect(await make().paths()).toEqual([]);
});

test('a conflict between two conditional writes is tried again', async () => {
  const { proxy, store } = await behindProxy(place);
  let conflicts = 1;
  proxy.fault = ({ url }) =>
    url!.includes('a/b') && conflicts-- > 0 ? s3Error(409, 'ConditionalRequestConflict') : undefined;
  expect(await store.create('a/b', 'text')).toBe(true);
});

test('keys that are refused are not repeated', async () => {
  const { proxy, store } = await behindProxy(place);
  proxy.fault = () => s3Error(403, 'InvalidAccessKeyId');
  expect(await refusal(keysIn(store))).toMatchObject({
    code: 'no-credentials',
    message: expect.stringContaining('not accepted (No: [secret])'),
  });
});

test('the endpoint, region and keys come from the environment that is handed in', async () => {
  const { proxy } = await behindProxy(place);
  const signers = new Set<string | undefined>();
  proxy.fault = ({ headers }) =>
    void signers.add(/Credential=(\w+)\/\d+\/([\w-]+)/.exec(headers.authorization!)?.slice(1).join(' '));
  await run(
    storeAt('s3://state', 'top', { ...place.env, AWS_ENDPOINT_URL_S3: proxy.url, AWS_REGION: 'eu-west-2' }),
    put('a'),
  );
  expect(await keysIn(storeAt('s3://state', 'top', { AWS_ENDPOINT_URL: proxy.url }))).toEqual(['a']);
  expect([...signers]).toEqual(['dummy eu-west-2', 'none us-east-1']);
});

test.each([
  ['in one request', undefined, 0],
  ['one by one where that request is unknown', s3Error(501, 'NotImplemented'), 41],
  [
    'one by one after it has failed for some',
    { status: 200, body: '<DeleteResult><Error></Error></DeleteResult>' },
    41,
  ],
])('a long journal is removed %s', async (_how, answer, singly) => {
  const { proxy, store } = await behindProxy(place);
  let deletes = 0;
  proxy.fault = ({ method, url }) => {
    deletes += Number(method === 'DELETE' && url!.includes('/journal/'));
    return method === 'POST' ? answer : undefined;
  };
  await run(store, ...Array.from({ length: 40 }, (_, index) => put(`r${index}`)));
  expect([deletes, (await store.list('journal')).length, (await keysIn(store)).length]).toEqual([singly, 1, 40]);
});
