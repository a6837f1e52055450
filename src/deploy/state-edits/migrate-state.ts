/**
 * The order is safe to cut anywhere: copy and verify, mark the old state as moved, and only then point the stack file at
 * the copy. So the two are never both in use, and the mark's write proves that nobody has written since the copy.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure, hasErrors } from '../../core/diagnostic.js';
import { listWords } from '../../core/spelling.js';
import { identical, type Value } from '../../core/value.js';
import { setDeployed, setStackSetting } from '../../language/index.js';
import { DEFAULT_LOCATION } from '../../project/state-location.js';
import {
  acquireLock,
  copyState,
  EMPTY_STATE,
  holdsAnother,
  holdsResources,
  readState,
  saveBackup,
  SEALED,
  stateFiles,
  unavailable,
  type LockedState,
  type State,
  type StateStore,
} from '../../state/index.js';
import { findBackend } from '../storage/find-backend.js';
import type { Migration } from '../types.js';
import { beginHistory } from '../history.js';
import { ensureDataFolder, writeProjectFile } from '../../project/project-folder.js';
import { repositoryId } from '../storage/repository-id.js';
import { rotateSecrets } from '../rotation/rotate-secrets.js';
import { Workspace } from '../../project/workspace.js';
import type { StackBackend } from '../storage/stack-backend.js';
import { lockSettings, openStore, type OpenedStore } from '../storage/open-store.js';
import { unlockingStore } from '../storage/stored-envelopes.js';

const refuse = (message: string, hint: string): Failure => new Failure(error('usage', message, { hint }));

/** Removes the copy that an earlier migration of this state left behind, so that the state can move back. */
async function clearLeftBehind(target: StateStore, backend: StackBackend, { identity }: State): Promise<void> {
  const there = await readState(target, backend.codec).catch(() => undefined);
  if (there?.state.identity?.movedTo === undefined || there.state.identity.lineage !== identity?.lineage) return;
  // Oldest first and the snapshots last, so that what is left of it keeps saying that it has moved.
  for (const path of await stateFiles(target)) await target.remove(path);
}

/** The copy that the stack has been moved to, if only the stack file does not say so yet. */
async function movedAlready(target: StateStore, backend: StackBackend, place: string): Promise<State | undefined> {
  const { identity } = (await readState(backend.store, backend.codec)).state;
  if (identity?.movedTo !== place) return undefined;
  const { state } = await readState(target, backend.codec);
  return state.identity?.lineage === identity.lineage && state.identity.movedTo === undefined ? state : undefined;
}

/** The records go into a backup, so that the mark can still be read when the stack has another key. */
async function markMoved({ state, journal }: LockedState, backend: StackBackend, movedTo: string): Promise<boolean> {
  if (!state.identity) return true;
  await saveBackup(backend.store, backend.codec, state).catch((thrown: unknown) => {
    throw unavailable(backend.store, 'written', thrown);
  });
  journal.record({ kind: 'restore', state: { ...EMPTY_STATE, identity: { ...state.identity, movedTo } } });
  return journal.flush();
}

/** The stack keeps its key. A server's is the default only while the state is on that server. */
function pointedAt(place: string, dir: string, file: string, state: State, backend: StackBackend): Uint8Array {
  let pointed = setStackSetting(file, readFileSync(join(dir, file)), 'state', place);
  const { secrets } = backend.settings;
  if (backend.server && !secrets) pointed = setStackSetting(file, pointed, 'secrets', backend.place);
  else if (secrets?.text === place) pointed = setStackSetting(file, pointed, 'secrets', undefined);
  return state.identity && holdsResources(state)
    ? setDeployed(file, pointed, { id: state.identity.lineage, state: place })
    : pointed;
}

/** Gives a stack that names no key the server's, once it is clear that the server will take its state. */
async function takeServerKey(workspace: Workspace, backend: StackBackend, { store, text }: OpenedStore): Promise<void> {
  await (await acquireLock(store, 'state migrate', lockSettings(workspace))).release();
  const [own, there] = await Promise.all([backend.read(), readState(store, SEALED)]);
  const { identity } = there.state;
  if (identity && identity.lineage !== own.identity?.lineage) throw holdsAnother(store);
  await rotateSecrets(workspace.handle, { to: text });
}

