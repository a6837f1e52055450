import type { RequestListener } from 'node:http';
import type { FastifyBaseLogger } from 'fastify';
import type { Database } from './database/open.js';
import type { ServerOptions } from './options.js';
import type { Signals } from './signals.js';
import type { Vault } from './vault.js';

/** The stored data, which commands such as `server token` open without listening. */
export interface Storage extends Database {
  readonly vault: Vault;
  /** Nothing real may be deployed. */
  readonly isDemo?: boolean;
}

/** What every route and background task is given. */
export interface Server extends Storage {
  /** Tells it from the other servers of its database. */
  readonly id: string;
  readonly options: ServerOptions;
  readonly signals: Signals;
  readonly log: FastifyBaseLogger;
  /** The origin at which people reach the server. */
  readonly url: string;
  /** Answers a request that came to another listener. */
  readonly respond: RequestListener;
  /** Aborted when the server starts to close. */
  readonly closing: AbortSignal;
}
