import type { Workspace } from '../../project/workspace.js';
import { localFolder } from '../../project/state-location.js';
import type { StoredData } from '../../project/with-engine.js';
import { readStackOutputs } from './other-stack.js';
import { localLog, readStoredLogs, type SandboxLog } from './sandbox-log.js';
import { openSandboxStorage } from './sandbox-storage.js';
import type { StackBackend } from './stack-backend.js';

/** What a stack's providers may reach of stored data. Only a run that holds the lock may change the sandbox. */
export function storedData(workspace: Workspace, backend: StackBackend, writable = false): StoredData {
  const { dir, name } = workspace.handle;
  const { server, settings, store } = backend;
  let logAt = (path: string): SandboxLog => localLog(dir, `${localFolder(name)}/${path}`);
  let prepared: Promise<Record<string, string>> | undefined;
  async function prepare(): Promise<Record<string, string>> {
    if (server && settings.sandbox) logAt = await readStoredLogs(store);
    return (await server?.variables()) ?? {};
  }
  return {
    prepare: () => (prepared ??= prepare()),
    readStack: (other, path, given) => readStackOutputs(workspace, backend, other, path, given),
    openSandbox(source) {
      const file = `${encodeURIComponent(source).replaceAll('.', '%2E')}.log`;
      return openSandboxStorage(logAt(`sandbox/${file}`), backend, writable);
    },
  };
}
