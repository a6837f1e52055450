import type { PluginLoader } from '../../plugin/plugin-loader.js';
import type { Answer } from '../../plugin/provider-contract.js';
import { Workspace, type StackHandle } from '../../project/workspace.js';
import { overriding } from '../../project/plugins/overriding.js';
import { PlanInputs } from './plan-inputs.js';
import { sightPlugin } from './sighting.js';

interface Kept {
  readonly loader: PluginLoader;
  readonly inputs: PlanInputs;
  /** On the version of a Terraform provider. */
  readonly constraint?: string | undefined;
}

/** Keeps each plugin loaded for as long as its files stay the same. Each has its own loader, to be reloaded alone. */
export class KeptPlugins {
  readonly #kept = new Map<string, Kept>();

  /** The loader for one plan. It adds the files of the plugins that the plan uses to `inputs`. */
  loaderFor(handle: StackHandle, inputs: PlanInputs): PluginLoader {
    const base = new Workspace(handle).plugins;
    const used = new Map<string, Kept>();
    const answers = new Map<string, Promise<Answer<unknown>>>();

    const use = (source: string): Kept => {
      let kept = this.#kept.get(source);
      if (!kept || kept.inputs.changed().length > 0) {
        const own = new PlanInputs(handle.dir);
        if (!base.builtInProviders.includes(source)) for (const seen of sightPlugin(source, handle.dir)) own.add(seen);
        kept = { loader: new Workspace(handle, { files: own }).plugins, inputs: own };
      }
      // It is only kept once it has loaded, so that a failure is tried again by the next plan.
      this.#kept.delete(source);
      used.set(source, kept);
      return kept;
    };

    const load = async <T>(
      source: string,
      ask: (loader: PluginLoader) => Promise<Answer<T>>,
      constraint?: string,
    ): Promise<Answer<T>> => {
      if (this.#kept.get(source)?.constraint !== constraint) this.#kept.delete(source);
      const kept = used.get(source) ?? use(source);
      const note = (): void => kept.inputs.sightings.forEach((seen) => inputs.add(seen));
      note();
      const answer = await ask(kept.loader);
      note();
      if (answer.ok) this.#kept.set(source, { ...kept, constraint });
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
    this.#kept.clear();
  }
}
