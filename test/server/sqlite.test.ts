import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/server/database/open.js';
import type { Db } from '../../src/server/database/tables.js';

test('writes are committed again after one has given up waiting for another process', async () => {
  const options = { data: mkdtempSync(join(tmpdir(), 'drystone-sqlite-')), port: 0, env: {} };
  const [mine, other] = [await openDatabase(options), await openDatabase(options)];
  onTestFinished(async () => {
    await Promise.all([mine.close(), other.close()]);
    rmSync(options.data, { recursive: true });
  });
  const add = (db: Db, name: string) => db.insertInto('people').values({ name, created: 0 }).execute();
  await sql`pragma busy_timeout = 0`.execute(mine.db);
  await other.change(async () => {
    await expect(add(mine.db, 'a')).rejects.toThrow('locked');
    await expect(mine.change((tx) => add(tx, 'b'))).rejects.toThrow('locked');
  });
  await add(mine.db, 'c');
  await expect(add(mine.db, 'c')).rejects.toThrow('UNIQUE');
  await mine.change((tx) => add(tx, 'd'));
  expect(await other.db.selectFrom('people').select('name').execute()).toEqual([{ name: 'c' }, { name: 'd' }]);
});
