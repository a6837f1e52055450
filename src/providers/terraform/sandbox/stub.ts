/** The only server that a rehearsing provider can reach. It is its proxy too, and passes nothing on. */
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface StubRequest {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** The status, the content type and the body. Undefined refuses the request. */
export type StubAnswer = (request: StubRequest) => readonly [number, string, string] | undefined;

export interface Stub {
  /** Its host and port. */
  readonly address: string;
  /** Each is called whenever a request is refused. */
  readonly listeners: Set<() => void>;
  close(): void;
}

const REFUSAL = 'Refused by the sandbox';

export async function startStub(answer: StubAnswer | undefined): Promise<Stub> {
  const listeners = new Set<() => void>();
  const refuse = (): readonly [number, string, string] => {
    for (const listener of listeners) listener();
    return [403, 'application/json', JSON.stringify({ code: 'Forbidden', message: REFUSAL })];
  };
  const server = createServer((incoming, outgoing) => {
    const { url: path = '', headers } = incoming;
    const reply = (body: string): void => {
      // A request for a proxy has a whole address in place of a path.
      const [status, type, content] = (path.startsWith('/') && answer?.({ path, headers, body })) || refuse();
      outgoing.writeHead(status, { 'content-type': type }).end(content);
    };
    text(incoming).then(reply, () => outgoing.destroy());
  });
  server.on('connect', (_request, socket) => {
    socket.on('error', () => undefined).end(`HTTP/1.1 ${refuse()[0]} ${REFUSAL}\r\n\r\n`);
  });
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.unref().address() as AddressInfo;
  return { address: `127.0.0.1:${port}`, listeners, close: () => server.close().closeAllConnections() };
}
