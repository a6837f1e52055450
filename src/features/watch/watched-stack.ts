import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { PluginLoader } from '../../plugin/plugin-loader.js';
import { deployStack } from '../../deploy/deploy-stack.js';
import { engineOptions, prepareProgram, previewStack } from '../../deploy/plan-stack.js';
import { findProgram, PROGRAM_FILE, programsIn } from '../../project/project-folder.js';
import type { Host, Report } from '../../report/report.js';
import { Workspace, withoutWorkspace, type StackHandle } from '../../project/workspace.js';
import { stackPathOf } from '../../project/stack-names.js';
import type { EngineOptions } from '../../project/with-engine.js';
import { KeptConnections } from './kept-connections.js';
import { KeptPlugins } from './kept-plugins.js';
import { KeptState } from './kept-state.js';
import { overriding } from '../../project/plugins/overriding.js';
import type { PlanInputs } from './plan-inputs.js';
import { sightNames } from './sighting.js';
import { withStableNames } from './stable-names.js';
import type { WatchOptions } from './watch-types.js';

/** Previews and applies one stack, and keeps between previews whatever a save cannot have changed. */
export class WatchedStack {
  readonly state = new KeptState();
  readonly #plugins = new KeptPlugins();
  readonly #connections = new KeptConnections();
  readonly #options: Pick<WatchOptions, 'refresh' | 'parallel'>;
  #handle: StackHandle;
  /** What the kept connections were made for. */
  #world = '';
  #seed = randomUUID();
  #refreshed = false;

  constructor(handle: StackHandle, options: Pick<WatchOptions, 'refresh' | 'parallel'>) {
    this.#handle = { ...handle, keys: new Map() };
    this.#options = options;
  }

  /** With the files that the last plan found. */
  get handle(): StackHandle {
    return this.#handle;
  }

  async preview(inputs: PlanInputs, signal: AbortSignal): Promise<Report> {
    const handle = await this.#locate(inputs, {});
    const options = { signal, parallel: this.#options.parallel, refresh: this.#refreshed || this.#options.refresh };
    let engine: EngineOptions;
    const setting = { handle, files: inputs, signal, engine: () => engine };
    const plugins = this.#connections.loaderFor(this.#plugins.loaderFor(handle, inputs), setting);

    return this.#workspace(handle, inputs, plugins).run(async (workspace) => {
      const prepared = await prepareProgram(workspace);
      const state = await this.state.read(prepared.backend);
      signal.throwIfAborted();
      engine = engineOptions(prepared, state, options);
      const world = JSON.stringify([engine.project, engine.sandbox, state.identity?.lineage, state.serial]);
      if (world !== this.#world) await this.#connections.clear();
      this.#world = world;

      const backend = overriding(prepared.backend, { read: () => Promise.resolve(state) });
      const [report] = await previewStack({ ...prepared, backend }, 'preview', options);
      this.#connections.age();
      return report;
    });
  }

  /** Plans against the real world under the lock, with none of what previews have learnt of it. */
  async apply(inputs: PlanInputs, host: Host, signal: AbortSignal): Promise<Report> {
    const handle = await this.#locate(inputs, host);
    const workspace = this.#workspace(handle, inputs, this.#plugins.loaderFor({ ...handle, host: {} }, inputs));
    const options = { signal, parallel: this.#options.parallel };
    let declined = false;
    try {
      const report = await workspace.run(async () => deployStack(await prepareProgram(workspace), 'up', options));
      declined = report.status === 'declined';
      return report;
    } finally {
      if (!declined) this.#seed = randomUUID();
      await this.forget();
    }
  }

  async refresh(): Promise<void> {
    await this.forget();
    this.#plugins.clear();
    this.#refreshed = true;
  }

  /** Drops what it knows of the real world, and closes every connection. */
  async forget(): Promise<void> {
    this.#refreshed = false;
    this.state.clear();
    await this.#connections.clear();
  }

  #workspace(handle: StackHandle, files: PlanInputs, plugins: PluginLoader): Workspace {
    return new Workspace(handle, { files, plugins: withStableNames(plugins, this.#seed) });
  }

  /** Finds the program's and the stack's file anew, since either may be renamed from `.yaml` to `.yml`, or be gone. */
  #locate(inputs: PlanInputs, host: Host): Promise<StackHandle> {
    const { dir, name } = this.#handle;
    inputs.add(sightNames(dir, (file) => PROGRAM_FILE.test(file)));
    // The other stacks' names matter too: policies name them, and so do hints.
    inputs.add(sightNames(join(dir, 'stacks'), (file) => /^[A-Za-z\d].*\.ya?ml$/i.test(file)));
    return withoutWorkspace(() => {
      // With no program here, the search would go on to another project above this one.
      const program = programsIn(dir).length > 0 ? findProgram(dir).programFile : this.#handle.program;
      this.#handle = { ...this.#handle, program, stack: stackPathOf(dir, name) };
      return { ...this.#handle, host };
    });
  }
}
