import { Failure } from '../../core/diagnostic.js';
import { readProgramIdentity } from '../../language/program/read-identity.js';
import { readStackSettings } from '../../language/stack/read-stack.js';
import { loadStack, programOf, type LoadedStack, type LoadOptions } from '../../project/load-stack.js';
import { withHosting } from '../../project/stack-server.js';
import { DEFAULT_LOCATION } from '../../project/state-location.js';
import { Workspace, type StackHandle } from '../../project/workspace.js';
import { stackFileOf } from '../../project/stack-file.js';
import { StackBackend } from './stack-backend.js';

/** Finds a stack's state with as little of its files as it takes, so that a mistake elsewhere locks nobody out. */
export function findBackend(workspace: Workspace): StackBackend {
  const { files, handle } = workspace;
  const settings = typeof handle.stack === 'string' ? readStackSettings(files, handle.stack) : stackFileOf(workspace);
  if (!settings.value.sure) throw new Failure(settings.diagnostics);
  const identity =
    typeof handle.program === 'string'
      ? readProgramIdentity(files, handle.program)
      : { ...programOf(workspace).value, sure: true };
  const needsProgram = !handle.hosted && !settings.value.sandbox && !settings.value.state && !settings.value.deployed;
  if (!identity.sure && needsProgram) throw new Failure(programOf(workspace).diagnostics);

  // If the program cannot say where the state is, the stack file's note can.
  const { deployed } = settings.value;
  const noted = !identity.sure && deployed ? { text: deployed.state, span: deployed.span } : undefined;
  return new StackBackend(workspace, identity.name, identity.state ?? noted, withHosting(handle, settings.value));
}

/**
 * The backend of a stack other than the one that is running. Beside a stack that a server hosts, one whose files name
 * no place for its state is on that server too, since a job's folder holds no state.
 */
export function findOtherBackend(handle: StackHandle, sameProject: boolean): StackBackend {
  const backend = findBackend(new Workspace({ ...handle, hosted: undefined }));
  if (!handle.hosted || backend.place !== DEFAULT_LOCATION) return backend;
  const address = sameProject ? handle.hosted.address : new URL(`/${backend.project}`, handle.hosted.address).href;
  const hosted = { address, sandbox: backend.settings.sandbox, borrowed: false };
  return findBackend(new Workspace({ ...handle, hosted }));
}

/** Loads a stack together with its backend, whose keyring decrypts the config. It has no backend only after an error. */
export async function loadWithBackend(
  workspace: Workspace,
  options?: LoadOptions,
): Promise<LoadedStack & { readonly backend: StackBackend | undefined }> {
  let backend: StackBackend | undefined;
  const loaded = await loadStack(workspace, {
    ...options,
    keyringOf(program, stack) {
      backend = new StackBackend(workspace, program.name, program.state, stack);
      return backend.keyring;
    },
  });
  return { ...loaded, backend };
}
