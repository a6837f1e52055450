import { mkdirSync } from 'node:fs';
import { openDatabase } from './database/open.js';
import type { ServerOptions } from './options.js';
import type { Storage } from './server.js';
import { openVault } from './vault.js';

export async function openStorage(options: ServerOptions): Promise<Storage> {
  mkdirSync(options.data, { recursive: true, mode: 0o700 });
  const database = await openDatabase(options);
  try {
    return { ...database, vault: await openVault(database, options) };
  } catch (thrown) {
    await database.close();
    throw thrown;
  }
}