/** The next deployment would quietly use other values. */
async function refuseLeavingValues({ server }: StackBackend): Promise<void> {
  if (!server) return;
  const { settings, config } = await server.context(true);
  const held = Object.entries({ ...config, ...settings }).map(([name, { origin }]) => `${name} (from ${origin})`);
  if (held.length === 0) return;
  const hint =
    'Put their values into the stack file with drystone config set, and remove them from the stack on the server. Then run the command again.';
  throw refuse(`the stack would lose the config that it gets from the server: ${listWords(held, 'and')}`, hint);
}

async function openPlace({ handle }: Workspace, backend: StackBackend, setting: string): Promise<OpenedStore> {
  if (backend.settings.sandbox)
    throw refuse("a sandbox's state always stays on this computer", 'Choose a real stack with --stack.');
  if (typeof handle.stack !== 'string' && !handle.hosted)
    throw refuse('an inline stack has no file to note the new place in', 'Use export and import.');
  const env = { ...handle.env, ...(await backend.server?.variables()) };
  const place = openStore({ text: setting }, { ...handle, env });
  if (handle.hosted && !place.shared)
    throw refuse("a run's folder is deleted when it ends, so it cannot hold the state", 'Name a bucket or a database.');
  if (place.store.location === backend.store.location)
    throw refuse(`the state is already in ${place.text}`, 'Name another place.');
  return place;
}

/** Refuses a migration that cannot be done, and changes nothing. It gives the place without any password. */
export async function checkMigration(workspace: Workspace, setting: string): Promise<string> {
  const backend = findBackend(workspace);
  const { text } = await openPlace(workspace, backend, setting);
  await refuseLeavingValues(backend);
  return text;
}

export async function migrateState(workspace: Workspace, setting: string): Promise<Migration> {
  const { handle } = workspace;
  const { dir, stack: file } = handle;
  const backend = findBackend(workspace);
  const place = await openPlace(workspace, backend, setting);
  const target = unlockingStore(place.store, backend.keyring);
  /** Gives the function that makes the edit. A run on a server has no stack file of its own to change. */
  const pointing = (state: State): (() => void) => {
    if (typeof file !== 'string' || handle.hosted) return () => {};
    const bytes = pointedAt(place.text, dir, file, state, backend);
    return () => writeProjectFile(dir, file, bytes);
  };
  const moved = await movedAlready(target, backend, place.text);
  if (moved) {
    pointing(moved)();
    return { from: backend.place, to: place.text, resources: moved.objects.length };
  }
  await refuseLeavingValues(backend);
  if (/^https?:/.test(place.text) && !backend.settings.secrets && !backend.server) {
    await takeServerKey(workspace, backend, place);
    return migrateState(new Workspace(handle), setting);
  }
  if (place.shared) await backend.requireSharableKey();
  if (place.text === DEFAULT_LOCATION) ensureDataFolder(dir);

  const [resources, unsaved] = await backend.locked('state migrate', async (locked) => {
    const { state } = locked;
    // A trial, so that a stack file which cannot take the edit is found before anything is copied.
    pointing(state);
    const lock = await acquireLock(target, 'state migrate', lockSettings(workspace));
    try {
      await clearLeftBehind(target, backend, state);
      await copyState(backend.store, target);
      const copy = (await readState(target, backend.codec)).state;
      if (!identical(copy as unknown as Value, state as unknown as Value)) {
        throw new Failure(
          error('state-unavailable', `the copy in ${target.location} does not read back as the same state`, {
            hint: 'The stack still uses its old place.',
          }),
        );
      }
      // Closing the state reports why the mark could not be written.
      if (!(await markMoved(locked, backend, place.text))) return 0;
      pointing(state)();
      const endHistory = await beginHistory(
        { store: target, repository: () => repositoryId(handle) },
        { state },
        handle,
        'state migrate',
      );
      await endHistory({ status: 'done' });
    } finally {
      await lock.release();
    }
    return state.objects.length;
  });
  if (hasErrors(unsaved)) throw new Failure(unsaved);
  return { from: backend.place, to: place.text, resources };
}
