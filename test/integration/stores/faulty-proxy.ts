import { once } from 'node:events';
import { createServer, request as send, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** `cut` drops a request, `lose-reply` drops its answer, and a status is given in place of the server's. */
export type Fault = 'cut' | 'lose-reply' | { status: number; body?: string; headers?: Record<string, string> };

/** Stands in front of a server on loopback until the running test ends. `fault` may also change a request. */
export async function faultyProxy(target: string) {
  const proxy = {
    url: '',
    connections: 0,
    fault: (() => undefined) as (request: IncomingMessage) => Fault | undefined,
  };
  const server = createServer((request, response) => {
    const relay = async () => {
      const body = await buffer(request);
      const fault = proxy.fault(request);
      if (fault === 'cut') return response.destroy();
      if (typeof fault === 'object') return response.writeHead(fault.status, fault.headers).end(fault.body);
      const onward = send(target + request.url, { method: request.method, headers: request.headers, agent: false });
      const [reply] = (await once(onward.end(body), 'response')) as [IncomingMessage];
      const answer = await buffer(reply);
      if (fault === 'lose-reply') return response.destroy();
      return response.writeHead(reply.statusCode!, { ...reply.headers, connection: 'keep-alive' }).end(answer);
    };
    relay().catch(() => response.destroy());
  });
  // Never closing an idle connection shows up a client that would wait for that.
  server.keepAliveTimeout = 0;
  server.on('connection', () => proxy.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return proxy;
}
