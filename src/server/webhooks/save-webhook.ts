import { randomBytes, randomUUID } from 'node:crypto';
import { isIP } from 'node:net';
import type { SelectQueryBuilder } from 'kysely';
import Type, { type Static } from 'typebox';
import { allowedAddress } from '../../cloud/address-guard.js';
import { isLoopback } from '../../cloud/proxy.js';
import { DEFAULT_EVENTS } from '../../cloud/team/protocol.js';
import { didYouMean } from '../../core/spelling.js';
import type { Actor, Scope } from '../access/actor.js';
import { lockProject } from '../access/grants.js';
import { audit } from '../audit/record.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { conflict, invalid, requireVersion } from '../http/refusal.js';
import { Count, Fields, MARKED } from '../http/schemas.js';
import type { Server } from '../server.js';
import { lockServer, lockStack } from '../stacks/stacks.js';
import { EVENT_CHOICES } from './events.js';
import { SECRET_PREFIX, signerFor } from './post.js';
import { endpointOf, scopeOf, sealEndpoint, WebhookDefinition, type WebhookRow } from './webhooks.js';

const MOST_WEBHOOKS = 20;

export const WebhookEdit = Fields({
  ...Type.Partial(WebhookDefinition).properties,
  url: Type.Optional(Type.String({ maxLength: 4000, description: 'Never read back. Leave it out to keep it' })),
  secret: Type.Optional(
    Type.String({
      minLength: 16,
      maxLength: 200,
      description: 'Never read back. Leave it out to keep it, or to have one made for a new webhook',
    }),
  ),
  version: Type.Optional(Count),
  ...MARKED,
});
export type WebhookEdit = Static<typeof WebhookEdit>;

/** Names are checked at each delivery, since what they stand for can change. */
async function checkUrl({ options }: Server, text: string): Promise<void> {
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) {
    throw invalid('the webhook needs an https:// address', 'Such as: https://hooks.example.com/drystone');
  }
  const url = new URL(text);
  if (isLoopback(url) || isIP(url.hostname.replace(/^\[|\]$/g, ''))) {
    await allowedAddress(url.hostname, options.allowNetwork ?? []);
  }
}

export async function checkEdit(server: Server, { url, secret, events }: WebhookEdit): Promise<void> {
  const unknown = events?.find((event) => !EVENT_CHOICES.includes(event));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, EVENT_CHOICES) ?? 'See /api/webhook-events for the choices.';
    throw invalid(`there is no event ${JSON.stringify(unknown)}`, hint);
  }
  if (url !== undefined) await checkUrl(server, url);
  try {
    if (secret !== undefined) signerFor(secret);
  } catch {
    throw invalid(`a secret that starts with ${SECRET_PREFIX} must go on in base64`);
  }
}

export const webhooksIn = (db: Db, scope: Scope): SelectQueryBuilder<Tables, 'webhooks', WebhookRow> =>
  db.selectFrom('webhooks').selectAll().where('scope', '=', scopeOf(scope));

export async function lockScope(tx: Tx, { project, stack }: Scope): Promise<void> {
  if (project === undefined) await lockServer(tx);
  else if (stack !== undefined) await lockStack(tx, { project, stack });
  else await lockProject(tx, project);
}

/** Gives the secret too, if the server has made it. */
export async function saveWebhook(
  server: Server,
  tx: Tx,
  actor: Actor,
  { name, ...scope }: Scope & { readonly name: string },
  { url, secret, version: seen, mark, ...given }: WebhookEdit,
): Promise<{ row: WebhookRow; made: string | undefined }> {
  await lockScope(tx, scope);
  const all = await webhooksIn(tx, scope).execute();
  const old = all.find((webhook) => webhook.name === name);
  requireVersion(`the webhook ${name}`, seen, old?.version ?? 0);
  if (!old && all.length >= MOST_WEBHOOKS) {
    throw conflict(`there are ${MOST_WEBHOOKS} webhooks here already`, 'Delete one first.');
  }
  const kept = old && endpointOf(server, old);
  const address = url ?? kept?.url;
  if (address === undefined) throw invalid('a new webhook needs a url');
  const endpoint = {
    url: address,
    secret: secret ?? kept?.secret ?? SECRET_PREFIX + randomBytes(32).toString('base64'),
  };

  const definition = { description: '', format: 'json', events: DEFAULT_EVENTS, active: true, ...given };
  const id = old?.id ?? randomUUID();
  const row = {
    id,
    scope: scopeOf(scope),
    project: scope.project ?? null,
    stack: scope.stack === undefined ? null : scopeOf(scope),
    name,
    version: (old?.version ?? 0) + 1,
    definition: JSON.stringify(definition),
    sealed: sealEndpoint(server, id, endpoint),
    mark: mark ?? old?.mark ?? null,
  };
  await tx
    .insertInto('webhooks')
    .values(row)
    .onConflict((existing) => existing.column('id').doUpdateSet(row))
    .execute();
  const details = { version: row.version, events: [...definition.events], active: definition.active };
  await audit(server, tx, actor, 'webhook.update', { ...scope, target: name, details });
  return { row, made: secret === undefined && !kept ? endpoint.secret : undefined };
}
