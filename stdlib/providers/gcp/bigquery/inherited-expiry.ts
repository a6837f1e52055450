/** The expiry that a new table or view takes from its dataset. */
import type { Call } from '../api/call-api.js';
import type { Client } from '../api/client.js';
import { inDays, toDays } from '../days.js';
import { fetchObject } from '../owned-object.js';
import { datasetTarget, type BigQueryRemote } from './targets.js';

export interface RemoteDefaultExpiry {
  readonly defaultTableExpirationMs?: string;
  readonly defaultPartitionExpirationMs?: string;
}

interface DefaultExpiry {
  readonly defaultTableExpirationDays?: number | undefined;
  readonly defaultPartitionExpirationDays?: number | undefined;
}

interface NewMember {
  readonly inputs: {
    readonly dataset?: string;
    readonly partitioning?: { readonly expirationDays?: number | undefined } | undefined;
  };
  readonly parent: DefaultExpiry | undefined;
}

export function readDefaultExpiry(remote: RemoteDefaultExpiry): DefaultExpiry {
  return {
    defaultTableExpirationDays: toDays(remote.defaultTableExpirationMs),
    defaultPartitionExpirationDays: toDays(remote.defaultPartitionExpirationMs),
  };
}

/** Each run reads a dataset once. The key is the run's signal, because under `watch` a client serves many runs. */
const latestRuns = new WeakMap<Client, { signal: AbortSignal; reads: Map<string, Promise<DefaultExpiry>> }>();

function fetchDefaultExpiry(call: Call, dataset: string): Promise<DefaultExpiry> {
  const { client, signal } = call;
  const run = latestRuns.get(client);
  const reads = run?.signal === signal ? run.reads : new Map<string, Promise<DefaultExpiry>>();
  const target = datasetTarget<BigQueryRemote & RemoteDefaultExpiry>(call, dataset);
  const read = reads.get(dataset) ?? fetchObject(call, target).then((remote) => readDefaultExpiry(remote ?? {}));
  latestRuns.set(client, { signal, reads: reads.set(dataset, read) });
  return read;
}

export async function inheritedExpiry(call: Call & NewMember): Promise<string[]> {
  const { dataset, partitioning } = call.inputs;
  if (dataset === undefined) return ['its dataset is not known yet, and may give it an expiry'];
  const defaults = call.parent ?? (await fetchDefaultExpiry(call, dataset));
  const { defaultTableExpirationDays: lifetime, defaultPartitionExpirationDays: partitionLifetime } = defaults;
  const note = (effect: string): string[] => [`it takes an expiry from its dataset: ${effect}`];
  // For a table that is partitioned by time, the dataset's partition expiry takes the place of its table expiry.
  if (partitioning && partitionLifetime !== undefined) {
    const hasOwn = partitioning.expirationDays !== undefined;
    return hasOwn ? [] : note(`partitions older than ${inDays(partitionLifetime)} are deleted`);
  }
  return lifetime === undefined ? [] : note(`it is deleted ${inDays(lifetime)} after it is created`);
}
