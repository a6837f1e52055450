import { existsSync, mkdirSync } from 'node:fs';
import { messageOf } from '../core/diagnostic.js';
import { versionOf } from './database/migrations.js';
import { connectDatabase, databaseName, openDatabase, rememberEngine, type Database } from './database/open.js';
import { cannotUse, type ServerOptions } from './options.js';
import type { Storage } from './server.js';
import { openVault } from './vault.js';

export function makeDataFolder({ data }: ServerOptions): void {
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
  } catch (thrown) {
    const hint = 'Give --data a folder that this user may write to.';
    throw cannotUse(`the data folder cannot be made (${messageOf(thrown)})`, hint);
  }
}

/** It makes the database and the master key of a new server. */
export async function openStorage(options: ServerOptions): Promise<Storage> {
  makeDataFolder(options);
  const database = await openDatabase(options);
  try {
    const vault = await openVault(database.db, options);
    rememberEngine(options);
    return { ...database, vault, isDemo: options.demo !== undefined };
  } catch (thrown) {
    await database.close();
    throw thrown;
  }
}

/** For work on a server's data as it is. A mistyped folder must not pass for an empty server. */
export async function withExistingData<T>(
  options: ServerOptions,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const name = databaseName(options);
  const missing = cannotUse(
    `there is no server's data in ${name}`,
    'Give the --data and --database that the server has.',
  );
  if (!options.database && !existsSync(name)) throw missing;
  const database = await connectDatabase(options);
  try {
    if ((await versionOf(database.db, database.engine)) === 0) throw missing;
    return await work(database);
  } finally {
    await database.close();
  }
}
