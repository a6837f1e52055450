import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mappingOf, UNKNOWN } from '../../core/value.js';
import { stackFromData } from '../../language/index.js';
import type { Connection, Provider } from '../../plugin/provider-contract.js';
import { overriding } from '../../project/plugins/overriding.js';
import { wrapProviders } from '../../project/plugins/wrap-providers.js';
import { Workspace } from '../../project/workspace.js';
import { StackBackend } from '../../deploy/storage/stack-backend.js';

export interface Scratch {
  readonly workspace: Workspace;
  readonly backend: StackBackend;
}

/** A preview calls nothing, so it can take a provider that a sandbox would refuse, as long as it never connects. */
function planningOnly(provider: Provider): Provider {
  const never = (): never => {
    throw new Error('A preview of an empty stack only plans and looks up');
  };
  const connect: Provider['connect'] = (config, context) => {
    const planner = provider.offline(config, context);
    const connection: Connection = {
      place: undefined,
      plan: (request) => planner.plan(request),
      lookup({ type, inputs }) {
        const outputs = ['id', ...Object.keys(provider.lookupSchema(type)?.outputs ?? {})];
        return Promise.resolve({
          ok: true,
          value: { ...mappingOf(outputs.map((name) => [name, UNKNOWN])), ...inputs },
        });
      },
      apply: never,
      read: never,
      find: never,
      import: never,
      close: () => Promise.resolve(),
    };
    return Promise.resolve({ ok: true, value: connection });
  };
  return overriding(provider, {
    ...(!provider.sandbox && { sandbox: 'not-needed', connect }),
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
