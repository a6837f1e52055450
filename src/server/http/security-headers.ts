import helmet from '@fastify/helmet';
import type { FastifyInstance } from 'fastify';

/** No answer may run, load or be framed. The console's page replaces this policy with its own. */
export async function addSecurityHeaders(app: FastifyInstance): Promise<void> {
  await app.register(helmet, {
    contentSecurityPolicy: { useDefaults: false, directives: { defaultSrc: ["'none'"], frameAncestors: ["'none'"] } },
    xFrameOptions: { action: 'deny' },
    // With no-referrer, a browser may also withhold the Origin header, which writes are checked by.
    referrerPolicy: { policy: 'same-origin' },
    // Other hosts below the server's name are not ours to decide for.
    strictTransportSecurity: { includeSubDomains: false },
  });
}
