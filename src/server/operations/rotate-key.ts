/**
 * Replaces the master key. The new key is kept first, and then one transaction wraps the server's keys with it, so
 * that after a kill at any moment the data opens with a key that the operator has.
 */
import { randomBytes } from 'node:crypto';
import { serverActor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import { migrate } from '../database/migrations.js';
import type { Database } from '../database/open.js';
import type { Tx } from '../database/tables.js';
import { KEY_BYTES, masterKeyFile, oldKeyFile, parseKey, prepareMasterKey, readMasterKey } from '../master-key.js';
import { cannotUse, type ServerOptions } from '../options.js';
import { lockServer } from '../stacks/stacks.js';
import { withExistingData } from '../storage.js';
import { keyRows, openKeys, openVault, unwrapKeys, wrapKeys } from '../vault.js';
import { LISTED_SECONDS, runningServers } from './running-servers.js';

export interface Rotated {
  /** Where the new key and the old one are, unless the operator gave the new one. */
  readonly file?: string;
  readonly oldFile?: string;
}

function givenKey(options: ServerOptions): Buffer | undefined {
  const { DRYSTONE_MASTER_KEY: current, DRYSTONE_NEW_MASTER_KEY: next } = options.env;
  const hint = `Make a key with: openssl rand -base64 ${KEY_BYTES}\nStore it safely, and put it into DRYSTONE_NEW_MASTER_KEY.`;
  if (!next && current) throw cannotUse('the master key comes from a variable, so the new one must too', hint);
  const key = next ? parseKey(next, 'DRYSTONE_NEW_MASTER_KEY') : undefined;
  if (key?.equals(readMasterKey(options))) throw cannotUse('the new master key is the same as the old one', hint);
  return key;
}

/** Gives the number of keys that there were before. */
async function rewrap(database: Database, tx: Tx, options: ServerOptions, given: Buffer | undefined): Promise<number> {
  await migrate(tx, database.engine);
  await lockServer(tx);
  if ((await runningServers(tx, database.now())) > 0) {
    const hint = `Stop every server of this database first. One that was killed counts for ${LISTED_SECONDS} more seconds.`;
    throw cannotUse('the master key cannot be replaced while a server is running', hint);
  }
  const [keys, vault] = [await openKeys(tx, options), await openVault(tx, options)];
  const version = keys.length + 1;
  const master = given ?? (await prepareMasterKey(options, version));
  await tx.deleteFrom('server_keys').execute();
  // What is sealed from now on has a key that the old master key never wrapped.
  const rows = wrapKeys(master, [...keys, randomBytes(KEY_BYTES)]);
  await tx.insertInto('server_keys').values(rows).execute();
  await audit({ ...database, vault }, tx, serverActor('command'), 'master-key.rotate', { details: { version } });
  return keys.length;
}

export function rotateMasterKey(options: ServerOptions): Promise<Rotated> {
  return withExistingData(options, async (database) => {
    const given = givenKey(options);
    // An earlier try was cut short after it had done its work.
    if (given && unwrapKeys(given, await keyRows(database.db))) return {};
    const before = await database.change((tx) => rewrap(database, tx, options, given));
    if (given) return {};
    await openKeys(database.db, options);
    return { file: masterKeyFile(options), oldFile: oldKeyFile(options, before) };
  });
}
