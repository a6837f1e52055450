/** The states of the project's other real stacks, which tell what is secret in the objects that a lookup finds. */
import { Failure } from '../../core/diagnostic.js';
import { stackFiles } from '../../project/stack-names.js';
import type { Workspace } from '../../project/workspace.js';
import { readState, SEALED, type State } from '../../state/index.js';
import { findOtherBackend } from './find-backend.js';

/** Their secrets stay sealed, so it needs no key. A sandbox reads no remote store. */
export async function readSiblingStates(workspace: Workspace, sandbox: boolean): Promise<State[]> {
  const { handle } = workspace;
  const siblings = [...stackFiles(handle.dir)].filter(([name]) => name !== handle.name);
  const unread = (name: string): State[] => {
    const message = `The state of the stack ${name} cannot be read from here. If a lookup finds one of its objects, only what the provider calls sensitive is secret. Put $secret() around any other value that is.`;
    workspace.tell({ type: 'notice', code: 'sibling-unread', message });
    return [];
  };
  const states = siblings.map(async ([name, stack]): Promise<State[]> => {
    try {
      const { settings, shared, server, sealedStore } = findOtherBackend({ ...handle, name, stack }, true);
      if (settings.sandbox || (shared && !server && !settings.deployed)) return [];
      return shared && sandbox ? unread(name) : [(await readState(sealedStore, SEALED)).state];
    } catch (thrown) {
      if (thrown instanceof Failure) return unread(name);
      throw thrown;
    }
  });
  return (await Promise.all(states)).flat();
}
