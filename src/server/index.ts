/** The team server. Nothing else imports this folder, so its libraries load only when it starts. */
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import Fastify from 'fastify';
import { serveConsole } from './console/serve.js';
import { ROUTES, TASKS } from './features.js';
import { addRoutes } from './http/app.js';
import type { Route } from './http/route.js';
import { addSecurityHeaders } from './http/security-headers.js';
import { checkAddresses, keepCertificateFresh, listen, readCertificate } from './operations/listen.js';
import { logSettings } from './operations/log.js';
import { countRequests, METRICS_ROUTE } from './operations/metrics.js';
import { unlist } from './operations/running-servers.js';
import type { ServerOptions } from './options.js';
import { DEMO_ROUTES } from './people/demo-routes.js';
import { ssoSettings } from './people/sso.js';
import type { Server } from './server.js';
import { Signals } from './signals.js';
import { openStorage } from './storage.js';

export { adminToken } from './access/admin-token.js';
export { backUp } from './backup/back-up.js';
export { restoreBackup } from './backup/restore.js';
export { rotateMasterKey } from './operations/rotate-key.js';
export type { ServerOptions } from './options.js';

/** How long a closing server waits for the requests that are under way. */
const DRAIN_MS = 5000;

export interface RunningServer {
  readonly server: Server;
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  // A mistake in these stops the server now, and not someone's sign-in later.
  ssoSettings(options.env);
  checkAddresses(options);
  const certificate = readCertificate(options);
  const storage = await openStorage(options);
  const trustProxy = options.trustProxy?.join(',') ?? false;
  const app = Fastify({ ...logSettings(options), trustProxy, ...(certificate && { https: certificate }) });
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const server: Server = {
    ...storage,
    id: randomUUID(),
    options,
    signals: new Signals(),
    log: app.log,
    respond(request, response) {
      // No proxy stands before that listener, even if one on this computer is trusted.
      delete request.headers['x-forwarded-for'];
      app.routing(request, response);
    },
    closing: closing.signal,
    get url() {
      return options.url === undefined ? app.listeningOrigin : new URL(options.url).origin;
    },
  };
  try {
    await addSecurityHeaders(app);
    countRequests(app);
    const isOpened = (one: Route): boolean => one === METRICS_ROUTE && options.publicMetrics === true;
    const routes = options.demo ? [...ROUTES, ...DEMO_ROUTES] : ROUTES;
    await addRoutes(
      app,
      server,
      routes.map((one) => (isOpened(one) ? { ...one, access: 'public' } : one)),
    );
    await serveConsole(app);
    await listen(app, options);
  } catch (thrown) {
    await storage.close();
    throw thrown;
  }
  const tasks = TASKS.map((task) => task(server));
  if (certificate) tasks.push(keepCertificateFresh(server, app));
  return {
    server,
    async close() {
      closing.abort();
      await Promise.all(tasks);
      const timer = setTimeout(() => app.server.closeAllConnections(), DRAIN_MS);
      await app.close();
      clearTimeout(timer);
      await unlist(server);
      await storage.close();
    },
  };
}
