import Type from 'typebox';
import { Refusal } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Described, Fields } from '../http/schemas.js';
import { keyRows } from '../vault.js';

export const STATUS_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/healthz',
    summary: 'Check that the server can reach its database, and has its newest key',
    access: 'public',
    response: Fields({ status: Type.Literal('ok') }),
    async handle({ server }) {
      const keys = await keyRows(server.db).catch((err: unknown) => {
        server.log.error({ err }, 'the database does not answer');
        throw new Refusal(503, 'unavailable', 'the database does not answer');
      });
      if (keys.length !== server.vault.version) {
        throw new Refusal(
          503,
          'unavailable',
          'the master key has been replaced',
          'Restart the server with the new one.',
        );
      }
      return { status: 'ok' as const };
    },
  }),
  route({
    method: 'GET',
    url: '/api/openapi.json',
    summary: 'Get the description of this API',
    access: 'public',
    response: Described<object>('An OpenAPI 3.1 document'),
    handle: ({ request }) => Promise.resolve(request.server.swagger()),
  }),
];
