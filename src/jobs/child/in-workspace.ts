import type { StackOptions } from '../../index.js';
import { projectHandle, stackHandle } from '../../project/stack-names.js';
import { Workspace } from '../../project/workspace.js';

/** For what the API has no method for. */
export function inWorkspace<T>(options: StackOptions, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  return new Workspace(stackHandle(projectHandle(options), options)).run(work);
}
