import Type from 'typebox';
import { route, type Route } from '../http/route.js';
import { Described, Fields } from '../http/schemas.js';

export const STATUS_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/healthz',
    summary: 'Check that the server can reach its database',
    access: 'public',
    response: Fields({ status: Type.Literal('ok') }),
    async handle({ server }) {
      await server.db.selectFrom('migrations').select('version').execute();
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
