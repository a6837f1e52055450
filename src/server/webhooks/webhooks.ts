import type { Selectable } from 'kysely';
import Type, { type Static } from 'typebox';
import type { Scope } from '../access/actor.js';
import type { Tables } from '../database/tables.js';
import { Fields, Text } from '../http/schemas.js';
import type { Storage } from '../server.js';

export type WebhookRow = Selectable<Tables['webhooks']>;

export const WebhookDefinition = Fields({
  description: Text(),
  format: Type.Enum(['json', 'slack', 'teams']),
  events: Type.Array(Text(100), { minItems: 1, maxItems: 100, description: 'See /api/webhook-events' }),
  active: Type.Boolean(),
});
export type WebhookDefinition = Static<typeof WebhookDefinition>;

/** The address is a secret too, since whoever has a chat's address can post there. */
export interface Endpoint {
  readonly url: string;
  readonly secret: string;
}

export const scopeOf = ({ project, stack }: Scope): string => [project, stack].filter(Boolean).join('/');

export const definitionOf = ({ definition }: Pick<WebhookRow, 'definition'>): WebhookDefinition =>
  JSON.parse(definition) as WebhookDefinition;

export const sealEndpoint = ({ vault }: Storage, id: string, endpoint: Endpoint): string =>
  vault.seal(`webhook ${id}`, JSON.stringify(endpoint));

export const endpointOf = ({ vault }: Storage, { id, sealed }: WebhookRow): Endpoint =>
  JSON.parse(vault.open(`webhook ${id}`, sealed)) as Endpoint;
