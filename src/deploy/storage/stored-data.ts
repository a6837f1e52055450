import type { ResourceGraph } from '../../core/graph.js';
import { sameProvider } from '../../engine/index.js';
import type { State } from '../../state/index.js';
import type { Workspace } from '../../project/workspace.js';
import { localFolder } from '../../project/state-location.js';
import type { StoredData } from '../../project/with-engine.js';
import { readStackOutputs } from './other-stack.js';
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
  const { sandbox } = backend.settings;
  return {
    readStack: (other, path, store) => readStackOutputs(workspace, sandbox, other, path, store),
    readSiblings: () => readSiblingStates(workspace, sandbox),
    openSandbox(source, kind) {
      const pathOf = (owner: string): string => {
        const file = encodeURIComponent(kind ? `${kind}-${owner}` : owner).replaceAll('.', '%2E');
        return `${localFolder(name)}/sandbox/${file}.log`;
      };
      return openSandboxStorage(dir, pathOf(source), backend, writable, pathOf(moved.get(source) ?? source));
    },
  };
}
