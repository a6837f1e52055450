import { expect } from 'vitest';
import { Failure } from '../../src/core/diagnostic.js';
import type { Mapping } from '../../src/core/value.js';
import { Keyring } from '../../src/secrets/keyring.js';
import { createCodec } from '../../src/state/codec.js';
import { openState, type OpenOptions } from '../../src/state/open-state.js';
import { readState } from '../../src/state/read-state.js';
import type { Entry, StateObject } from '../../src/state/records.js';
import type { StateStore } from '../../src/state/store.js';

export const codecWith = (env: Record<string, string | undefined>) =>
  createCodec(new Keyring({ source: undefined, env, onNewKeyFile() {} }));
/** Its key file is made in the test's empty home. */
export const codec = codecWith(process.env);

export const PROVIDER: Entry = { kind: 'provider', provider: { key: 'p', name: 'fake', source: 'fake', config: {} } };

export function object(key: string, inputs: Mapping = {}): StateObject {
  return {
    key,
    address: key,
    type: 'fake:Thing',
    providerType: 'Thing',
    provider: 'p',
    id: key,
    inputs,
    outputs: {},
    dependencies: [],
  };
}
export const put = (key: string, inputs?: Mapping): Entry => ({ kind: 'put', object: object(key, inputs) });

export const open = (store: StateStore, options: Partial<OpenOptions> = {}) =>
  openState({ store, codec, operation: 'up', ...options });

/** Opens the state and writes each entry to a journal file of its own. The run is left open. */
export async function begin(store: StateStore, entries: Entry[], options?: Partial<OpenOptions>) {
  const locked = await open(store, options);
  locked.journal.record(PROVIDER);
  for (const entry of entries) {
    locked.journal.record(entry);
    expect(await locked.journal.flush()).toBe(true);
  }
  return locked;
}

/** One whole run. */
export async function run(store: StateStore, ...entries: Entry[]) {
  expect(await (await begin(store, entries)).close()).toEqual([]);
}

export const keysIn = async (store: StateStore) => (await readState(store, codec)).state.objects.map(({ key }) => key);

/** The diagnostic that some work fails with. Anything else that it throws is a bug. */
export async function refusal(work: Promise<unknown> | (() => unknown)) {
  try {
    await (typeof work === 'function' ? work() : work);
  } catch (thrown) {
    if (thrown instanceof Failure) return thrown.diagnostics[0]!;
    throw thrown;
  }
  throw new Error('It should have failed');
}
