import { Failure, type Problem } from '../../core/diagnostic.js';
import type { ApplyRequest, ApplyResult, Connection } from '../../plugin/provider-contract.js';
import type { Intent } from '../../state/records.js';
import type { StepSubject } from '../context.js';
import type { Run } from './run.js';

type Without<T, K extends PropertyKey> = T extends unknown ? Omit<T, K> : never;

export interface CallPlan {
  readonly subject: StepSubject;
  readonly connection: Connection;
  readonly request: Without<ApplyRequest, 'signal' | 'progress' | 'checkpoint'>;
  /** Left out for a type that exists only in state, which has nothing to recover. */
  readonly intent: Intent | undefined;
  readonly timeout: number | undefined;
  readonly checkpoint?: (id: string) => void;
}

/** Nothing to add: the journal's failure is reported once, when it is closed. */
export const journalFailed = (): Failure => new Failure([]);

function timedOut({ address, action }: StepSubject, timeout: number): Problem {
  return {
    code: 'provider-error',
    message: `the ${action} of ${address} did not finish within ${timeout / 1000} s`,
    hint: 'It may still finish. Run the command again to find out, or allow more time with the option timeouts.',
  };
}

/** Makes the intent durable, and only then calls the provider. The caller records the outcome. */
export async function call(run: Run, plan: CallPlan): Promise<ApplyResult> {
  const { subject, connection, request, intent, timeout } = plan;
  const { journal, context } = run;
  if (intent) {
    const earlier = journal.state.intent(intent.key);
    journal.record({ kind: 'intent', intent });
    // Entries are written in order, so this also waits for the outcomes of all that this step depends on.
    if (!(await journal.flush())) {
      journal.record(earlier ? { kind: 'intent', intent: earlier } : { kind: 'abandon', key: intent.key });
      throw journalFailed();
    }
  }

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
    return { outcome: 'uncertain', problems: [timedOut(subject, timeout)] };
  } finally {
    clearTimeout(timer);
  }
}

/** Announces a step, and how it ended. It counts as finished only once its outcome is durable. */
export async function announce(run: Run, subject: StepSubject, work: () => Promise<void>): Promise<void> {
  const { tell } = run.context;
  const started = performance.now();
  tell({ type: 'step-started', ...subject });
  try {
    await work();
  } catch (thrown) {
    if (thrown instanceof Failure) tell({ type: 'step-failed', ...subject, diagnostics: thrown.diagnostics });
    throw thrown;
  }
  const milliseconds = Math.round(performance.now() - started);
  void run.journal.flush().then(() => tell({ type: 'step-finished', ...subject, milliseconds }));
}

export async function isStateOnly(run: Run, source: string, type: string): Promise<boolean> {
  const loaded = await run.context.connections.host.load(source);
  return loaded.ok && loaded.value.resourceSchema(type)?.stateOnly === true;
}
