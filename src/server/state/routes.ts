import { holdsResources } from '../../state/index.js';
import { audit } from '../audit/record.js';
import { ACTIVE_STATUSES } from '../database/run-tables.js';
import { conflict } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Done, IN_STACK, STACK_URL } from '../http/schemas.js';
import { lockStack } from '../stacks/stacks.js';
import { retireWebhooks } from '../webhooks/queue-event.js';
import { FILE_ROUTES } from './file-routes.js';
import { isLocked } from './files.js';
import { KEY_ROUTES } from './key-routes.js';
import { readStackState } from './read-stack-state.js';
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
      const { id } = await lockStack(tx, params);
      const active = tx
        .selectFrom('runs')
        .select('number')
        .where('stack', '=', id)
        .where('status', 'in', ACTIVE_STATUSES);
      const run = await active.executeTakeFirst();
      if (run) throw conflict(`run ${run.number} of the stack ${id} has not ended`, 'Wait for it, or cancel it.');
      if (await isLocked(server, tx, id)) throw conflict(`a command is using the stack ${id}`, 'Wait for it to end.');
      if (holdsResources(await readStackState(tx, id))) {
        throw conflict(
          `the stack ${id} still holds resources`,
          'Destroy them first, or move its state somewhere else.',
        );
      }
      await audit(server, tx, actor, 'stack.delete', params);
      await retireWebhooks(tx, params);
      await tx.deleteFrom('stacks').where('id', '=', id).execute();
      return {};
    }),
});

export const STATE_ROUTES: readonly Route[] = [...FILE_ROUTES, ...KEY_ROUTES, ...VIEW_ROUTES, DELETE_STACK];
