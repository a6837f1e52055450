/** The team server. Nothing else imports this folder, so its libraries load only when it starts. */
import { setMaxListeners } from 'node:events';
import Fastify, { type FastifyRequest } from 'fastify';
import { serveConsole } from './console/serve.js';
import { ROUTES, TASKS } from './features.js';
import { addRoutes } from './http/app.js';
import { addSecurityHeaders } from './http/security-headers.js';
import type { ServerOptions } from './options.js';
import { ssoSettings } from './people/sso.js';
import type { Server } from './server.js';
import { Signals } from './signals.js';
import { openStorage } from './storage.js';

export { adminToken } from './access/admin-token.js';
export type { ServerOptions } from './options.js';

export interface RunningServer {
  readonly server: Server;
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  // A mistake in these stops the server now, and not someone's sign-in later.
  ssoSettings(options.env);
  const storage = await openStorage(options);
  // A query may hold a one-time code.
  const serializers = { req: ({ method, url, ip }: FastifyRequest) => ({ method, path: url.split('?')[0], ip }) };
  const app = Fastify({ logger: options.log ? { stream: { write: options.log }, serializers } : false });
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const server: Server = {
    ...storage,
    options,
    signals: new Signals(),
    log: app.log,
    respond: (request, response) => app.routing(request, response),
    closing: closing.signal,
    get url() {
      return options.url === undefined ? app.listeningOrigin : new URL(options.url).origin;
    },
  };
  try {
    await addSecurityHeaders(app);
    await addRoutes(app, server, ROUTES);
    await serveConsole(app);
    await app.listen({ port: options.port, host: options.host ?? '127.0.0.1' });
  } catch (thrown) {
    await storage.close();
    throw thrown;
  }
  const tasks = TASKS.map((task) => task(server));
  return {
    server,
    async close() {
      closing.abort();
      await Promise.all(tasks);
      await app.close();
      await storage.close();
    },
  };
}
