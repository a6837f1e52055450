import { schemeOf } from '../../plugin/plugin-loader.js';
import type { Report } from '../../report/report.js';
import { Runner } from '../../runner/runner.js';
import type { Environment } from '../../core/environment.js';
import type { PlanContext, PlanRequest, StackPlanner } from './local-planner.js';
import type { PlanInputs } from './plan-inputs.js';
import { hasChanged, type FileSnapshot, type Snapshot } from './snapshot.js';
import { interrupted, unlessAborted } from './unless-aborted.js';

/** A runner that takes longer than this to give up a preview, or to close its connections, counts as hung. */
const HUNG_AFTER_MS = 3000;

/** Whether the file belongs to a plugin that Node runs, as opposed to a YAML component or a provider's binary. */
function isPluginCode(snapshot: Snapshot): snapshot is FileSnapshot {
  const source = snapshot.kind === 'file' ? snapshot.plugin : undefined;
  return source !== undefined && !/\.ya?ml$/i.test(source) && !schemeOf(source).ownProcess;
}

function settlesInTime(work: Promise<unknown>): Promise<boolean> {
  const settled = Promise.allSettled([work]).then(() => true);
  return unlessAborted(settled, AbortSignal.timeout(HUNG_AFTER_MS), false);
}

/** Lets the providers close their connections first, unless the runner is hung. */
async function stopRunner(runner: Runner): Promise<void> {
  if (!(await settlesInTime(runner.call('watch.close', null)))) runner.kill();
  await runner.close();
}

/**
 * Plans in one long-lived runner, and replaces the runner when a plugin has changed, or when it has ended or hung.
 * That only happens before a preview or an apply begins. The watcher runs one job at a time, so no apply is cut short.
 */
export class RunnerPlanner implements StackPlanner {
  readonly #env: Environment;
  #runner: Runner | undefined;
  /** The files of the plugins in this runner, each as it was when the runner first read it. */
  readonly #pluginFiles = new Map<string, FileSnapshot>();
  /** The last preview or apply. A preview may have been abandoned, and still be running. */
  #lastJob: Promise<unknown> = Promise.resolve();
  #lastInputs: PlanInputs | undefined;
  /** How the runner failed while it was idle. The next preview reports it. */
  #idleFailure: { readonly thrown: unknown } | undefined;
  #stopped: Promise<void> = Promise.resolve();

  constructor(env: Environment) {
    this.#env = env;
  }

  preview(request: PlanRequest, context: PlanContext): Promise<Report> {
    const failure = this.#idleFailure;
    this.#idleFailure = undefined;
    if (!failure) return this.#startJob('watch.preview', request, context);
    // The watcher has to go on following the files, although nothing reads them this time.
    for (const snapshot of this.#lastInputs?.snapshots ?? []) context.inputs.add(snapshot);
    return Promise.reject(failure.thrown);
  }

  apply(request: PlanRequest, context: PlanContext): Promise<Report> {
    return this.#startJob('watch.apply', request, context);
  }

  async pollState(): Promise<boolean> {
    const [runner, lastJob] = [this.#runner, this.#lastJob];
    try {
      return (await runner?.call<boolean>('watch.pollState', null)) ?? false;
    } catch (thrown) {
      // A job that has begun meanwhile finds out for itself.
      if (runner !== this.#runner || lastJob !== this.#lastJob) return false;
      this.#idleFailure = { thrown };
      await this.close();
      return true;
    }
  }

  /** Only a new process loads the plugins afresh. */
  reset(): Promise<void> {
    this.#idleFailure = undefined;
    return this.close();
  }

  async close(): Promise<void> {
    const runner = this.#runner;
    this.#runner = undefined;
    this.#pluginFiles.clear();
    if (runner) this.#stopped = this.#stopped.then(() => stopRunner(runner));
    await this.#stopped;
  }

  #startJob(operation: string, request: PlanRequest, context: PlanContext): Promise<Report> {
    const job = this.#run(operation, request, context, this.#lastJob);
    this.#lastJob = job.catch(() => undefined);
    return job;
  }

  async #run(
    operation: string,
    request: PlanRequest,
    context: PlanContext,
    lastJob: Promise<unknown>,
  ): Promise<Report> {
    const { inputs, host, signal } = context;
    const isStale = this.#runner?.isUsable === false || [...this.#pluginFiles.values()].some(hasChanged);
    if (!isStale && !(await settlesInTime(lastJob))) this.#runner?.kill();
    if (isStale || this.#runner?.isUsable === false) await this.close();
    if (signal.aborted) throw interrupted();

    const runner = (this.#runner ??= new Runner(this.#env));
    const onItem = (snapshot: unknown): void => this.#record(snapshot as Snapshot, inputs, runner);
    const handle = { ...request.handle, env: { ...request.handle.env } };
    this.#lastInputs = inputs;
    try {
      return await runner.call<Report>(operation, { ...request, handle }, { host, signal, onItem });
    } finally {
      if (!runner.isUsable && runner === this.#runner) await this.close();
    }
  }

  #record(snapshot: Snapshot, inputs: PlanInputs, runner: Runner): void {
    inputs.add(snapshot);
    if (!isPluginCode(snapshot) || runner !== this.#runner) return;
    const first = this.#pluginFiles.get(snapshot.file);
    // Node may still have the first version. If the file has changed since, this plan is out of date already.
    if (first) inputs.add(first);
    else this.#pluginFiles.set(snapshot.file, snapshot);
  }
}
