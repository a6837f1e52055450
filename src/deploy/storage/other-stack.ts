/** Reads the outputs of another stack, for the lookup `core:Stack`. It takes no lock, and writes nothing. */
import { resolve } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import { entriesOf, mappingOf, type Mapping, type Value } from '../../core/value.js';
import type { StackStore } from '../../plugin/provider-contract.js';
import { findProgram } from '../../project/project-folder.js';
import { keySourceOf } from '../../project/stack-key.js';
import { checkStackName, stackPathOf } from '../../project/stack-names.js';
import type { ProjectHandle, Workspace } from '../../project/workspace.js';
import { keyService } from '../../secrets/connect-key-service.js';
import { isService, parseKeySource } from '../../secrets/key-source.js';
import { Keyring } from '../../secrets/keyring.js';
import { readState, SEALED, type State } from '../../state/index.js';
import { findOtherBackend } from './find-backend.js';
import { openStore } from './open-store.js';
import { unseal } from './sealed-state.js';
import type { StackBackend } from './stack-backend.js';
import { readHandovers } from './stored-envelopes.js';

interface Found {
  /** Its secrets are still sealed. */
  readonly state: State;
  readonly keyring: Keyring;
  /** For messages. It holds no password. */
  readonly where: string;
}

async function inProject(
  handle: ProjectHandle,
  name: string,
  path: string | undefined,
  sandbox: boolean,
): Promise<Found> {
  const found = path === undefined ? undefined : findProgram(resolve(handle.dir, path));
  const dir = found?.dir ?? handle.dir;
  const other = { ...handle, dir, program: found?.programFile ?? handle.program, name, overrides: undefined };
  const backend = findOtherBackend({ ...other, stack: stackPathOf(dir, name) }, dir === handle.dir);
  const { settings, place, shared } = backend;
  // A sandbox contacts no remote store and no key service, however the lookup leads to them.
  // A server's own sandboxes are all in its store.
  if (sandbox && !settings.sandbox && (shared || isService(keySourceOf(settings))))
    return inStore(other, name, { state: place, secrets: settings.secrets?.text }, sandbox);
  return { state: await backend.read(SEALED), keyring: backend.keyring, where: path ?? 'this project' };
}

async function inStore(
  { dir, env, login }: ProjectHandle,
  name: string,
  given: StackStore,
  sandbox: boolean,
): Promise<Found> {
  checkStackName(name);
  const { store, shared, text: where } = openStore({ text: given.state }, { dir, name, env, login });
  if (shared && sandbox) {
    const hint =
      'Give the lookup the outputs to use here, under options:\nsandboxOutputs: { outputs: { NAME: VALUE } }';
    throw new Failure(error('sandbox-refused', `this stack is a sandbox, so it does not read ${where}`, { hint }));
  }
  const secrets = given.secrets ?? (/^https?:/.test(where) ? where : undefined);
  const source = secrets === undefined ? undefined : parseKeySource(secrets);
  const { state } = await readState(store, SEALED);
  const movedTo = state.identity?.movedTo;
  if (movedTo !== undefined) {
    const hint = 'Set the property state to that place.';
    throw new Failure(error('state-missing', `the state of the stack ${name} has moved to ${movedTo}`, { hint }));
  }
  const keyring = new Keyring({
    source,
    service: isService(source) && !sandbox ? keyService(source, env, { stack: name, login }) : undefined,
    env,
    handovers: () => readHandovers(store).catch(() => []),
    onNewKeyFile: () => undefined,
  });
  return { state, keyring, where };
}

/** A secret output that cannot be decrypted is locked, so that only what reads it fails. */
export async function readStackOutputs(
  workspace: Workspace,
  { settings: { sandbox }, server }: StackBackend,
  name: string,
  path: string | undefined,
  store: StackStore | undefined,
): Promise<Mapping> {
  const project = workspace.handle.origin ?? workspace.handle;
  const handle = { ...project, env: { ...project.env, ...(await server?.variables()) } };
  const { state, keyring, where } = await (store
    ? inStore(handle, name, store, sandbox)
    : inProject(handle, name, path, sandbox));
  if (state.identity?.sandbox && !sandbox) {
    const message = `the stack ${name} is a sandbox, so its outputs are made up, and this stack is real`;
    throw new Failure(error('sandbox-refused', message, { hint: 'Read a stack that is real too.' }));
  }
  if (state.objects.length === 0 && Object.keys(state.outputs).length === 0) {
    const check = store
      ? " If it has been, copy that stack's setting state exactly, without the stack's name at its end."
      : '';
    const hint = `Run drystone up there first.${check}`;
    throw new Failure(error('not-found', `the stack ${name} in ${where} has not been deployed`, { hint }));
  }

  const service = store ? ' If its key is in a key service, copy its setting secrets to this lookup.' : '';
  const hint = `Plain outputs need no key. For this one, supply that stack's passphrase or key file.${service}`;
  const outputs: [string, Value][] = [];
  for (const [output, sealed] of entriesOf(state.outputs)) {
    const subject = `the output ${output} of the stack ${name} in ${where} is secret, and cannot be decrypted`;
    outputs.push([
      output,
      await unseal(sealed, keyring, ({ code, message }) => ({ code, message: `${subject}: ${message}`, hint })),
    ]);
  }
  return mappingOf(outputs);
}
