/** What a runner and its child processes hand to each other. */
import type { Job, JobEnd } from './protocol.js';

/** In the folder of a job's process. */
export const SOURCE_FILE = 'source.zip';
export const GATEWAY_FILE = 'gateway';

export interface JobInput {
  /** Without its source, which may hold git's credentials. */
  readonly job: Omit<Job, 'source'>;
  /** The server's origin. Left out if the job can reach the server only through the gateway. */
  readonly url: string | undefined;
  /** The stack's folders for providers, and for their replies to calls that were cut short, which may hold secrets. */
  readonly cache: { readonly packages: string; readonly replies?: string };
}

/** `zip` is in base64. */
export type Fetched = { readonly commit: string; readonly zip: string } | JobEnd;
