/**
 * A rotation works everything out first, and then writes in an order that can be cut anywhere: the handover, which lets
 * the new key open what the old ones encrypted; the stack file, from which moment the new key counts; each file of the
 * store; the record of which keys are retired; and last the removal of the handover.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure, hasErrors, type Diagnostic } from '../../core/diagnostic.js';
import { setStackSetting, type StackFile } from '../../language/index.js';
import { configEnvelopes } from '../../project/config-envelopes.js';
import { seal, type Key } from '../../secrets/envelope.js';
import { sealHandover } from '../../secrets/handover.js';
import { isService, parseKeySource, type KeySource } from '../../secrets/key-source.js';
import { Keyring } from '../../secrets/keyring.js';
import {
  acquireLock,
  formatLine,
  PARALLEL_REQUESTS,
  readState,
  unavailable,
  unlessDamaged,
  type Lock,
} from '../../state/index.js';
import { ensureDataFolder, writeProjectFile } from '../../project/project-folder.js';
import type { ReportedDiagnostic } from '../../report/report.js';
import { findBackend } from '../storage/find-backend.js';
import { isDraft, openConfig, readStoredSecrets, resealConfig, resealFiles } from './rotate-files.js';
import { formatRotation, readRotation, ROTATION_PATH } from './rotation-record.js';
import { Workspace, type StackHandle } from '../../project/workspace.js';
import { stackFileOf } from '../../project/stack-file.js';
import type { StackBackend } from '../storage/stack-backend.js';
import { announceKeyFile, hasTeamKeyFile, keySourceOf, newService, unsharedKey } from '../../project/stack-key.js';
import { lockSettings } from '../storage/open-store.js';
import { HANDOVER_PATH, readHandovers } from '../storage/stored-envelopes.js';

export interface RotateOptions {
  /** What `secrets:` is to say. Left out, the source stays and only the data key is new. */
  readonly to?: string | undefined;
}

export interface RotateResult {
  /** Where the key now comes from, as `secrets:` says it. */
  readonly source: string;
  /** How many encrypted values the stack file holds. */
  readonly values: number;
  /** How many files of state, history and sandbox data were written again. */
  readonly files: number;
  readonly warnings: readonly ReportedDiagnostic[];
}

const OPERATION = 'secrets rotate';
const usage = (message: string, hint: string): Failure => new Failure(error('usage', message, { hint }));

function checkTarget(workspace: Workspace, backend: StackBackend, target: KeySource): void {
  const { env } = workspace.handle;
  if (isService(target) && backend.settings.sandbox && !backend.server) {
    throw usage('a sandbox stack uses no key service', 'Rotate it to passphrase or keyfile.');
  }
  if (target.kind === 'keyfile' && backend.shared && !hasTeamKeyFile(env)) throw unsharedKey(workspace);
  if (target.kind === 'passphrase' && !env.DRYSTONE_NEW_PASSPHRASE && !env.DRYSTONE_PASSPHRASE) {
    const hint = 'Put it in the environment variable DRYSTONE_NEW_PASSPHRASE, or run this command on a terminal.';
    throw new Failure(error('no-key', 'no new passphrase was given', { hint }));
  }
}

/** A key service may let someone wrap and not unwrap, so the new key is opened afresh before anything depends on it. */
async function makeKey(workspace: Workspace, { server }: StackBackend, source: KeySource): Promise<Key> {
  const { env } = workspace.handle;
  const options = {
    source,
    service: isService(source) ? newService(workspace, source, server) : undefined,
    env: { ...env, DRYSTONE_PASSPHRASE: env.DRYSTONE_NEW_PASSPHRASE || env.DRYSTONE_PASSPHRASE },
    onNewKeyFile: (path: string) => announceKeyFile(workspace, path),
  };
  const maker = new Keyring(options);
  await maker.ready();
  if (options.service) {
    const [reader, sample] = [new Keyring(options), maker.encrypt('')];
    await reader.unlock([sample]);
    reader.decrypt(sample);
  }
  return maker.prepare();
}

/** Takes the lock on a state whose last writer has ended, so that nothing under the old key can still arrive. */
async function lockSettled(workspace: Workspace, backend: StackBackend): Promise<Lock> {
  for (;;) {
    const lock = await acquireLock(backend.store, OPERATION, lockSettings(workspace));
    let settled = false;
    try {
      settled = !(await readState(backend.store, backend.codec)).cursor.holder;
      if (settled) return lock;
    } finally {
      if (!settled) await lock.release();
    }
    await backend.keyring.ready();
    const unsaved = await (await backend.open(OPERATION)).close();
    if (hasErrors(unsaved)) throw new Failure(unsaved);
  }
}

interface Writes {
  readonly handover: string | undefined;
  readonly stackFile: { readonly path: string; readonly before: Uint8Array; readonly after: Uint8Array } | undefined;
  readonly files: ReadonlyMap<string, string>;
  readonly drafts: readonly string[];
  readonly record: string;
}

