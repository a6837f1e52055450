import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stackFromData } from '../../language/index.js';
import type { Provider } from '../../plugin/provider-contract.js';
import { overriding } from '../../project/plugins/overriding.js';
import { wrapProviders } from '../../project/plugins/wrap-providers.js';
import { Workspace } from '../../project/workspace.js';
import { StackBackend } from '../../deploy/storage/stack-backend.js';

export interface Scratch {
  readonly workspace: Workspace;
  readonly backend: StackBackend;
}

/** A preview changes nothing, so it can plan a type that a sandbox would refuse. */
function planningOnly(provider: Provider): Provider {
  return overriding(provider, {
    resourceSchema(type) {
      const schema = provider.resourceSchema(type);
      return schema && { ...schema, escapesSandbox: false };
    },
  });
}

/**
 * Gives `work` an empty sandbox of the same name as the real stack, with state and key in a temporary folder. Providers
 * read the project's files, and what they write goes to that folder too.
 */
export async function withScratchStack<T>(
  real: Workspace,
  project: string,
  run: 'preview' | 'up',
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), 'drystone-test-'));
  try {
    // Deep enough for paths that start with a few `..` to stay inside.
    const dir = join(root, 'a/b/c/project');
    mkdirSync(dir, { recursive: true });
    const env = { ...real.handle.env, DRYSTONE_KEY_FILE: join(root, 'key'), DRYSTONE_PASSPHRASE: undefined };
    const stack = { sandbox: true };
    const plugins = run === 'preview' ? wrapProviders(real.plugins, planningOnly) : real.plugins;
    const handle = { ...real.handle, dir, origin: real.handle, env, stack, host: {} };
    const workspace = new Workspace(handle, { files: { ...real.files, dir }, plugins, redactor: real.redactor });
    return await work({
      workspace,
      backend: new StackBackend(workspace, project, undefined, stackFromData(workspace.files, stack).value),
    });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
