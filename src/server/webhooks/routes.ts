/** The same routes for the webhooks of the server, of a project and of a stack. */
import Type, { type Static, type TProperties } from 'typebox';
import { DEFAULT_EVENTS } from '../../cloud/team/protocol.js';
import type { Scope } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Db } from '../database/tables.js';
import { found } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import {
  Count,
  Described,
  Done,
  Fields,
  IN_PROJECT,
  IN_STACK,
  MARKED,
  markOf,
  Name,
  numberBefore,
  Page,
  pageOf,
  PAGING,
  PROJECT_URL,
  STACK_URL,
  Time,
  timeOf,
} from '../http/schemas.js';
import type { Storage } from '../server.js';
import { findStack } from '../stacks/stacks.js';
import { deliver, type DeliveryRow } from './deliver.js';
import { EVENT_CHOICES, type WebhookEvent } from './events.js';
import { Attempt } from './post.js';
import { newEvent } from './queue-event.js';
import { checkEdit, lockScope, saveWebhook, WebhookEdit, webhooksIn } from './save-webhook.js';
import { definitionOf, endpointOf, WebhookDefinition, type WebhookRow } from './webhooks.js';

const Webhook = Fields({
  name: Name,
  version: Count,
  ...MARKED,
  ...WebhookDefinition.properties,
  /** The scheme, host and port of its address. */
  origin: Type.String(),
  /** Only in the answer that creates it, and only if the server made it. */
  secret: Type.Optional(Type.String()),
});
export type Webhook = Static<typeof Webhook>;

const Delivery = Fields({
  id: Count,
  event: Described<WebhookEvent>('The event, as the format json sends it'),
  status: Type.Enum(['pending', 'delivered', 'failed']),
  attempts: Type.Array(Attempt),
  nextAttempt: Type.Optional(Time),
});
export type Delivery = Static<typeof Delivery>;

function show(storage: Storage, row: WebhookRow): Webhook {
  const { origin } = new URL(endpointOf(storage, row).url);
  return { name: row.name, version: row.version, ...markOf(row), ...definitionOf(row), origin };
}

function showDelivery({ id, event, status, attempts, next_at }: DeliveryRow): Delivery {
  const next = next_at !== null && { nextAttempt: timeOf(next_at) };
  return { id, status, event: JSON.parse(event) as WebhookEvent, attempts: JSON.parse(attempts) as Attempt[], ...next };
}

async function findWebhook(db: Db, { name, ...scope }: Scope & { readonly name: string }): Promise<WebhookRow> {
  return found(await webhooksIn(db, scope).where('name', '=', name).executeTakeFirst(), `webhook ${name}`);
}

function routesBelow(base: string, inScope: TProperties, owner: string): Route[] {
  const one = { access: 'administer', params: { ...inScope, name: Name } } as const;
  const url = `${base}/webhooks/:name`;
  return [
    route({
      method: 'GET',
      url: `${base}/webhooks`,
      summary: `List the webhooks of ${owner}`,
      access: 'administer',
      params: inScope,
      response: Page(Webhook),
      async handle({ server, params }) {
        const { project, stack } = params as Scope;
        if (project && stack) await findStack(server.db, { project, stack });
        const rows = await webhooksIn(server.db, { project, stack }).orderBy('name').execute();
        return { items: rows.map((row) => show(server, row)) };
      },
    }),
    route({
      ...one,
      method: 'GET',
      url,
      summary: `Get a webhook of ${owner}, without its address and its secret`,
      response: Webhook,
      handle: async ({ server, params }) => show(server, await findWebhook(server.db, params)),
    }),
    route({
      ...one,
      method: 'PUT',
      url,
      summary: `Set a webhook of ${owner}. With a version, it is refused if that is not the newest (0 for none)`,
      body: WebhookEdit,
      response: Webhook,
      async handle({ server, actor, params, body }) {
        await checkEdit(server, body);
        const { row, made } = await server.change((tx) => saveWebhook(server, tx, actor, params, body));
        return { ...show(server, row), ...(made && { secret: made }) };
      },
    }),
    route({
      ...one,
      method: 'DELETE',
      url,
      summary: `Delete a webhook of ${owner}, with its deliveries`,
      response: Done,
      handle: ({ server, actor, params }) =>
        server.change(async (tx) => {
          await lockScope(tx, params as Scope);
          const { id } = await findWebhook(tx, params);
          await tx.deleteFrom('webhooks').where('id', '=', id).execute();
          await tx.deleteFrom('deliveries').where('webhook', '=', id).execute();
          await audit(server, tx, actor, 'webhook.delete', { ...params, target: params.name });
          return {};
        }),
    }),
    route({
      ...one,
      method: 'POST',
      url: `${url}/ping`,
      summary: 'Send a test event once, and wait for the outcome',
      response: Delivery,
      async handle({ server, actor, params }) {
        const { name: target, ...scope } = params;
        const webhook = await findWebhook(server.db, params);
        const created = server.now();
        const event = JSON.stringify(newEvent(created, 'ping', { actor: actor.name, ...scope, target, details: {} }));
        const delivery = await server.change(async (tx) => {
          await audit(server, tx, actor, 'webhook.ping', { ...scope, target });
          const insert = tx.insertInto('deliveries').values({ webhook: webhook.id, event, status: 'failed', created });
          return insert.returningAll().executeTakeFirstOrThrow();
        });
        return showDelivery(await deliver(server, webhook, delivery));
      },
    }),
    route({
      ...one,
      method: 'GET',
      url: `${url}/deliveries`,
      summary: "List a webhook's deliveries, the newest first",
      query: PAGING,
      response: Page(Delivery),
      async handle({ server: { db }, params, query }) {
        const webhook = await findWebhook(db, params);
        const rows = db.selectFrom('deliveries').selectAll().where('webhook', '=', webhook.id).orderBy('id', 'desc');
        const page = await pageOf(rows.where('id', '<', numberBefore(query.after)), query, ({ id }) => id);
        return { ...page, items: page.items.map(showDelivery) };
      },
    }),
    route({
      method: 'POST',
      url: `${url}/deliveries/:id/redeliver`,
      summary: 'Send a delivery again, and wait for the outcome',
      access: 'administer',
      params: { ...one.params, id: Count },
      response: Delivery,
      async handle({ server, actor, params: { id, ...params } }) {
        const webhook = await findWebhook(server.db, params);
        const deliveries = server.db.selectFrom('deliveries').selectAll().where('webhook', '=', webhook.id);
        const delivery = found(await deliveries.where('id', '=', id).executeTakeFirst(), `delivery ${id}`);
        const subject = { ...params, target: params.name, details: { delivery: id } };
        await server.change((tx) => audit(server, tx, actor, 'webhook.redeliver', subject));
        return showDelivery(await deliver(server, webhook, delivery));
      },
    }),
  ];
}

export const WEBHOOK_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/webhook-events',
    summary: 'List the events that a webhook can choose, and those that it gets by default',
    access: 'signed-in',
    response: Fields({ choices: Type.Array(Type.String()), defaults: Type.Array(Type.String()) }),
    handle: async () => ({ choices: [...EVENT_CHOICES], defaults: [...DEFAULT_EVENTS] }),
  }),
  ...routesBelow('/api', {}, 'the server'),
  ...routesBelow(PROJECT_URL, IN_PROJECT, 'a project'),
  ...routesBelow(STACK_URL, IN_STACK, 'a stack'),
];
