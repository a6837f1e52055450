// A server on loopback that answers the first message of the PostgreSQL protocol and no more.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { postgresService } from '../../src/state/stores/postgres-service.js';
import { remoteStore } from '../../src/state/stores/remote-store.js';
import { parseStoreAddress } from '../../src/state/stores/store-address.js';
import { refusal } from './support.js';

function packet(type: string, body: string) {
  const header = Buffer.from(`${type}\0\0\0\0`);
  header.writeUInt32BE(body.length + 4, 1);
  return Buffer.concat([header, Buffer.from(body)]);
}

async function serve(answer: Buffer, options = '') {
  const seen = { connections: 0, afterStartup: '' };
  const server = createServer((socket) => {
    seen.connections++;
    socket.on('error', () => undefined);
    socket.once('data', () => socket.on('data', (bytes) => (seen.afterStartup += String(bytes))).write(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const address = parseStoreAddress(`postgres://ann@127.0.0.1:${port}/state?sslmode=disable${options}`);
  return { seen, store: remoteStore(address, 'dev', { PGPASSWORD: 'dummy' }) };
}

test.each([
  ['SASL authentication failed', 'the credentials were not accepted'],
  ['password authentication failed', 'the credentials were not accepted'],
  ['no such database: state', 'there is no database named state'],
  ['bouncer config error', 'cannot be read: bouncer config error'],
])('the PgBouncer refusal "%s" is explained after one try', async (said, explained) => {
  const { seen, store } = await serve(packet('E', `SFATAL\0C08P01\0M${said}\0\0`));
  expect((await refusal(store.read('a'))).message).toContain(explained);
  expect(seen.connections).toBe(1);
});

test.each([
  ['no more connections allowed (max_client_conn)', 'throttled'],
  ['server conn crashed?', 'unreachable'],
])('the PgBouncer error "%s" counts as %s', (message, trouble) => {
  const service = postgresService(parseStoreAddress('postgres://ann@localhost/state'), {});
  expect(service.troubleOf(Object.assign(new Error(message), { code: '08P01' }))).toBe(trouble);
});

test.each([
  ['a plain password', packet('R', '\0\0\0\x03')],
  ['an MD5 password', packet('R', '\0\0\0\x05salt')],
  ['SCRAM without binding', packet('R', '\0\0\0\x0aSCRAM-SHA-256\0\0')],
  ['no password', Buffer.concat([packet('R', '\0\0\0\0'), packet('Z', 'I')])],
])('with channel_binding=require, a server that asks for %s is sent nothing', async (_name, answer) => {
  const { seen, store } = await serve(answer, '&channel_binding=require');
  expect((await refusal(store.read('a'))).message).toContain('did not use channel binding');
  expect(seen).toEqual({ connections: 1, afterStartup: '' });
});

test.each([
  ['&channel_binding=yes', 'the channel_binding for'],
  ['&sslcert=client.crt', 'lacks sslkey'],
])('%s is a mistake', async (options, message) => {
  const { store } = await serve(Buffer.alloc(0), options);
  expect((await refusal(store.read('a'))).message).toContain(message);
});
