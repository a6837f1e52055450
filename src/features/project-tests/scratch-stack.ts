import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { stackFromData } from '../../language/index.js';
import type { Connection, Provider } from '../../plugin/provider-contract.js';
import { overriding } from '../../project/plugins/overriding.js';
import { mapAnswer, wrapProviders } from '../../project/plugins/wrap-providers.js';
import { claimedFile } from '../../providers/pending-files.js';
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

/** Refuses to write a file outside `root`, as one with an absolute path would be. */
function confined(provider: Provider, root: string, dir: string): Provider {
  const guarded = (real: Connection): Connection =>
    overriding(real, {
      async apply(request) {
        const path = request.action === 'delete' ? undefined : claimedFile(request.planned.claim);
        if (path === undefined || resolve(dir, path).startsWith(root + sep)) return real.apply(request);
        const message = 'this file is outside the temporary folder, and a test writes nowhere else';
        const hint = 'Use a relative path, which the test may set under "config", or give the test "run: preview".';
        return { outcome: 'failed', problems: [{ code: 'sandbox-refused', message, hint }] };
      },
    });
  return overriding(provider, {
    connect: async (config, context) =>
      mapAnswer(await provider.connect(config, context), (real) => (context.simulation ? real : guarded(real))),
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
    const plugins = wrapProviders(real.plugins, (one) =>
      run === 'preview' ? planningOnly(one) : confined(one, root, dir),
    );
    const handle = { ...real.handle, dir, origin: real.handle, env, stack, host: {} };
    const workspace = new Workspace(handle, {
      files: { ...real.files, dir },
      plugins,
      redactor: real.redactor,
      programs: real.programs,
    });
    return await work({
      workspace,
      backend: new StackBackend(workspace, project, undefined, stackFromData(workspace.files, stack).value),
    });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