async function write(
  { handle: { dir } }: Workspace,
  { store }: StackBackend,
  lock: Lock,
  writes: Writes,
): Promise<void> {
  const { handover, stackFile, files, drafts, record } = writes;
  const inBatches = async (steps: readonly (() => Promise<void>)[]): Promise<void> => {
    for (let start = 0; start < steps.length; start += PARALLEL_REQUESTS) {
      if (!(await lock.isHeld())) throw new Failure(error('lock-lost', 'another run has taken over this stack'));
      // Every request ends before a failure is reported, so that none lands after the lock is given up.
      const results = await Promise.allSettled(steps.slice(start, start + PARALLEL_REQUESTS).map((step) => step()));
      for (const result of results) if (result.status === 'rejected') throw result.reason;
    }
  };

  let switched = false;
  try {
    if (handover) await inBatches([() => store.replace(HANDOVER_PATH, handover)]);
    if (stackFile) {
      if (Buffer.compare(readFileSync(join(dir, stackFile.path)), stackFile.before) !== 0) {
        throw new Failure(error('cannot-edit', `${stackFile.path} was changed while the new key was being made`));
      }
      writeProjectFile(dir, stackFile.path, stackFile.after);
    }
    switched = true;
    await inBatches([
      ...[...files].map(
        ([path, text]) =>
          () =>
            store.replace(path, text),
      ),
      ...drafts.map((path) => () => store.remove(path)),
    ]);
    await inBatches([() => store.replace(ROTATION_PATH, record)]);
    await inBatches([() => store.remove(HANDOVER_PATH)]);
  } catch (thrown) {
    const standing = `Nothing is lost: the stack opens with its ${switched ? 'new' : 'old'} key. Run the command again to finish.`;
    const { diagnostics } = unavailable(store, 'written', thrown);
    throw new Failure(diagnostics.map((one) => ({ ...one, hint: one.hint ? `${one.hint} ${standing}` : standing })));
  }
}

async function rotateLocked(
  workspace: Workspace,
  backend: StackBackend,
  stack: StackFile,
  to: KeySource | undefined,
  lock: Lock,
): Promise<RotateResult> {
  const { keyring, store } = backend;
  const { stack: path, env } = workspace.handle;
  const stored = await readStoredSecrets(store);
  const source = to ?? keyring.source;
  if (!to && env.DRYSTONE_NEW_PASSPHRASE && source.kind !== 'passphrase') {
    const hint = 'To give it one, run: drystone secrets rotate passphrase';
    throw usage('DRYSTONE_NEW_PASSPHRASE is set, but this stack has no passphrase', hint);
  }
  checkTarget(workspace, backend, source);
  const key = await makeKey(workspace, backend, source);
  const reseal = (envelope: string): string => seal(key, keyring.decrypt(envelope));

  const warnings: Diagnostic[] = [];
  const files = resealFiles(store, stored, reseal, warnings);
  let stackFile: Writes['stackFile'];
  if (typeof path === 'string') {
    const before = workspace.files.read(path);
    let after = resealConfig(stack, before, reseal, warnings);
    if (to && to.text !== keySourceOf(stack, backend.server)?.text)
      after = setStackSetting(path, after, 'secrets', to.text);
    if (Buffer.compare(before, after) !== 0) stackFile = { path, before, after };
  }
  const earlier = await readRotation(store).catch(unlessDamaged);
  await keyring.recall();
  const record = formatRotation(earlier, keyring.keys, key);
  // The handovers of unfinished rotations stay: until the stack file is written, one of them is the way in.
  const handovers = [...(await readHandovers(store)), sealHandover(key, keyring.keys)];
  const handover =
    files.size > 0 || earlier ? handovers.map((text) => formatLine(JSON.stringify(text))).join('') : undefined;
  await write(workspace, backend, lock, { handover, stackFile, files, record, drafts: stored.paths.filter(isDraft) });
  const values = configEnvelopes(stack).length;
  return { source: source.text, values, files: files.size, warnings: workspace.report(warnings) };
}

/** Refuses a rotation that cannot be done. It changes nothing. */
export function checkRotation(workspace: Workspace, to?: KeySource): { backend: StackBackend; stack: StackFile } {
  const { handle } = workspace;
  const backend = findBackend(workspace);
  const { value: stack, diagnostics } = stackFileOf(workspace);
  if (!stack.complete) throw new Failure(diagnostics);
  const staysAsItIs =
    configEnvelopes(stack).length === 0 && (!to || to.text === keySourceOf(stack, backend.server)?.text);
  if (handle.hosted && !staysAsItIs) {
    const hint =
      "Move the encrypted values of the stack file into the server's settings. Then a run can renew the key of the state.";
    throw usage('this rotation has to change the stack file, which a run on the server cannot do', hint);
  }
  if (typeof handle.stack !== 'string' && !staysAsItIs) {
    const hint = 'Put its settings in a stack file first. Without one, only the key of its state can be renewed.';
    throw usage('an inline stack has no file to write to', hint);
  }
  if (to) checkTarget(workspace, backend, to);
  return { backend, stack };
}

export function rotateSecrets(handle: StackHandle, options: RotateOptions = {}): Promise<RotateResult> {
  return new Workspace(handle).run(async (workspace) => {
    const to = options.to === undefined ? undefined : parseKeySource(options.to);
    const { backend, stack } = checkRotation(workspace, to);
    await openConfig(stack, backend.keyring);
    backend.refuseNamesake(await backend.read());
    if (!backend.shared) ensureDataFolder(handle.dir);
    const lock = await lockSettled(workspace, backend);
    try {
      return await rotateLocked(workspace, backend, stack, to, lock);
    } finally {
      await lock.release();
    }
  });
}
