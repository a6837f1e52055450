/** What editors, shells and drawings need to know about a project. The work behind each function loads on demand. */
import { error, Failure } from '../../core/diagnostic.js';
import type { ProjectOptions, StackChoice } from '../../project/options.js';
import { withoutWorkspace } from '../../project/workspace.js';
import { projectHandle, stackFiles } from '../../project/stack-names.js';
import type { InstallProvider } from './add-resource.js';
import type { AddedResource, AddResourceOptions } from './add-types.js';
import type { DependencyGraph } from './dependency-graph.js';
import type { WrittenSchemas } from './write-schemas.js';
import { checked, CHOICE, PROJECT } from '../../project/check-options.js';

export type { DependencyGraph, GraphGroup, GraphItem } from './dependency-graph.js';
export type { WrittenSchemas } from './write-schemas.js';

/** Writes a type's example into the program. `install` adds a Terraform provider that the program lacks. */
export function addResource(options: AddResourceOptions, install: InstallProvider): Promise<AddedResource> {
  return withoutWorkspace(async () => {
    const kinds = { type: 'text', name: 'text', lookup: 'true or false', signal: 'an object' } as const;
    const { type, name } = checked('addResource', options, { ...PROJECT, ...kinds });
    if (!type || !name) {
      const hint = 'Give both, as in: drystone add aws:s3:Bucket uploads';
      throw new Failure(error('usage', 'a type and a name are needed', { hint }));
    }
    return (await import('./add-resource.js')).addResourceTo(projectHandle(options), options, install);
  });
}

/** What depends on what in one stack. It comes from the program alone: no state, network or credentials. */
export async function dependencyGraph(options: ProjectOptions & StackChoice = {}): Promise<DependencyGraph> {
  await withoutWorkspace(() => checked('dependencyGraph', options, { ...PROJECT, ...CHOICE }));
  return (await import('./dependency-graph.js')).dependencyGraph(options);
}

/** Writes JSON Schemas for editors into the project, with its own config, components, providers and policies. */
export async function writeSchemas(options: ProjectOptions = {}): Promise<WrittenSchemas> {
  await withoutWorkspace(() => checked('writeSchemas', options, PROJECT));
  return (await import('./write-schemas.js')).writeSchemas(options);
}

/** Unlike `listStacks`, it reads no state, so it answers at once. */
export function listStackNames(options: ProjectOptions = {}): Promise<string[]> {
  return withoutWorkspace(() => [...stackFiles(projectHandle(checked('listStackNames', options, PROJECT)).dir).keys()]);
}
