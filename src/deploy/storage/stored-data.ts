import { resolve } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import type { Mapping } from '../../core/value.js';
import { findProgram } from '../../project/project-folder.js';
import { Workspace } from '../../project/workspace.js';
import { stackPathOf } from '../../project/stack-names.js';
import { localFolder } from '../../project/state-location.js';
import type { StoredData } from '../../project/with-engine.js';
import { findBackend } from './find-backend.js';
import { openSandboxStorage } from './sandbox-storage.js';
import { StackBackend } from './stack-backend.js';

async function readStackOutputs(
  workspace: Workspace,
  sandbox: boolean,
  name: string,
  path: string | undefined,
): Promise<Mapping> {
  const handle = workspace.handle.origin ?? workspace.handle;
  const found = path === undefined ? undefined : findProgram(resolve(handle.dir, path));
  const dir = found?.dir ?? handle.dir;
  const other = { ...handle, dir, program: found?.programFile ?? handle.program, name, overrides: undefined };
  const state = await findBackend(new Workspace({ ...other, stack: stackPathOf(dir, name) })).read();
  if (state.identity?.sandbox && !sandbox) {
    const message = `the stack ${name} is a sandbox, so its outputs are made up, and this stack is real`;
    throw new Failure(error('sandbox-refused', message, { hint: 'Read a stack that is real too.' }));
  }
  if (state.objects.length > 0 || Object.keys(state.outputs).length > 0) return state.outputs;
  throw new Failure(
    error('not-found', `the stack ${name} in ${path ?? 'this project'} has not been deployed`, {
      hint: 'Run drystone up there first.',
    }),
  );
}

/** What a stack's providers may reach of stored data. Only a run that holds the lock may change the sandbox. */
export function storedData(workspace: Workspace, backend: StackBackend, writable = false): StoredData {
  const { dir, name } = workspace.handle;
  return {
    readStack: (other, path) => readStackOutputs(workspace, backend.settings.sandbox, other, path),
    openSandbox(source) {
      const file = `${encodeURIComponent(source).replaceAll('.', '%2E')}.log`;
      return openSandboxStorage(dir, `${localFolder(name)}/sandbox/${file}`, backend, writable);
    },
  };
}
