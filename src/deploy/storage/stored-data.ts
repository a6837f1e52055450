import type { Workspace } from '../../project/workspace.js';
import { localFolder } from '../../project/state-location.js';
import type { StoredData } from '../../project/with-engine.js';
import { readStackOutputs } from './other-stack.js';
import { openSandboxStorage } from './sandbox-storage.js';
import type { StackBackend } from './stack-backend.js';

/** What a stack's providers may reach of stored data. Only a run that holds the lock may change the sandbox. */
export function storedData(workspace: Workspace, backend: StackBackend, writable = false): StoredData {
  const { dir, name } = workspace.handle;
  return {
    readStack: (other, path, store) => readStackOutputs(workspace, backend.settings.sandbox, other, path, store),
    openSandbox(source) {
      const file = `${encodeURIComponent(source).replaceAll('.', '%2E')}.log`;
      return openSandboxStorage(dir, `${localFolder(name)}/sandbox/${file}`, backend, writable);
    },
  };
}
