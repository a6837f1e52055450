import type { ResourceGraph } from '../../core/graph.js';
import { sameProvider } from '../../engine/index.js';
import type { State } from '../../state/index.js';
import type { Workspace } from '../../project/workspace.js';
import { localFolder } from '../../project/state-location.js';
import type { StoredData } from '../../project/with-engine.js';
import { readStackOutputs } from './other-stack.js';
import { localLog, readStoredLogs, type SandboxLog } from './sandbox-log.js';
import { openSandboxStorage } from './sandbox-storage.js';
import { readSiblingStates } from './sibling-states.js';
import type { StackBackend } from './stack-backend.js';

/** For each source in the program that the state does not name yet, the one from which its file has moved. */
export function movedSources({ nodes }: ResourceGraph, { providers }: State): Map<string, string> {
  const moved = new Map<string, string>();
  for (const node of nodes) {
    if (node.kind !== 'provider' || providers.some(({ source }) => source === node.source)) continue;
    const record = providers.find((one) => sameProvider(one, { ...one, name: node.name, source: node.source }));
    if (record) moved.set(node.source, record.source);
  }
  return moved;
}

/** What a stack's providers may reach of stored data. Only a run that holds the lock may change the sandbox. */
export function storedData(
  workspace: Workspace,
  backend: StackBackend,
  writable = false,
  moved: ReadonlyMap<string, string> = new Map(),
): StoredData {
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
    readSiblings: () => readSiblingStates(workspace, settings.sandbox),
    openSandbox(source, kind) {
      const logOf = (owner: string): SandboxLog => {
        const file = encodeURIComponent(kind ? `${kind}-${owner}` : owner).replaceAll('.', '%2E');
        return logAt(`sandbox/${file}.log`);
      };
      return openSandboxStorage(logOf(source), backend, writable, logOf(moved.get(source) ?? source));
    },
  };
}
