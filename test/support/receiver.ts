import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}
type Answer = { status?: number; headers?: Record<string, string>; body?: string };

/** An HTTP server on loopback that records its requests. Call `stop` when done. */
export async function startReceiver(answer: (request: Received) => Answer | Promise<Answer>) {
  const received: Received[] = [];
  async function respond(request: IncomingMessage, response: ServerResponse) {
    const one = { path: request.url ?? '', headers: request.headers, body: await text(request) };
    received.push(one);
    const failed = (thrown: unknown): Answer => ({ status: 403, body: String(thrown) });
    const { status = 200, headers, body } = await Promise.resolve(one).then(answer).catch(failed);
    response.writeHead(status, headers).end(body);
  }
  const server = createServer((request, response) => void respond(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  return { url: `http://127.0.0.1:${port}`, port, received, stop };
}
