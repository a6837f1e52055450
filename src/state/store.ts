import { error, Failure, messageOf } from '../core/diagnostic.js';

/**
 * A place for one stack's files, named like `journal/000000000007.log`. Snapshots, journal and lock are built on these
 * calls alone. A write is durable and whole when it returns, and a listing shows every write that has returned.
 */
export interface StateStore {
  /** For messages. */
  readonly location: string;
  /** The names in a folder, without the folder's. None if there is no such folder. */
  list(folder: string): Promise<string[]>;
  /** The path of every file, in whatever folder. */
  paths(): Promise<string[]>;
  /** Undefined if there is no such file. */
  read(path: string): Promise<string | undefined>;
  /** When a file was last written, in milliseconds on the store's own clock. */
  modified(path: string): Promise<number | undefined>;
  /** Writes only if there is no such file, and says whether it did. */
  create(path: string, text: string): Promise<boolean>;
  replace(path: string, text: string): Promise<void>;
  /** Succeeds if it is already gone. */
  remove(path: string): Promise<void>;
  /** A quicker way to remove many files, where there is one. False if some may be left, for `remove` to deal with. */
  removeMany?(paths: readonly string[]): Promise<boolean>;
}

/** How many files are read, copied or removed at once. */
export const PARALLEL_REQUESTS = 32;

export function unavailable(store: Pick<StateStore, 'location'>, doing: 'read' | 'written', thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  return new Failure(
    error('state-unavailable', `the state in ${store.location} cannot be ${doing}: ${messageOf(thrown)}`, {
      hint: 'Check the permissions and the free space there, then run the command again.',
    }),
  );
}
