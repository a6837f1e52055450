import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { findProgram, PROGRAM_FILE, programsIn } from '../../project/project-folder.js';
import { stackPathOf } from '../../project/stack-names.js';
import { withoutWorkspace, type StackHandle } from '../../project/workspace.js';
import type { Report } from '../../report/report.js';
import type { RunHost } from '../../report/run-host.js';
import { LocalPlanner, type PlanRequest, type StackPlanner } from './local-planner.js';
import type { PlanInputs } from './plan-inputs.js';
import { RunnerPlanner } from './runner-planner.js';
import { snapshotNames } from './snapshot.js';
import type { WatchOptions } from './watch-types.js';

type Options = Pick<WatchOptions, 'refresh' | 'parallel' | 'isolate'>;

/** Previews and applies one stack through a planner. It holds what has to survive a restart of the runner. */
export class WatchedStack {
  readonly #planner: StackPlanner;
  readonly #options: Options;
  #handle: StackHandle;
  #seed: string;
  #refreshed = false;

  constructor(handle: StackHandle, options: Options) {
    // A preview sends no events, and an apply brings its own host.
    this.#handle = { ...handle, host: {} };
    this.#options = options;
    this.#seed = handle.hosted?.seed ?? randomUUID();
    this.#planner = options.isolate === false ? new LocalPlanner() : new RunnerPlanner(handle.env);
  }

  /** With the files that the last plan found. */
  get handle(): StackHandle {
    return this.#handle;
  }

  async preview(inputs: PlanInputs, signal: AbortSignal): Promise<Report> {
    return this.#planner.preview(await this.#request(inputs), { inputs, host: {}, signal });
  }

  async apply(inputs: PlanInputs, host: RunHost, signal: AbortSignal): Promise<Report> {
    const request = await this.#request(inputs);
    let declined = false;
    try {
      const report = await this.#planner.apply(request, { inputs, host, signal });
      declined = report.status === 'declined';
      return report;
    } finally {
      if (!declined) this.#seed = randomUUID();
      this.#refreshed = false;
    }
  }

  /** Makes the next preview load the plugins again, and read the real resources. */
  async refresh(): Promise<void> {
    await this.#planner.reset();
    this.#refreshed = true;
  }

  /** True if there is a reason to plan again although no file has changed. */
  pollState(): Promise<boolean> {
    return this.#planner.pollState();
  }

  close(): Promise<void> {
    return this.#planner.close();
  }

  /** Looks for the program file and the stack file each time, since either may be renamed from `.yaml` to `.yml`, or be gone. */
  #request(inputs: PlanInputs): Promise<PlanRequest> {
    const { dir, name } = this.#handle;
    inputs.add(snapshotNames(dir, PROGRAM_FILE));
    // The other stacks' names matter too: policies name them, and so do hints.
    inputs.add(snapshotNames(join(dir, 'stacks'), /^[A-Za-z\d].*\.ya?ml$/i));
    return withoutWorkspace(() => {
      // With no program here, the search would go on to another project above this one.
      const program = programsIn(dir).length > 0 ? findProgram(dir).programFile : this.#handle.program;
      this.#handle = {
        ...this.#handle,
        program,
        stack: this.#handle.hosted ? this.#handle.stack : stackPathOf(dir, name),
      };
      const { parallel, refresh } = this.#options;
      return { handle: this.#handle, seed: this.#seed, parallel, refresh: this.#refreshed || refresh };
    });
  }
}
