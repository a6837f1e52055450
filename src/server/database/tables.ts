/**
 * The tables, in SQL that SQLite and PostgreSQL both take. Columns hold only text and numbers: a time is milliseconds,
 * a yes or no is 1 or 0, and anything nested is JSON. A column named `sealed` is encrypted by the vault.
 */
import type { Kysely, Transaction } from 'kysely';
import { ACCESS_TABLES, type AccessTables } from './access-tables.js';
import { AUTOMATION_TABLES, type AutomationTables } from './automation-tables.js';
import { CATALOGUE_TABLES, type CatalogueTables } from './catalogue-tables.js';
import { LIVE_TABLES, type LiveTables } from './live-tables.js';
import { RUN_TABLES, type RunTables } from './run-tables.js';
import { STACK_TABLES, type StackTables } from './stack-tables.js';

export interface Tables extends StackTables, AccessTables, RunTables, LiveTables, AutomationTables, CatalogueTables {
  migrations: { version: number };
  server_keys: { version: number; wrapped: string };
  /** The servers that are running. */
  servers: { id: string; seen: number };
}

export type Db = Kysely<Tables>;
export type Tx = Transaction<Tables>;

/** A table comes after those that it refers to. */
export const FIRST_TABLES: string = [
  'create table server_keys (version integer primary key, wrapped text not null)',
  'create table servers (id text primary key, seen bigint not null)',
  STACK_TABLES,
  ACCESS_TABLES,
  RUN_TABLES,
  LIVE_TABLES,
  AUTOMATION_TABLES,
  CATALOGUE_TABLES,
].join(';');
