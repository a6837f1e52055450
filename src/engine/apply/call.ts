import { Failure, type Diagnostic } from '../../core/diagnostic.js';
import type { ApplyRequest, ApplyResult, Checkpoint, Connection } from '../../plugin/provider-contract.js';
import type { Intent } from '../../state/index.js';
import type { StepSubject } from '../context.js';
import type { Run } from './run.js';

type Without<T, K extends PropertyKey> = T extends unknown ? Omit<T, K> : never;

/** One action of a step, as it is reported in events. */
export interface Action {
  readonly subject: StepSubject;
  /** Sends the event that the action has started. */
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
  readonly checkpoint?: (reached: Checkpoint) => void;
}

/** This failure is empty, because the journal reports its own failure once, when it is closed. */
const journalFailed = (): Failure => new Failure([]);

function timedOut({ address, action }: StepSubject, timeout: number, progress: string | undefined): Diagnostic {
  return {
    code: 'provider-error',
    message: `the ${action} of ${address} did not finish within ${timeout / 1000} s`,
    hint: `${progress ? `Its last report: ${progress}\n` : ''}It may still finish. Run the command again to find out, or allow more time with the option timeouts.`,
  };
}

/** Makes the intent durable. If the call may not follow after all, the intent is taken back. */
async function recordIntent(run: Run, intent: Intent, check: () => void): Promise<void> {
  const { journal } = run;
  const earlier = journal.state.intent(intent.key);
  journal.record({ kind: 'intent', intent });
  // Entries are written in order, so this also waits for the outcomes of all that this step depends on.
  const durable = await journal.flush();
  try {
    if (!durable || journal.failure) throw journalFailed();
    run.throwIfStopped();
    check();
  } catch (thrown) {
    journal.record(earlier ? { kind: 'intent', intent: earlier } : { kind: 'abandon', key: intent.key });
    throw thrown;
  }
}

/** Makes the intent durable, and only then calls the provider. The caller records the outcome. */
export async function call(run: Run, plan: CallPlan): Promise<ApplyResult> {
  const { action, connection, request, intent, timeout, check } = plan;
  const { subject } = action;
  const { journal, context } = run;
  run.throwIfStopped();
  if (intent) await recordIntent(run, intent, check);
  else check();
  action.start();

  // An interrupted run lets its calls end, so the run's own signal does not reach them.
  const deadline = timeout === undefined ? undefined : new AbortController();
  const timer = deadline && setTimeout(() => deadline.abort(), timeout);
  let progress: string | undefined;
  try {
    const result = await connection.apply({
      timeout,
      signal: deadline?.signal ?? run.neverAborted,
      progress: (message) => context.tell({ type: 'step-progress', ...subject, message: (progress = message) }),
      warn: (message) =>
        context.tell({ type: 'notice', code: 'not-as-planned', message: `${subject.address}: ${message}` }),
      async checkpoint(reached) {
        plan.checkpoint?.(reached);
        const durable = await journal.flush();
        // An operation is saved before its request is sent, which must not happen unrecorded.
        if (!durable && typeof reached !== 'string') throw new Error('the state could not be saved');
      },
      ...request,
    });
    if (timeout === undefined || !deadline?.signal.aborted || result.outcome === 'done') return result;
    const problems = [timedOut(subject, timeout, progress)];
    // What an update has returned so far may hold the object's new id.
    if (result.outcome === 'partial' && request.action !== 'create') return { ...result, problems };
    return { outcome: 'uncertain', problems };
  } finally {
    clearTimeout(timer);
  }
}

/** Announces a step, and how it ended. It counts as finished only once its outcome is durable. */
export async function announce(
  run: Run,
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
    await work({ subject, start });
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
