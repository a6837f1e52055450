import { calculateJwkThumbprint, exportJWK, generateKeyPair, SignJWT, type JWK, type JWTPayload } from 'jose';
import type { Selectable } from 'kysely';
import type { Db, Tables } from '../database/tables.js';
import type { Storage } from '../server.js';
import { lockServer } from '../stacks/stacks.js';

type KeyRow = Selectable<Tables['signing_keys']>;

/** The only one that all three clouds take. */
export const ALGORITHM = 'RS256';
export const TOKEN_SECONDS = 3600;
/** For a cloud whose clock is behind the server's. */
const LEEWAY_SECONDS = 60;

export async function newKey({ vault }: Storage): Promise<KeyRow> {
  const pair = await generateKeyPair(ALGORITHM, { extractable: true });
  const publicKey = await exportJWK(pair.publicKey);
  const id = await calculateJwkThumbprint(publicKey);
  return {
    id,
    public_key: JSON.stringify({ ...publicKey, kid: id, alg: ALGORITHM, use: 'sig' }),
    sealed: vault.seal(`signing key ${id}`, JSON.stringify(await exportJWK(pair.privateKey))),
    retired: null,
  };
}

/** The first key is made when it is first needed. */
async function currentKey(storage: Storage): Promise<KeyRow> {
  const find = (db: Db): Promise<KeyRow | undefined> =>
    db.selectFrom('signing_keys').selectAll().where('retired', 'is', null).executeTakeFirst();
  const stored = await find(storage.db);
  if (stored) return stored;
  const made = await newKey(storage);
  return storage.change(async (tx) => {
    await lockServer(tx);
    return (await find(tx)) ?? tx.insertInto('signing_keys').values(made).returningAll().executeTakeFirstOrThrow();
  });
}

/** A retired key is listed until the last token that it signed has expired. */
export async function publicKeys(storage: Storage): Promise<JWK[]> {
  const current = await currentKey(storage);
  const retired = await storage.db
    .selectFrom('signing_keys')
    .select('public_key')
    .where('retired', '>', storage.now() - TOKEN_SECONDS * 1000)
    .execute();
  return [current, ...retired].map(({ public_key }) => JSON.parse(public_key) as JWK);
}

export async function signToken(storage: Storage, claims: JWTPayload): Promise<string> {
  const { id, sealed } = await currentKey(storage);
  const iat = Math.floor(storage.now() / 1000);
  return new SignJWT({ ...claims, iat, nbf: iat - LEEWAY_SECONDS, exp: iat + TOKEN_SECONDS })
    .setProtectedHeader({ alg: ALGORITHM, typ: 'JWT', kid: id })
    .sign(JSON.parse(storage.vault.open(`signing key ${id}`, sealed)) as JWK);
}
