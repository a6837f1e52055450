/** Loads plugins for an editor: it keeps them between keystrokes, downloads nothing, and runs only what it may. */
import { warning, type Diagnostic } from '../core/diagnostic.js';
import { schemeOf, type Access, type PluginLoader } from '../plugin/plugin-loader.js';
import type { Answer, Provider } from '../plugin/provider-contract.js';
import { mapAnswer } from '../project/plugins/wrap-providers.js';
import { Workspace, type ProjectHandle } from '../project/workspace.js';
import { BEFORE_PLUGIN } from '../report/run-host.js';
import type { Environment } from '../core/environment.js';
import type { Snapshot } from './buffer-files.js';

class CodeRefused extends Error {}

/** The plugins that have loaded. One that failed is tried again by the next request. */
export type LoadedPlugins = Map<string, Answer<unknown>>;

export interface EditorPlugins extends PluginLoader {
  /** Every source that was asked for, except those that are built in. */
  readonly sources: ReadonlySet<string>;
  /** Those of them that `no-code` kept from running. */
  readonly withheld: ReadonlySet<string>;
}

export function editorHandle({ dir, programFile }: Snapshot, env: Environment, access: Access): ProjectHandle {
  const host = access === 'no-code' ? { [BEFORE_PLUGIN]: () => Promise.reject(new CodeRefused()) } : {};
  return { dir, program: programFile, env: { ...env, DRYSTONE_OFFLINE: '1' }, host, access };
}

/** The command line would fetch these, so they are no mistakes in the program. */
function softened(problem: Diagnostic): Diagnostic {
  const isMissing = problem.code === 'provider-not-installed' || problem.message.includes('has not been fetched');
  const message = problem.message.replace('this command works offline', 'the editor fetches nothing');
  return isMissing ? { ...problem, message, severity: 'warning' } : problem;
}

/** Its schema still checks the properties. Only its program could plan. */
function withoutPlans(provider: Provider): Provider {
  return { ...provider, offline: () => ({ plan: () => Promise.resolve({ ok: false, problems: [] }) }) };
}

/** `whyNoCode` ends the sentence "./x.ts is not checked, because ...". */
export function editorPlugins(handle: ProjectHandle, loaded: LoadedPlugins, whyNoCode: string): EditorPlugins {
  const loader = new Workspace(handle).plugins;
  const { builtInProviders } = loader;
  const [sources, withheld] = [new Set<string>(), new Set<string>()];

  function withhold(source: string): Answer<never> {
    withheld.add(source);
    return { ok: false, problems: [warning('plugin-error', `${source} is not checked, because ${whyNoCode}`)] };
  }

  async function load<T>(source: string, key: string, ask: () => Promise<Answer<T>>): Promise<Answer<T>> {
    if (!builtInProviders.includes(source) && !source.startsWith('std:')) sources.add(source);
    try {
      const answer = (loaded.get(key) as Answer<T> | undefined) ?? (await ask());
      if (!answer.ok) return { ok: false, problems: answer.problems.map(softened) };
      loaded.set(key, answer);
      return answer;
    } catch (thrown) {
      if (thrown instanceof CodeRefused) return withhold(source);
      throw thrown;
    }
  }

  // As with any loader, only the first version that is asked for counts.
  const constraints = new Map<string, string | undefined>();
  return {
    builtInProviders,
    sources,
    withheld,
    module: (source) => load(source, `module ${source}`, () => loader.module(source)),
    async provider(source, version) {
      if (!constraints.has(source)) constraints.set(source, version?.constraint);
      const key = `provider ${source} ${constraints.get(source)}`;
      const answer = await load(source, key, () => loader.provider(source, version));
      if (handle.access !== 'no-code' || !schemeOf(source).ownProcess) return answer;
      const refusal = withhold(source);
      const needsRun = !answer.ok && answer.problems.some(({ message }) => message.endsWith('until it has run'));
      return needsRun ? refusal : mapAnswer(answer, withoutPlans);
    },
  };
}
