import { error, Failure } from '../core/diagnostic.js';
import { limiter } from '../core/scheduler.js';
import { PARALLEL_REQUESTS, unavailable, type StateStore } from './store.js';

/** Locks, drafts, recovery files and the sandbox's data belong to one place or one computer. */
const STAYS = /^(locks|recovery|sandbox)\/|\.tmp$|^[^/]*$/;

const failing =
  (store: StateStore, doing: 'read' | 'written') =>
  (thrown: unknown): never => {
    throw unavailable(store, doing, thrown);
  };

export function holdsAnother({ location }: StateStore): Failure {
  const hint = 'Nothing has been touched. Name an empty place, or empty that one if what it holds is of no more use.';
  return new Failure(error('state-mismatch', `${location} already holds another state`, { hint }));
}

/** The paths of all that makes up a stack's state, in every folder, sorted. */
export async function stateFiles(store: StateStore): Promise<string[]> {
  return (await store.paths().catch(failing(store, 'read'))).filter((path) => !STAYS.test(path)).sort();
}

/** Lets every request end before it reports a failure, so that none lands after the caller has given up its locks. */
async function forEach(paths: readonly string[], work: (path: string) => Promise<void>): Promise<void> {
  const limit = limiter(PARALLEL_REQUESTS);
  const failures: unknown[] = [];
  const attempt = async (path: string): Promise<void> => {
    if (failures.length === 0) await work(path).catch((thrown: unknown) => void failures.push(thrown));
  };
  await Promise.all(paths.map((path) => limit(() => attempt(path))));
  if (failures.length > 0) throw failures[0];
}

/**
 * Copies a stack's files byte for byte, reads them back, and gives their paths. It changes nothing in `from`, and
 * refuses a `to` that holds anything but an interrupted copy of the same files. The caller holds both locks.
 */
export async function copyState(from: StateStore, to: StateStore): Promise<string[]> {
  const [paths, present] = await Promise.all([stateFiles(from), stateFiles(to)]);
  const texts = new Map<string, string | undefined>();
  await forEach(paths, async (path) => void texts.set(path, await from.read(path).catch(failing(from, 'read'))));
  const isCopied = async (path: string): Promise<boolean> =>
    texts.get(path) !== undefined && texts.get(path) === (await to.read(path).catch(failing(to, 'read')));

  await forEach(present, async (path) => {
    if (!(await isCopied(path))) throw holdsAnother(to);
  });

  // With the last journal file in place, a copy that is cut short shows as a gap and never as an older state.
  const last = paths.findLast((path) => path.startsWith('journal/'));
  const copied = new Set(present);
  const missing = paths.filter((path) => !copied.has(path));
  for (const batch of [missing.filter((path) => path === last), missing.filter((path) => path !== last)]) {
    await forEach(batch, async (path) => {
      const text = texts.get(path);
      if (text !== undefined) await to.create(path, text).catch(failing(to, 'written'));
    });
  }

  const differs = (cause: string): Failure =>
    new Failure(
      error('state-unavailable', `the copy in ${to.location} does not match the original: ${cause}`, {
        hint: `The state in ${from.location} has not been touched. Empty the new place, then run the command again.`,
      }),
    );
  await forEach(paths, async (path) => {
    if (!(await isCopied(path))) throw differs(`${path} is different`);
  });
  for (const listed of await Promise.all([stateFiles(from), stateFiles(to)])) {
    if (listed.join('\n') !== paths.join('\n')) throw differs('they do not list the same files');
  }
  return paths;
}
