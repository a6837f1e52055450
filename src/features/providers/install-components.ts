import { error, Failure, type Diagnostic } from '../../core/diagnostic.js';
import { isGitAddress, type PluginLoader } from '../../plugin/plugin-loader.js';
import { locatingIn } from '../../project/declared-providers.js';
import { programOf } from '../../project/load-stack.js';
import type { ProjectHandle, Workspace } from '../../project/workspace.js';
import { checkOut } from '../../providers/check-out.js';
import { BEFORE_PLUGIN } from '../../report/run-host.js';
import { findComponents } from './find-components.js';
import type { InstallComponentsOptions, InstalledComponent } from './types.js';

/** Fetches the program's components from git, and those that they use. */
export async function installComponentsOf(
  workspace: Workspace<ProjectHandle>,
  { repository: only, upgrade }: InstallComponentsOptions,
): Promise<InstalledComponent[]> {
  const { handle, plugins } = workspace;
  const { value: program, diagnostics } = programOf(workspace);
  if (!program.complete) throw new Failure(diagnostics);

  // What is fetched may be code. The call has to move to a runner before it changes a pin, and not after.
  await handle.host[BEFORE_PLUGIN]?.();

  const installed = new Map<string, InstalledComponent>();
  const problems: Diagnostic[] = [];
  const answers = new Map<string, ReturnType<PluginLoader['module']>>();
  const install: PluginLoader['module'] = async (source) => {
    if (!isGitAddress(source) || !source.includes(only ?? '')) return plugins.module(source);
    const key = source.replace(/(?<![:/])\/\/[^?]*/, '');
    const mode = installed.has(key) ? undefined : upgrade ? 'upgrade' : 'check';
    const found = await checkOut(source, { ...locatingIn(workspace), mode });
    if (!found.ok) {
      problems.push(...found.problems);
      return found;
    }
    const { repository, version, commit, previous } = found.value;
    if (mode) installed.set(key, { repository, version, commit, ...(previous && { previous }) });
    return plugins.module(source);
  };
  // Every stack asks for the same sources, and a repository that fails is reported once.
  const module: PluginLoader['module'] = (source) => {
    const answer = answers.get(source) ?? install(source);
    answers.set(source, answer);
    return answer;
  };
  const { unbuilt } = await findComponents(workspace, program, module);
  for (const [stack, reasons] of unbuilt) {
    const cause = reasons.at(-1)?.message;
    const message = `Warning: the program's components were not installed for the stack ${stack}: ${cause}`;
    workspace.tell({ type: 'notice', code: 'provider-install', message: workspace.redactor.redact(message) });
  }

  if (problems.length > 0) throw new Failure(problems);
  if (only && installed.size === 0) {
    const hint = 'Give a part of its git address, or nothing for all of them.';
    throw new Failure(error('not-found', 'no component of the program comes from such a repository', { hint }));
  }
  return [...installed.values()];
}
