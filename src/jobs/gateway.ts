/**
 * The only way out for an isolated job that is not trusted. Such a job could otherwise take the cloud identity of the
 * runner's computer, or reach the database. Plain requests go to the team server, and tunnels to public addresses.
 */
import { createServer, request as requestHttp, type IncomingMessage, type Server } from 'node:http';
import { request as requestHttps } from 'node:https';
import { connect } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { allowedAddress } from '../cloud/address-guard.js';

async function tunnel({ url }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
  client.on('error', () => {});
  try {
    const { hostname, port } = new URL(`https://${url}`);
    const target = connect(Number(port || 443), await allowedAddress(hostname, []));
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    target.write(head);
    pipeline(client, target, client, () => {});
  } catch {
    client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  }
}

export function openGateway(socket: string, serverUrl: string): Server {
  const origin = new URL(serverUrl);
  const send = origin.protocol === 'https:' ? requestHttps : requestHttp;
  const gateway = createServer((request, response) => {
    const { method, url: path = '', headers } = request;
    if (!path.startsWith('/api/')) return void response.writeHead(403).end();
    const onward = send(origin, { method, path, headers: { ...headers, host: origin.host } }, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {}),
    );
    request.pipe(onward).on('error', () => response.destroy());
  });
  // A job that cannot use it fails, and says so.
  gateway.on('error', () => {});
  return gateway.on('connect', (request, client, head) => void tunnel(request, client, head)).listen(socket);
}
