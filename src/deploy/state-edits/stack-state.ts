import { error, Failure, hasErrors, type Diagnostic } from '../../core/diagnostic.js';
import { display, type JsonObject } from '../../core/value.js';
import { adopt, forget, move, trackedAt, trackedIn, type Selector, type Tracked } from '../../engine/index.js';
import { DEFAULT_LOCATION } from '../../project/state-location.js';
import {
  describeHolder,
  EMPTY_STATE,
  forceUnlock,
  holdsResources,
  listKept,
  lockHolders,
  membersIn,
  objectsIn,
  saveBackup,
  unavailable,
  type FoundLock,
  type LockedState,
  type State,
} from '../../state/index.js';
import { findBackend } from '../storage/find-backend.js';
import { storedData } from '../storage/stored-data.js';
import type { HeldLock, StackState, StateDetails, StateEdit, StateEntry } from '../types.js';
import { checked, SHOW } from '../../project/check-options.js';
import { beginHistory } from '../history.js';
import type { Workspace, StackCall } from '../../project/workspace.js';
import type { StackBackend } from '../storage/stack-backend.js';
import { exportState, isKeptName, readStateToImport, type ImportRules } from './state-file.js';
import { withEngine } from '../../project/with-engine.js';

function sorted(records: readonly Tracked[]): Tracked[] {
  const collator = new Intl.Collator('en', { numeric: true });
  return records.toSorted((a, b) => collator.compare(a.address, b.address));
}

function entryOf(record: Tracked, showSecrets = false): StateEntry {
  const { address, type } = record;
  const id = record.id === undefined ? null : (display(record.id, showSecrets) as string);
  if ('action' in record) return { address, type, id, status: 'pending' };
  if (record.retired) return { address, type, id, status: 'retired' };
  return record.incomplete ? { address, type, id, status: 'incomplete' } : { address, type, id };
}

function detailsAt(state: State, address: Selector, showSecrets: boolean): StateDetails[] {
  const addresses = new Map(state.objects.map((object) => [object.key, object.address]));
  const membersOf = membersIn(state);
  return sorted(trackedAt(state, address)).map((record) => ({
    ...entryOf(record, showSecrets),
    provider: state.providers.find(({ key }) => key === record.provider)?.name ?? '',
    inputs: display(record.inputs, showSecrets) as JsonObject,
    outputs: display('action' in record ? {} : record.outputs, showSecrets) as JsonObject,
    dependsOn: [...new Set(objectsIn(record.dependencies, membersOf).flatMap((key) => addresses.get(key) ?? []))],
    protect: Boolean(record.protect),
    retainOnDelete: Boolean(record.retainOnDelete),
  }));
}

/** Keeps a backup, and notes the edit in the history. The state's integrity is checked when it is read and when it is saved. */
async function backedUp(
  workspace: Workspace,
  backend: StackBackend,
  operation: string,
  locked: LockedState,
  edit: () => Promise<Tracked[]> | Tracked[],
): Promise<StateEdit> {
  const backup = await saveBackup(backend.store, backend.codec, locked.state).catch((thrown: unknown) => {
    throw unavailable(backend.store, 'written', thrown);
  });
  const resources = sorted(await edit()).map((record) => entryOf(record));
  const endHistory = await beginHistory(backend, locked, workspace.handle, operation);
  await endHistory({ status: 'done' });
  return { resources, backup };
}

type Edit = (locked: LockedState, workspace: Workspace, backend: StackBackend) => Promise<Tracked[]> | Tracked[];

/** Fails if the state could not be saved after the edit. */
function saved([result, unsaved]: [StateEdit, Diagnostic[]]): StateEdit {
  if (hasErrors(unsaved)) throw new Failure(unsaved);
  return result;
}

/** `address` is checked first, so that a misspelt one leaves no backup behind. */
function editState(call: StackCall, operation: string, address: Selector, edit: Edit): Promise<StateEdit> {
  return call(async (workspace) => {
    const backend = findBackend(workspace);
    const ended = await backend.locked(operation, (locked) => {
      trackedAt(locked.state, address);
      const subject = typeof address === 'string' ? address : `--provider ${address.provider}`;
      return backedUp(workspace, backend, `${operation} ${subject}`, locked, () => edit(locked, workspace, backend));
    });
    return saved(ended);
  });
}

