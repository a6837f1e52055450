// A proxy on loopback that opens no connection: it hands every tunnel to an HTTPS mock in this process.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { onTestFinished, vi } from 'vitest';
import { tempFolder } from '../support/folder.js';

export interface MockRequest {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}
/** An object is sent as JSON, and text as XML. */
export type MockReply = [status: number, body: object | string] | 'hang up';

export function selfSigned(hosts: string[]) {
  const folder = tempFolder();
  const command = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=mock -keyout key -out cert -addext';
  const names = `subjectAltName=${hosts.map((host) => `DNS:${host}`).join()}`;
  execFileSync('openssl', [...command.split(' '), names], { cwd: folder, stdio: 'pipe' });
  return { key: readFileSync(join(folder, 'key'), 'utf8'), cert: readFileSync(join(folder, 'cert'), 'utf8') };
}

const certificates = new Map<string, ReturnType<typeof selfSigned>>();

export async function mockBehindProxy(hosts: string[], answer: (request: MockRequest) => MockReply) {
  const certificate = certificates.get(hosts.join()) ?? selfSigned(hosts);
  certificates.set(hosts.join(), certificate);
  const { createSecureContext } = tls;
  const trust = vi.spyOn(tls, 'createSecureContext');
  trust.mockImplementation((options) => createSecureContext({ ...options, ca: certificate.cert }));

  const requests: MockRequest[] = [];
  const mock = createTlsServer(certificate, (incoming, response) => {
    void text(incoming).then((body) => {
      const { method = '', headers } = incoming;
      const request = { method, headers, body, url: new URL(`https://${headers.host}${incoming.url}`) };
      requests.push(request);
      const reply = answer(request);
      if (reply === 'hang up') return void response.destroy();
      const [status, content] = reply;
      const isXml = typeof content === 'string';
      response.writeHead(status, {
        'content-type': isXml ? 'application/xml' : 'application/json',
        connection: 'close',
      });
      response.end(isXml ? content : JSON.stringify(content));
    });
  });
  const proxy = createServer().on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    mock.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    trust.mockRestore();
    proxy.close();
  });
  return {
    env: { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` },
    requestsTo: (host: string) => requests.filter(({ url }) => url.host === host),
  };
}

/** Names a proxy in `process.env` that drops every connection. Gives a spy that is called for each. */
export async function decoyProxy() {
  const drop = vi.fn((socket: Socket) => socket.destroy());
  const proxy = createServer().on('connection', drop);
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('HTTPS_PROXY', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    proxy.close();
  });
  return drop;
}

/** Gives a function that moves `Date` forward. Timers keep running in real time. */
export function movableClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  return (minutes: number) => vi.setSystemTime(Date.now() + minutes * 60_000);
}
