/** One file in the store for each run that changed something. It names addresses and properties, and holds no values. */
import { execFile } from 'node:child_process';
import { hostname } from 'node:os';
import { promisify } from 'node:util';
import { limiter } from '../core/scheduler.js';
import { formatLine, listNumbers, parseLine, pathOf } from '../state/format.js';
import { lockHolders } from '../state/lock-holders.js';
import { PARALLEL_REQUESTS, unavailable, type StateStore } from '../state/store.js';
import { userName } from '../state/this-process.js';
import type { Change, Report, Summary } from './report.js';
import type { StackHandle } from './session.js';

export interface HistoryEntry {
  readonly number: number;
  /** `up`, `destroy`, `refresh`, or a command that edits state. */
  readonly operation: string;
  readonly user: string;
  readonly host: string;
  /** In ISO 8601. */
  readonly started: string;
  readonly ended?: string;
  /** The project's git commit, and whether it had changes that were not committed. */
  readonly commit?: string;
  readonly uncommitted?: boolean;
  /** `unfinished`: the run was killed, and `changes` is what it had planned. */
  readonly status: 'running' | 'unfinished' | Report['status'];
  readonly summary?: Summary;
  readonly changes: readonly (Pick<Change, 'address' | 'type' | 'action' | 'status' | 'movedFrom'> & {
    readonly properties: readonly string[];
  })[];
  /** The codes of its errors. */
  readonly errors: readonly string[];
}

async function gitState({ dir, env }: StackHandle): Promise<Pick<HistoryEntry, 'commit' | 'uncommitted'>> {
  try {
    // A repository's own settings may name a program to run as a file monitor.
    const words = [
      '-c',
      'core.fsmonitor=false',
      '--no-optional-locks',
      'status',
      '--porcelain=v2',
      '--branch',
      '--untracked-files=no',
      '.',
    ];
    const { stdout } = await promisify(execFile)('git', words, {
      cwd: dir,
      env: { PATH: process.env.PATH, ...env },
      timeout: 5000,
    });
    const commit = /^# branch\.oid ([\da-f]+)$/m.exec(stdout)?.[1];
    return commit ? { commit, uncommitted: /^[^#\n]/m.test(stdout) } : {};
  } catch {
    return {};
  }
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
    errors: [...new Set(diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code))],
  };
}

/**
 * Notes that a run has started, and gives the function that notes how it ended. The caller holds the lock. History is
 * a courtesy: a store that cannot take it fails the run through the journal, if at all.
 */
export async function beginHistory(
  store: StateStore,
  handle: StackHandle,
  operation: string,
  planned: Partial<Report> = {},
): Promise<(outcome: Outcome) => Promise<void>> {
  const started = new Date().toISOString();
  const [numbers, git] = await Promise.all([listNumbers(store, 'history').catch(() => undefined), gitState(handle)]);
  const number = (numbers?.at(-1) ?? 0) + 1;
  const write = async (outcome: Outcome, ended?: string): Promise<void> => {
    const entry: HistoryEntry = {
      number,
      operation,
      user: userName(),
      host: hostname(),
      started,
      ended,
      ...git,
      ...outline(outcome),
    };
    if (numbers)
      await store.replace(pathOf('history', number), formatLine(JSON.stringify(entry))).catch(() => undefined);
  };
  await write({ ...planned, status: 'running' });
  return (outcome) => write(outcome, new Date().toISOString());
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
