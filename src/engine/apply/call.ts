import { Failure, type Diagnostic } from '../../core/diagnostic.js';
import type { ApplyRequest, ApplyResult, Connection } from '../../plugin/provider-contract.js';
import type { Intent } from '../../state/index.js';
import type { StepSubject } from '../context.js';
import type { Run } from './run.js';
import { awaitTurn, type Turn } from './turns.js';

/** After a kill, each open intent has to be settled, and for some types by the user. */
const LONGEST_IDLE_INTENT_MS = 500;

type Without<T, K extends PropertyKey> = T extends unknown ? Omit<T, K> : never;

/** Something that the user hears of. */
export interface Action {
  readonly subject: StepSubject;
  readonly turn: Turn;
  /** Says that it has begun. */
  readonly start: () => void;
}

interface CallPlan {
  readonly action: Action;
  readonly connection: Connection;
  readonly request: Without<ApplyRequest, 'signal' | 'progress' | 'checkpoint'>;
  /** Left out for a type that exists only in state, which has nothing to recover. */
  readonly intent: Intent | undefined;
  readonly timeout: number | undefined;
  /** Throws if what other steps have recorded while this one waited forbids the call. */
  readonly check: () => void;
  readonly checkpoint?: (id: string) => void;
}

/** Nothing to add: the journal's failure is reported once, when it is closed. */
const journalFailed = (): Failure => new Failure([]);

function timedOut({ address, action }: StepSubject, timeout: number): Diagnostic {
  return {
    code: 'provider-error',
    message: `the ${action} of ${address} did not finish within ${timeout / 1000} s`,
    hint: 'It may still finish. Run the command again to find out, or allow more time with the option timeouts.',
  };
}

/** Ends with the turn taken, the intent durable and the check passed. An intent with no call soon is taken back. */
async function prepare({ journal, turns }: Run, turn: Turn, intent: Intent, check: () => void): Promise<void> {
  // An earlier run's intent may name an id, so it is not written over for longer than the call needs.
  if (journal.state.intent(intent.key)) await awaitTurn(turn);
  const earlier = journal.state.intent(intent.key);
  const takeBack = (): void =>
    journal.record(earlier ? { kind: 'intent', intent: earlier } : { kind: 'abandon', key: intent.key });
  for (;;) {
    const started = performance.now();
    journal.record({ kind: 'intent', intent });
    // Entries are written in order, so this also waits for the outcomes of all that this step depends on.
    const durable = await journal.flush();
    turns.noteWrite(performance.now() - started);
    if (durable && (await turn.take(LONGEST_IDLE_INTENT_MS)) && !journal.failure) break;
    takeBack();
    if (journal.failure) throw journalFailed();
    await awaitTurn(turn);
  }
  try {
    check();
  } catch (thrown) {
    takeBack();
    throw thrown;
  }
}

/** Makes the intent durable, and only then calls the provider. The caller records the outcome. */
export async function call(run: Run, plan: CallPlan): Promise<ApplyResult> {
  const { action, connection, request, intent, timeout, check } = plan;
  const { subject, turn } = action;
  const { journal, context } = run;
  await (intent ? prepare(run, turn, intent, check) : awaitTurn(turn).then(check));
  action.start();
  const started = performance.now();

  // An interrupted run lets its calls end, so the run's own signal does not reach them.
  const deadline = timeout === undefined ? undefined : new AbortController();
  const timer = deadline && setTimeout(() => deadline.abort(), timeout);
  try {
    const result = await connection.apply({
      signal: deadline?.signal ?? run.neverAborted,
      progress: (message) => context.tell({ type: 'step-progress', ...subject, message }),
      async checkpoint(id) {
        plan.checkpoint?.(id);
        await journal.flush();
      },
      ...request,
    });
    if (timeout === undefined || !deadline?.signal.aborted || result.outcome === 'done') return result;
    const problems = [timedOut(subject, timeout)];
    // What an update has returned so far may hold the object's new id.
    if (result.outcome === 'partial' && request.action !== 'create') return { ...result, problems };
    return { outcome: 'uncertain', problems };
  } finally {
    clearTimeout(timer);
    if (intent) run.turns.noteCall(performance.now() - started);
  }
}

/** Announces a step, and how it ended. It counts as finished only once its outcome is durable. */
export async function announce(
  run: Run,
  turn: Turn,
  subject: StepSubject,
  work: (action: Action) => Promise<void> | void,
): Promise<void> {
  const { tell } = run.context;
  let started: number | undefined;
  const start = (): number => {
    if (started === undefined) tell({ type: 'step-started', ...subject });
    return (started ??= performance.now());
  };
  try {
    await work({ subject, turn, start });
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    start();
    tell({ type: 'step-failed', ...subject, diagnostics: thrown.diagnostics });
    throw thrown;
  }
  const since = start();
  const milliseconds = Math.round(performance.now() - since);
  void run.journal.flush().then(() => tell({ type: 'step-finished', ...subject, milliseconds }));
}

export async function isStateOnly(run: Run, source: string, type: string): Promise<boolean> {
  const loaded = await run.context.connections.host.load(source);
  return loaded.ok && loaded.value.resourceSchema(type)?.stateOnly === true;
}
