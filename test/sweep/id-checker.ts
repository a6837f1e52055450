// Gives invented ids to the import parser of their type, in a confined process that the simulation does not use.
import { Failure } from '../../src/core/diagnostic.js';
import type { ProviderContext } from '../../src/plugin/provider-contract.js';
import { configure } from '../../src/providers/terraform/connect.js';
import { cacheFolder, locateProvider } from '../../src/providers/terraform/install/locate-provider.js';
import { UNCONFIGURED } from '../../src/providers/terraform/protocol/confinement.js';
import { CAPABILITIES, ProviderClient } from '../../src/providers/terraform/provider-client.js';
import { recipeFor } from '../../src/providers/terraform/sandbox/recipes.js';
import { startStub } from '../../src/providers/terraform/sandbox/stub.js';
import { loadSchema } from '../../src/providers/terraform/schema/load-schema.js';
import { tidyInputs } from '../../src/providers/terraform/values/tidy-inputs.js';
import { toTyped } from '../../src/providers/terraform/values/to-typed.js';

/** `unchecked`: the type is not imported by its id, or its import accepts nonsense too. */
export type IdVerdict = 'accepted' | 'rejected' | 'unchecked';

const NONSENSE = ['/x/y', '/', '/ '.repeat(21)];
/** These are imported by words with spaces between them, and never by their id. */
const OTHER_SYNTAX = /^google_.*_iam_(member|binding|audit_config)$/;
const NO_IMPORT = /doesn't support import|Import Not Implemented/i;

export async function openIdChecker(source: string, dir: string, { env, signal }: ProviderContext) {
  const located = await locateProvider({ source, dir, env });
  if (!located.ok) throw new Failure(located.problems);
  const { binary, version, cacheKey } = located.value;
  const launch = { source, binary, dir, env, confinement: UNCONFIGURED };
  const schema = await loadSchema(launch, cacheFolder(env), cacheKey);
  const recipe = recipeFor(source)!;
  const stub = await startStub(recipe.answer);
  const inputs = { ...recipe.defaults, ...recipe.derived?.({}), ...recipe.signIn(`http://${stub.address}`) };
  const { shape } = schema.settings;
  const settings = { name: source, shape, inputs, typed: toTyped(shape, tidyInputs(shape, inputs)) };
  const probes = new Set<string>();
  const confinement = { stub: stub.address, configured: { lookups: new Set<string>(), probes } };
  const client = new ProviderClient({ ...launch, confinement }, schema, version, {
    config: {},
    signal,
    configure: async (plugin) => void (await configure(plugin, settings, signal)),
  });

  /** Empty if the id is parsed. An import that goes on to ask the service has parsed it, and its process is ended. */
  async function complaint(type: string, id: string): Promise<string> {
    await client.running();
    probes.add(id);
    const cancel = new AbortController();
    const listener = () => cancel.abort();
    stub.listeners.add(listener);
    const response = await client
      .call('import', { type, id, capabilities: CAPABILITIES }, cancel.signal)
      .catch((thrown: Error) => ({ diagnostics: [{ severity: 1, summary: thrown.message, detail: '' }] }));
    stub.listeners.delete(listener);
    if (cancel.signal.aborted) return client.close().then(() => '');
    const errors = response.diagnostics.filter(({ severity }) => severity === 1);
    return errors.map(({ summary, detail }) => `${summary} ${detail}`).join('\n');
  }

  return {
    async check(type: string, id: string): Promise<{ verdict: IdVerdict; complaint?: string }> {
      if (OTHER_SYNTAX.test(type)) return { verdict: 'unchecked' };
      const said = await complaint(type, id);
      if (said) return NO_IMPORT.test(said) ? { verdict: 'unchecked' } : { verdict: 'rejected', complaint: said };
      for (const nonsense of NONSENSE) if (await complaint(type, nonsense)) return { verdict: 'accepted' };
      return { verdict: 'unchecked' };
    },
    async close() {
      await client.close();
      stub.close();
    },
  };
}
