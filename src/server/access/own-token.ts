import type { Selectable } from 'kysely';
import type { Db, Tables } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import type { Actor } from './actor.js';

/** The session or token with which the actor came. It may have been revoked since the request began. */
export async function ownToken(db: Db, { token = '' }: Actor): Promise<Selectable<Tables['tokens']>> {
  const row = await db.selectFrom('tokens').selectAll().where('id', '=', token).executeTakeFirst();
  if (!row) throw new Refusal(401, 'not-signed-in', 'your token has just been revoked', 'Sign in again.');
  return row;
}
