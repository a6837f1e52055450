import { error, Failure, type Diagnostic } from '../../core/diagnostic.js';
import { gatherNeeds } from '../../evaluator/provider-needs.js';
import { isGitAddress, type PluginLoader } from '../../plugin/plugin-loader.js';
import { locatingIn } from '../../project/declared-providers.js';
import { programOf } from '../../project/load-stack.js';
import type { ProjectHandle, Workspace } from '../../project/workspace.js';
import { checkOut } from '../../providers/check-out.js';
import type { InstallComponentsOptions, InstalledComponent } from './types.js';

/** Fetches the program's components from git, and those that they use. */
export async function installComponentsOf(
  workspace: Workspace<ProjectHandle>,
  { repository: only, upgrade }: InstallComponentsOptions,
): Promise<InstalledComponent[]> {
  const { files, plugins } = workspace;
  const { value: program, diagnostics } = programOf(workspace);
  if (!program.complete) throw new Failure(diagnostics);

  const installed = new Map<string, InstalledComponent>();
  const problems: Diagnostic[] = [];
  // Only YAML shows which components it uses, so there is no reason to run code.
  const unlessCode: PluginLoader['module'] = async (source) =>
    /\.[cm]?[jt]s(?:$|\?)/.test(source) ? { ok: false, problems: [] } : plugins.module(source);
  const module: PluginLoader['module'] = async (source) => {
    if (!isGitAddress(source) || !source.includes(only ?? '')) return unlessCode(source);
    const key = source.replace(/(?<![:/])\/\/[^?]*/, '');
    const mode = installed.has(key) ? undefined : upgrade ? 'upgrade' : 'check';
    const found = await checkOut(source, { ...locatingIn(workspace), mode });
    if (!found.ok) {
      problems.push(...found.problems);
      return found;
    }
    const { repository, version, commit, previous } = found.value;
    if (mode) installed.set(key, { repository, version, commit, ...(previous && { previous }) });
    return unlessCode(source);
  };
  await gatherNeeds(program, { files, plugins: { ...plugins, module } });

  if (problems.length > 0) throw new Failure(problems);
  if (only && installed.size === 0) {
    const hint = 'Give a part of its git address, or nothing for all of them.';
    throw new Failure(error('not-found', 'no component of the program comes from such a repository', { hint }));
  }
  return [...installed.values()];
}
