/** Programs as zips. Each is named by its digest, so the source of a plan cannot be changed before its apply. */
import { createHash } from 'node:crypto';
import type { Selectable } from 'kysely';
import Type from 'typebox';
import { SOURCE_LIMITS, type ProgramOutline } from '../../jobs/protocol.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { found, invalid } from '../http/refusal.js';
import type { Storage } from '../server.js';
import { filesIn } from './zip.js';

export const ZIP = 'application/zip';
export const SOURCE_LIMIT = SOURCE_LIMITS.zippedMegabytes * 2 ** 20;
export const Zip = Type.Unsafe<Buffer>({ description: 'A zip file of up to 32 MB', contentMediaType: ZIP });
export const Digest = Type.String({ pattern: '^[0-9a-f]{64}$' });

export interface Source {
  readonly digest: string;
  readonly size: number;
  readonly sealed: string;
}

/** Checks and encrypts a zip. It is slow for a large one, so call it before the transaction. */
export async function sealSource({ vault }: Storage, stack: string, bytes: unknown): Promise<Source> {
  if (!Buffer.isBuffer(bytes)) throw invalid(`the body must be a zip file, sent as ${ZIP}`);
  await filesIn(bytes);
  const digest = createHash('sha256').update(bytes).digest('hex');
  return { digest, size: bytes.length, sealed: vault.seal(`source ${stack} ${digest}`, bytes.toString('base64')) };
}

/** The caller has locked the stack. */
export async function saveSource({ now }: Storage, tx: Tx, stack: string, source: Source): Promise<void> {
  await tx
    .insertInto('sources')
    .values({ stack, ...source, created: now() })
    .onConflict((existing) => existing.columns(['stack', 'digest']).doUpdateSet({ created: now() }))
    .execute();
}

export async function readSource({ db, vault }: Storage, stack: string, digest: string | null): Promise<Buffer> {
  const row = await db
    .selectFrom('sources')
    .select('sealed')
    .where('stack', '=', stack)
    .where('digest', '=', digest ?? '')
    .executeTakeFirst();
  const { sealed } = found(row, 'stored source for this: it has not been fetched yet, or is no longer kept');
  return Buffer.from(vault.open(`source ${stack} ${digest}`, sealed), 'base64');
}

export function currentProgram(db: Db, stack: string): Promise<Selectable<Tables['programs']> | undefined> {
  return db.selectFrom('programs').selectAll().where('stack', '=', stack).executeTakeFirst();
}

export async function readOutline(db: Db, stack: string): Promise<ProgramOutline | undefined> {
  const row = await db.selectFrom('outlines').select('outline').where('stack', '=', stack).executeTakeFirst();
  return row && (JSON.parse(row.outline) as ProgramOutline);
}

export async function saveOutline(tx: Tx, stack: string, outline: ProgramOutline): Promise<void> {
  const row = { stack, outline: JSON.stringify(outline) };
  await tx
    .insertInto('outlines')
    .values(row)
    .onConflict((existing) => existing.column('stack').doUpdateSet(row))
    .execute();
}
