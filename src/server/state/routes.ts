import { route, type Route } from '../http/route.js';
import { Done, IN_STACK, STACK_URL } from '../http/schemas.js';
import { lockStack } from '../stacks/stacks.js';
import { deleteStack } from './delete-stack.js';
import { FILE_ROUTES } from './file-routes.js';
import { KEY_ROUTES } from './key-routes.js';
import { VIEW_ROUTES } from './view-routes.js';

const DELETE_STACK = route({
  method: 'DELETE',
  url: STACK_URL,
  summary: 'Delete a stack that holds no resources, with its history, runs and settings',
  access: 'administer',
  params: IN_STACK,
  response: Done,
  handle: ({ server, actor, params }) =>
    server.change(async (tx) => {
      await deleteStack(server, tx, actor, await lockStack(tx, params));
      return {};
    }),
});

export const STATE_ROUTES: readonly Route[] = [...FILE_ROUTES, ...KEY_ROUTES, ...VIEW_ROUTES, DELETE_STACK];
