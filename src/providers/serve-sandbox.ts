import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../core/diagnostic.js';
import type { Emulator, SandboxRequest, SandboxResponse, SandboxStorage } from '../plugin/sandbox.js';

export { memoryStorage } from './memory-storage.js';

/** `throttle` refuses a request before it has any effect. `lose-reply` cuts the connection after its effect. */
export type Fault = 'throttle' | 'lose-reply';

export interface SandboxOptions {
  /** Picks the fault, if any, for each request. */
  readonly fault?: ((request: SandboxRequest) => Fault | undefined) | undefined;
  /** Sees each request with the emulator's response, also one that is then lost. */
  readonly observe?: ((request: SandboxRequest, response: SandboxResponse, fault?: Fault) => void) | undefined;
}

export interface ServedSandbox {
  /** Such as `http://127.0.0.1:41234`, without a slash at the end. */
  readonly url: string;
  close(): Promise<void>;
}

async function readRequest(incoming: IncomingMessage, origin: string): Promise<SandboxRequest> {
  const chunks: Buffer[] = [];
  for await (const chunk of incoming) chunks.push(chunk as Buffer);
  // A proxy is sent the whole address. Joining as text keeps a path that starts with `//` from naming a host.
  const target = (incoming.url ?? '/').replace(/^https?:\/\/[^/]*/, '').replace(/^(?!\/)/, '/');
  const headers = Object.entries(incoming.headers).map(([name, value]) => [name, [value].flat().join(', ')] as const);
  return {
    method: incoming.method ?? 'GET',
    url: new URL(origin + target),
    rawPath: target.replace(/\?.*$/s, ''),
    headers: Object.fromEntries(headers),
    body: Buffer.concat(chunks),
  };
}

function crashed(thrown: unknown): SandboxResponse {
  const body = `The sandbox's emulator failed: ${messageOf(thrown)}`;
  return { status: 500, headers: { 'content-type': 'text/plain; charset=utf-8' }, body };
}

function send(outgoing: ServerResponse, { status, headers = {}, body }: SandboxResponse): void {
  outgoing.statusCode = status;
  for (const [name, value] of Object.entries(headers)) outgoing.setHeader(name, value);
  outgoing.end(body);
}

/** Serves an emulator on loopback. It never keeps the process alive: only a client that waits for it does. */
export async function serveSandbox(
  emulator: Emulator,
  storage: SandboxStorage & { flush?(): Promise<void> },
  options: SandboxOptions = {},
): Promise<ServedSandbox> {
  const respond = async (request: SandboxRequest, fault: Fault | undefined): Promise<SandboxResponse> => {
    try {
      const response =
        (fault === 'throttle' ? emulator.throttle?.(request) : undefined) ?? (await emulator.handle(request, storage));
      await storage.flush?.();
      return response;
    } catch (thrown) {
      return crashed(thrown);
    }
  };
  const exchange = async (incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> => {
    const request = await readRequest(incoming, url);
    const picked = options.fault?.(request);
    const fault = picked === 'throttle' && !emulator.throttle ? undefined : picked;
    const response = await respond(request, fault);
    options.observe?.(request, response, fault);
    if (fault === 'lose-reply') incoming.socket.destroy();
    else send(outgoing, response);
  };

  const server = createServer((incoming, outgoing) => {
    exchange(incoming, outgoing).catch((thrown: unknown) => {
      if (outgoing.headersSent) outgoing.destroy();
      else send(outgoing, crashed(thrown));
    });
  });
  // Closing an idle connection races with a client that reuses it, which would look like a lost reply.
  server.keepAliveTimeout = 0;
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.unref().address() as AddressInfo).port}`;

  return {
    url,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
