import type { PluginLoader } from '../../plugin/plugin-loader.js';
import type { Answer } from '../../plugin/provider-contract.js';
import { Workspace, type StackHandle } from '../../project/workspace.js';
import { overriding } from '../../project/plugins/overriding.js';
import type { PlanInputs } from './plan-inputs.js';
import { hasChanged, snapshotPlugin, type Snapshot } from './snapshot.js';

interface Entry {
  readonly loader: PluginLoader;
  readonly snapshots: readonly Snapshot[];
  /** The version constraint, for a Terraform provider. */
  readonly constraint?: string | undefined;
}

/** Keeps each plugin loaded for as long as its files stay the same. Each has its own loader, to be reloaded alone. */
export class PluginCache {
  readonly #entries = new Map<string, Entry>();

  /** The loader for one plan. It adds the files of the plugins that the plan uses to `inputs`. */
  loaderFor(handle: StackHandle, inputs: PlanInputs): PluginLoader {
    const base = new Workspace(handle).plugins;
    const used = new Map<string, Entry>();
    const answers = new Map<string, Promise<Answer<unknown>>>();

    const use = (source: string): Entry => {
      let entry = this.#entries.get(source);
      if (!entry || entry.snapshots.some(hasChanged)) {
        const snapshots = base.builtInProviders.includes(source) ? [] : snapshotPlugin(source, handle.dir);
        entry = { loader: new Workspace(handle).plugins, snapshots };
      }
      // It is only cached once it has loaded, so that a failure is tried again by the next plan.
      this.#entries.delete(source);
      used.set(source, entry);
      return entry;
    };

    const load = async <T>(
      source: string,
      ask: (loader: PluginLoader) => Promise<Answer<T>>,
      constraint?: string,
    ): Promise<Answer<T>> => {
      if (this.#entries.get(source)?.constraint !== constraint) this.#entries.delete(source);
      const entry = used.get(source) ?? use(source);
      for (const snapshot of entry.snapshots) inputs.add(snapshot);
      const answer = await ask(entry.loader);
      if (answer.ok) this.#entries.set(source, { ...entry, constraint });
      return answer;
    };

    const once = <T>(key: string, make: () => Promise<Answer<T>>): Promise<Answer<T>> => {
      if (!answers.has(key)) answers.set(key, make());
      return answers.get(key) as Promise<Answer<T>>;
    };

    return overriding(base, {
      provider: (source, version) =>
        once(`provider ${source}`, () =>
          load(source, (loader) => loader.provider(source, version), version?.constraint),
        ),
      module: (source) => once(`module ${source}`, () => load(source, (loader) => loader.module(source))),
    });
  }

  clear(): void {
    this.#entries.clear();
  }
}
