import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { TERRAFORM_PREFIX, type PluginLoader } from '../../../plugin/plugin-loader.js';
import type { Answer, Provider } from '../../../plugin/provider-contract.js';
import { toYaml } from '../../../language/index.js';
import { stackFileText } from '../../../project/stack-file.js';
import { openTerraformProvider } from '../../../providers/terraform/index.js';
import type { LockEntry } from '../../../providers/terraform/install/lock-file.js';
import { projectFiles } from '../../../project/project-files.js';
import { programsIn } from '../../../project/project-folder.js';
import { Workspace, type StackHandle } from '../../../project/workspace.js';
import { checkStackName, chooseStack, projectHandle, stackFiles } from '../../../project/stack-names.js';
import type { StateImportOptions } from './api.js';
import { locatingIn } from '../../../project/declared-providers.js';
import { withChanges } from '../../../project/file-changes.js';
import { nameOf } from '../new-names.js';

/** The project and the stack that an import goes into. What does not exist yet is only in memory. */
export interface Destination {
  /** The tool that the state comes from. A new file of the program is named after it. */
  readonly tool: 'terraform' | 'pulumi';
  readonly workspace: Workspace;
  readonly programFile: string;
  readonly stackFile: string;
  /** The files that are still to be made. */
  readonly fresh: ReadonlyMap<string, Uint8Array>;
  /** The lock file entries to add for the providers that have been loaded. */
  readonly locks: ReadonlyMap<string, LockEntry>;
}

const FIRST_STACK = 'main';

function isInProject(start: string): boolean {
  for (let dir = start; programsIn(dir).length === 0; dir = dirname(dir)) if (dir === dirname(dir)) return false;
  return true;
}

/** Loads providers as usual, but keeps their lock entries in `locks`, since a failed import is to write nothing. */
function holdingLocks(
  workspace: Workspace,
  locks: Map<string, LockEntry>,
  signal: AbortSignal | undefined,
): PluginLoader {
  const { plugins } = workspace;
  const opened = new Map<string, Promise<Answer<Provider>>>();
  return {
    ...plugins,
    provider(source, wish) {
      if (!source.startsWith(TERRAFORM_PREFIX)) return plugins.provider(source, wish);
      const request = { ...locatingIn(workspace), ...wish, source: source.slice(TERRAFORM_PREFIX.length), signal };
      const provider =
        opened.get(source) ?? openTerraformProvider({ ...request, onLock: (key, entry) => locks.set(key, entry) });
      opened.set(source, provider);
      return provider;
    },
  };
}

export function openDestination(options: StateImportOptions, tool: Destination['tool']): Destination {
  const { env = process.env, host = {}, lockTimeout } = options;
  const start = resolve(options.dir ?? '.');
  const project = isInProject(start)
    ? projectHandle(options)
    : { dir: start, program: 'drystone.yaml', env, host, lockTimeout };
  const { dir } = project;
  const programFile = project.program as string;
  const stacks = stackFiles(dir);
  const name =
    stacks.size > 0 ? chooseStack(dir, options.stack, env) : (options.stack ?? (env['DRYSTONE_STACK'] || FIRST_STACK));
  checkStackName(name);
  const stackFile = stacks.get(name) ?? `stacks/${name}.yaml`;

  const fresh = new Map<string, Uint8Array>();
  if (!existsSync(join(dir, programFile))) {
    fresh.set(programFile, Buffer.from(toYaml({ name: nameOf([basename(dir).toLowerCase()]) })));
  }
  if (!stacks.has(name)) fresh.set(stackFile, Buffer.from(stackFileText(name, false)));
  const handle: StackHandle = { ...project, name, stack: stackFile, overrides: options.config };
  const locks = new Map<string, LockEntry>();
  const plugins = holdingLocks(new Workspace(handle), locks, options.signal);
  const workspace = new Workspace(handle, { files: withChanges(projectFiles(dir), fresh), plugins });
  return { tool, workspace, programFile, stackFile, fresh, locks };
}
