/** Finds the components that code uses. Only running the code shows them, and each stack may have others. */
import type { Diagnostic } from '../../core/diagnostic.js';
import { gatherNeeds, type ProviderNeed } from '../../evaluator/provider-needs.js';
import type { Program } from '../../language/index.js';
import { schemeOf, type PluginLoader } from '../../plugin/plugin-loader.js';
import { checkOffline } from '../../project/check-offline.js';
import { loadStack } from '../../project/load-stack.js';
import { stackFiles } from '../../project/stack-names.js';
import { stacksToCheck } from '../../project/validate.js';
import { Workspace, type ProjectHandle } from '../../project/workspace.js';

export interface Found {
  readonly needs: readonly ProviderNeed[];
  /** For each stack in which the program in code could not be run, the reasons. */
  readonly unbuilt: ReadonlyMap<string, readonly Diagnostic[]>;
}

/** Compiles every stack, with `module` to load the components. No Terraform provider is downloaded or started. */
export async function findComponents(
  shared: Workspace<ProjectHandle>,
  program: Program,
  module: PluginLoader['module'] = (source) => shared.plugins.module(source),
): Promise<Found> {
  const { handle, files, redactor } = shared;
  const provider: PluginLoader['provider'] = async (source, version) =>
    schemeOf(source).downloaded ? { ok: false, problems: [] } : shared.plugins.provider(source, version);
  const plugins = { ...shared.plugins, module, provider };
  const needs = await gatherNeeds(program, { files, plugins });
  const onNeed = (need: ProviderNeed): void => void needs.push(need);
  const unbuilt = new Map<string, readonly Diagnostic[]>();
  for (const [name, stack] of stacksToCheck(stackFiles(handle.dir))) {
    const workspace = new Workspace({ ...handle, name, stack, overrides: undefined }, { files, plugins, redactor });
    const loaded = await loadStack(workspace, { missing: 'warning', onNeed });
    await checkOffline(workspace, loaded);
    if (program.code && !loaded.namesInCode) unbuilt.set(name, loaded.diagnostics);
  }
  return { needs, unbuilt };
}

/** The providers that the program's components bring. */
export async function needsOf(workspace: Workspace<ProjectHandle>, program: Program): Promise<readonly ProviderNeed[]> {
  return program.code ? (await findComponents(workspace, program)).needs : gatherNeeds(program, workspace);
}
