/** The API's functions that send events or can load a plugin. */
import type { Conversion } from '../features/convert/types.js';
import type { AddedResource, AddResourceOptions } from '../features/editor/add-types.js';
import type { Explanation } from '../features/editor/explain.js';
import type { DependencyGraph, WrittenSchemas } from '../features/editor/index.js';
import type { StateImport, StateImportOptions } from '../features/import/state-file/api.js';
import type { TestOptions, TestRun } from '../features/project-tests/test-types.js';
import type {
  AddedProvider,
  AddProviderOptions,
  InstallComponentsOptions,
  InstalledComponent,
  ProviderEntry,
} from '../features/providers/types.js';
import type { Watcher, WatchOptions } from '../features/watch/watch-types.js';
import { checked, CHOICE, PROJECT } from '../project/check-options.js';
import type { ProjectOptions, StackChoice } from '../project/options.js';
import { withoutWorkspace } from '../project/workspace.js';
import { callFunction } from './call-function.js';
import { isolationOf } from './isolate.js';
import type { IsolateOption } from './types.js';

/** Installs a Terraform provider, declares it in the program unless it is there, and locks its version. */
export function addProvider(options: AddProviderOptions & IsolateOption): Promise<AddedProvider> {
  return callFunction('addProvider', options);
}

/** The providers that the program declares, and those that its components bring. */
export function listProviders(options: ProjectOptions & IsolateOption = {}): Promise<ProviderEntry[]> {
  return callFunction('listProviders', options);
}

/** Fetches the program's components from git, and pins their commits. */
export function installComponents(
  options: InstallComponentsOptions & IsolateOption = {},
): Promise<InstalledComponent[]> {
  return callFunction('installComponents', options);
}

/** Writes the example of a type, a component or a policy into the program, and adds its provider if that is missing. */
export function addResource(options: AddResourceOptions & IsolateOption): Promise<AddedResource> {
  return callFunction('addResource', options);
}

/** Writes `drystone.yaml` and `stacks/` for the Pulumi project in a folder. It overwrites no file. */
export function convertPulumiProject(options: ProjectOptions & IsolateOption = {}): Promise<Conversion> {
  return callFunction('convertPulumiProject', options);
}

/** What depends on what in one stack. It comes from the program alone: no state, network or credentials. */
export function dependencyGraph(options: ProjectOptions & StackChoice & IsolateOption = {}): Promise<DependencyGraph> {
  return callFunction('dependencyGraph', options);
}

/**
 * Describes a type, a component or policy (`std:Name`, or its file), or an error code. Any other word is searched
 * for, and no word lists every type.
 */
export function explain(topic = '', options: ProjectOptions & IsolateOption = {}): Promise<Explanation> {
  return callFunction('explain', options, topic);
}

/** Writes a program and a state for all that a Terraform state file holds. It starts a project if there is none. */
export function importTerraformState(options: StateImportOptions & IsolateOption): Promise<StateImport> {
  return callFunction('importTerraformState', options);
}

/** Records the resources of a `pulumi stack export`. It writes a program too, unless the project's declares them. */
export function importPulumiStack(options: StateImportOptions & IsolateOption): Promise<StateImport> {
  return callFunction('importPulumiStack', options);
}

/** Runs a project's `*.test.yaml` files. Tests that fail are in the result: only a run that cannot start rejects. */
export function runTests(options: TestOptions & IsolateOption = {}): Promise<TestRun> {
  return callFunction('runTests', options);
}

/** Writes JSON Schemas for editors into the project, with its own config, components, providers and policies. */
export function writeSchemas(options: ProjectOptions & IsolateOption = {}): Promise<WrittenSchemas> {
  return callFunction('writeSchemas', options);
}

/** Plans a stack now and on every save. It rejects if there is no such stack, and resolves before the first update. */
export function watchStack(options: WatchOptions): Promise<Watcher> {
  return withoutWorkspace(async () => {
    const { isolate } = checked('watchStack', options, {
      ...PROJECT,
      ...CHOICE,
      server: 'an object',
      onUpdate: 'a function',
      onActivity: 'a function',
      apply: 'true or false',
      refresh: 'true or false',
      parallel: 'a number',
      signal: 'an object',
      isolate: 'true or false',
    });
    const { startWatcher } = await import('../features/watch/stack-watcher.js');
    return startWatcher({ ...options, isolate: isolationOf(isolate) });
  });
}