/** Settles a changed name of the project or the stack. A rename keeps the resources, and a copy lets go of them. */
async function settleName(workspace: Workspace, answer: 'rename' | 'detach'): Promise<StateEdit> {
  const backend = findBackend(workspace);
  const settle = (locked: LockedState): Promise<StateEdit> => {
    const { state, journal } = locked;
    const old = state.identity;
    if (!old || !backend.hasOtherName(old)) {
      const hint = 'It is only needed after the name of the project or the stack has changed.';
      throw new Failure(error('usage', `there is nothing to ${answer}: the state has no other name`, { hint }));
    }
    if (answer === 'detach' && backend.place !== DEFAULT_LOCATION) {
      const hint = 'Give the copy a place of its own with the setting state, and remove its deployed section.';
      throw new Failure(error('usage', `the original may still use the state in ${backend.store.location}`, { hint }));
    }
    const identity = { ...old, project: backend.project ?? old.project, stack: workspace.handle.name };
    return backedUp(workspace, backend, `state ${answer}`, locked, () => {
      if (answer === 'rename') journal.record({ kind: 'identity', identity });
      else {
        // The note goes first: without it the next run stops at the name again, and with it at a missing state.
        const unwritten = backend.noteDeployed(undefined);
        if (unwritten.length > 0) throw new Failure(unwritten.map((one) => ({ ...one, severity: 'error' })));
        journal.record({ kind: 'restore', state: EMPTY_STATE });
      }
      return trackedIn(state);
    });
  };
  return saved(await backend.locked(`state ${answer}`, settle, { renaming: true }));
}

async function replaceState(
  workspace: Workspace,
  operation: string,
  path: string,
  rules: ImportRules,
): Promise<StateEdit> {
  const backend = findBackend(workspace);
  const ended = await backend.replacing(operation, async (locked) => {
    const state = await readStateToImport(workspace, backend, path, locked.state, rules);
    await backend.readyCurrentKey();
    return backedUp(workspace, backend, operation, locked, async () => {
      locked.journal.record({ kind: 'restore', state });
      if (await locked.journal.flush())
        backend.noteDeployed(holdsResources(state) ? state.identity?.lineage : undefined);
      return trackedIn(state);
    });
  });
  return saved(ended);
}

function restoreState(workspace: Workspace, name: string): Promise<StateEdit> {
  if (isKeptName(name)) return replaceState(workspace, 'state restore', name, { mayLack: true });
  const hint = 'To list their names, run: drystone state restore';
  throw new Failure(error('not-found', `${JSON.stringify(name)} is not the name of a snapshot or a backup`, { hint }));
}

const heldLocks = (locks: readonly FoundLock[]): HeldLock[] =>
  locks.map((lock) => ({ token: lock.token, holder: describeHolder(lock) }));

export function stackState(call: StackCall): StackState {
  const read = <T>(view: (state: State) => T): Promise<T> =>
    call(async (workspace) => view(await findBackend(workspace).read()));
  return {
    list: () => read((state) => sorted(trackedIn(state)).map((record) => entryOf(record))),
    show: (address, options = {}) =>
      read((state) => detailsAt(state, address, checked('show', options, SHOW).showSecrets ?? false)),
    forget: (address) => editState(call, 'state forget', address, ({ journal }) => forget(journal, address)),
    move: (from, to) => editState(call, 'state move', from, ({ journal }) => move(journal, from, to)),
    adopt: (address, id) =>
      editState(call, 'state adopt', address, async ({ journal, state }, workspace, backend) => {
        const options = {
          project: state.identity?.project ?? '',
          sandbox: backend.settings.sandbox,
          stored: storedData(workspace, backend),
          recorded: state.providers,
        };
        await withEngine(workspace, options, (context) => adopt(journal, context, address, id));
        return trackedAt(journal.state.state(), address);
      }),
    rename: () => call((workspace) => settleName(workspace, 'rename')),
    detach: () => call((workspace) => settleName(workspace, 'detach')),
    export: () => call((workspace) => exportState(findBackend(workspace))),
    import: (path, options = {}) =>
      call((workspace) =>
        replaceState(workspace, 'state import', path, checked('import', options, { force: 'true or false' })),
      ),
    snapshots: () => call((workspace) => listKept(findBackend(workspace).store)),
    restore: (name) => call((workspace) => restoreState(workspace, name)),
    locks: () => call(async (workspace) => heldLocks(await lockHolders(findBackend(workspace).store))),
    unlock: (locks) =>
      call(async (workspace) => {
        const { store } = findBackend(workspace);
        const chosen = (await lockHolders(store)).filter(
          ({ token }) => locks?.some((lock) => lock.token === token) ?? true,
        );
        return heldLocks(await forceUnlock(store, chosen));
      }),
    migrate: (place) => call(async (workspace) => (await import('./migrate-state.js')).migrateState(workspace, place)),
  };
}
