/** Marks an imported object. An ordinary edit would make a new version, and void the plans and approvals that wait. */
import type { TProperties } from 'typebox';
import type { Scope } from '../access/actor.js';
import type { Action } from '../access/roles.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { found } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Done, Fields, IN_STACK, Mark, Name, STACK_URL } from '../http/schemas.js';
import { SCOPES } from '../http/scopes.js';
import { scopeOf } from '../webhooks/webhooks.js';

type Table = 'stacks' | 'tags' | 'deployments' | 'schedules' | 'environments' | 'teams' | 'webhooks';

interface Markable {
  readonly table: Table;
  readonly url: string;
  readonly params: TProperties;
  /** The column that holds the project and the stack from the path. */
  readonly scope?: 'id' | 'stack' | 'scope';
  readonly access?: Action;
}

const NAMED = { name: Name };

const MARKABLE: readonly Markable[] = [
  { table: 'stacks', url: STACK_URL, params: IN_STACK, scope: 'id' },
  { table: 'deployments', url: `${STACK_URL}/deployment`, params: IN_STACK, scope: 'stack' },
  { table: 'tags', url: `${STACK_URL}/tags/:name`, params: { ...IN_STACK, ...NAMED }, scope: 'stack' },
  {
    table: 'schedules',
    url: `${STACK_URL}/schedules/:name`,
    params: { ...IN_STACK, ...NAMED },
    scope: 'stack',
    access: 'deploy',
  },
  { table: 'environments', url: '/api/environments/:name', params: NAMED },
  { table: 'teams', url: '/api/teams/:name', params: NAMED },
  ...SCOPES.map(({ url, params }): Markable => {
    return { table: 'webhooks', url: `${url}/webhooks/:name`, params: { ...params, ...NAMED }, scope: 'scope' };
  }),
];

type Path = Scope & { readonly name?: string };

function saveMark(tx: Tx, { table, scope }: Markable, path: Path, mark: string): Promise<object | undefined> {
  let update = tx.updateTable(table).set({ mark });
  if (scope) update = update.where(tx.dynamic.ref(scope), '=', scopeOf(path));
  if (path.name) update = update.where(tx.dynamic.ref('name'), '=', path.name);
  return update.returning('mark').executeTakeFirst();
}

export const MARK_ROUTES: readonly Route[] = MARKABLE.map((markable) => {
  const kind = markable.table.slice(0, -1);
  return route({
    method: 'PUT',
    url: `${markable.url}/mark`,
    summary: `Set the ownership mark of this ${kind}, and change nothing else`,
    access: markable.access ?? 'administer',
    params: markable.params,
    body: Fields({ mark: Mark }),
    response: Done,
    handle: ({ server, actor, params, body: { mark } }) =>
      server.change(async (tx) => {
        const { name, ...scope } = params as Path;
        found(await saveMark(tx, markable, params as Path, mark), `${kind} ${name ?? scopeOf(scope)}`);
        await audit(server, tx, actor, 'mark.set', { ...scope, target: name, details: { kind, mark } });
        return {};
      }),
  });
});
