/** One file in the store for each run that changed something. It names addresses and properties, and holds no values. */
import { hostname } from 'node:os';
import { isError } from '../core/diagnostic.js';
import { limiter } from '../core/scheduler.js';
import {
  formatLine,
  listNumbers,
  lockHolders,
  PARALLEL_REQUESTS,
  parseLine,
  pathOf,
  unavailable,
  userName,
  type LockedState,
  type StateStore,
} from '../state/index.js';
import { gitStatus } from '../project/git-status.js';
import type { Change, Report, Summary } from '../report/report.js';
import type { StackHandle } from '../project/workspace.js';
import { ciJob, type CiJob } from './ci-job.js';

export interface HistoryEntry {
  readonly number: number;
  /** `up`, `destroy`, `refresh`, or a command that edits state. */
  readonly operation: string;
  readonly user: string;
  readonly host: string;
  /** The CI job that made the run, as its environment described it. */
  readonly ci?: CiJob | undefined;
  /** A team server made the run, so no stack file has a note of it. */
  readonly hosted?: true | undefined;
  /** Whom the run's providers were signed in as, such as an AWS ARN, where they could tell. */
  readonly identities?: readonly string[] | undefined;
  /** What was given with `--message`. */
  readonly message?: string | undefined;
  /** In ISO 8601. */
  readonly started: string;
  readonly ended?: string;
  /** The project's git commit, and whether it had changes that were not committed. */
  readonly commit?: string | undefined;
  readonly uncommitted?: boolean | undefined;
  /** A digest of the git remote and of the project's folder in it. Only if the state is outside `.drystone`. */
  readonly repository?: string | undefined;
  /** The state's serial when the run ended, or when it started if it has not saved all of its changes. */
  readonly serial?: number | undefined;
  /** The names of the config values that it was given with `--config`. */
  readonly overrides?: readonly string[] | undefined;
  /** `unfinished`: the run was killed, and `changes` is what it had planned. */
  readonly status: 'running' | 'unfinished' | Report['status'];
  readonly summary?: Summary;
  readonly changes: readonly (Pick<Change, 'address' | 'type' | 'action' | 'status' | 'movedFrom'> & {
    readonly properties: readonly string[];
  })[];
  /** The codes of its errors. */
  readonly errors: readonly string[];
}

type Outcome = Pick<HistoryEntry, 'status'> & Partial<Pick<Report, 'changes' | 'summary' | 'diagnostics'>>;

function outline({
  status,
  summary,
  changes = [],
  diagnostics = [],
}: Outcome): Pick<HistoryEntry, 'status' | 'summary' | 'changes' | 'errors'> {
  return {
    status,
    summary,
    changes: changes.map(({ address, type, action, status: ended, movedFrom, diff }) => ({
      address,
      type,
      action,
      status: ended,
      movedFrom,
      // The keys below a property may since have become secret.
      properties:
        action === 'create'
          ? []
          : [...new Set(diff.map(({ path }) => /^(?:options\.)?[^.[]*/.exec(path)?.[0] ?? path))],
    })),
    errors: [...new Set(diagnostics.filter(isError).map(({ code }) => code))],
  };
}

/**
 * Notes that a run has started, and gives the function that notes how it ended. The caller holds the lock. History is
 * a courtesy: a store that cannot take it fails the run through the journal, if at all.
 */
export async function beginHistory(
  { store, repository }: { readonly store: StateStore; readonly repository: () => Promise<string | undefined> },
  { state, journal }: Pick<LockedState, 'state'> & Partial<LockedState>,
  handle: StackHandle,
  operation: string,
  planned: Partial<Report> = {},
  about?: () => Promise<Pick<HistoryEntry, 'identities' | 'message'>>,
): Promise<(outcome: Outcome) => Promise<void>> {
  const started = new Date().toISOString();
  const listing = listNumbers(store, 'history').catch(() => undefined);
  const [numbers, git, id] = await Promise.all([listing, gitStatus(handle), repository()]);
  const overrides = Object.keys(handle.overrides ?? {});
  const number = (numbers?.at(-1) ?? 0) + 1;
  const write = async (outcome: Outcome, serial: number, ended?: string): Promise<void> => {
    const entry: HistoryEntry = {
      number,
      operation,
      user: userName(),
      host: hostname(),
      ci: ciJob(handle.env),
      hosted: handle.hosted && true,
      ...(await about?.()),
      started,
      ended,
      overrides: overrides.length > 0 ? overrides : undefined,
      commit: git.commit,
      uncommitted: git.uncommitted,
      repository: id,
      serial,
      ...outline(outcome),
    };
    const save = async (saved: HistoryEntry): Promise<void> =>
      store.replace(pathOf('history', number), formatLine(JSON.stringify(saved)));
    // An entry that is too large still has a serial worth keeping.
    if (numbers)
      await save(entry)
        .catch(() => save({ ...entry, changes: [] }))
        .catch(() => undefined);
  };
  await write({ ...planned, status: 'running' }, state.serial);
  return async (outcome) => {
    const saved = journal && (await journal.flush()) ? journal.state.state() : state;
    await write(outcome, saved.serial, new Date().toISOString());
  };
}

/** Undefined if there is none, or it cannot be read. */
export async function lastRun(store: StateStore): Promise<HistoryEntry | undefined> {
  try {
    const number = (await listNumbers(store, 'history')).at(-1);
    const text = number === undefined ? undefined : await store.read(pathOf('history', number));
    return parseLine(text ?? '', store) as HistoryEntry | undefined;
  } catch {
    return undefined;
  }
}

/** The newest first. */
export async function readHistory(store: StateStore, limit = Infinity): Promise<HistoryEntry[]> {
  try {
    const numbers = (await listNumbers(store, 'history')).toReversed().slice(0, limit);
    const inTurn = limiter(PARALLEL_REQUESTS);
    const texts = await Promise.all(numbers.map((number) => inTurn(() => store.read(pathOf('history', number)))));
    const isBusy = (await lockHolders(store)).some(({ dead }) => !dead);
    return texts
      .flatMap((text) => (parseLine(text ?? '', store) as HistoryEntry | undefined) ?? [])
      .map((entry, at) =>
        entry.status === 'running' && !(isBusy && at === 0) ? { ...entry, status: 'unfinished' } : entry,
      );
  } catch (thrown) {
    throw unavailable(store, 'read', thrown);
  }
}
