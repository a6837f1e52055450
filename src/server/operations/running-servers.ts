/** Each server says in the database that it is running, so that the master key is not replaced under it. */
import type { Db } from '../database/tables.js';
import { repeat } from '../repeat.js';
import type { Server } from '../server.js';

const PAUSE_MS = 5000;
export const LISTED_SECONDS = 20;

export function stayListed(server: Server): Promise<void> {
  const { id, now } = server;
  return repeat(server, PAUSE_MS, () =>
    server.db
      .insertInto('servers')
      .values({ id, seen: now() })
      .onConflict((existing) => existing.column('id').doUpdateSet({ seen: now() }))
      .execute(),
  );
}

/** It also removes the servers that were killed. */
export async function unlist({ db, id, now, log }: Server): Promise<void> {
  await db
    .deleteFrom('servers')
    .where((row) => row.or([row('id', '=', id), row('seen', '<', now() - LISTED_SECONDS * 1000)]))
    .execute()
    .catch((err: unknown) => log.error({ err }, 'the database does not answer'));
}

export async function runningServers(db: Db, now: number): Promise<number> {
  const recent = db.selectFrom('servers').where('seen', '>', now - LISTED_SECONDS * 1000);
  return (await recent.select('id').execute()).length;
}
