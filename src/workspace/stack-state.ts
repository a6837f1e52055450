import { Failure, hasErrors } from '../core/diagnostic.js';
import { display, type JsonObject } from '../core/value.js';
import { adopt, forget, move, trackedAt, trackedIn, type Tracked } from '../engine/edit-state.js';
import { saveBackup } from '../state/compact.js';
import { describeHolder, forceUnlock, lockHolders, type FoundLock } from '../state/lock-holders.js';
import type { LockedState } from '../state/open-state.js';
import { holdsResources, type State } from '../state/records.js';
import { unavailable } from '../state/store.js';
import type { HeldLock, StackState, StateDetails, StateEdit, StateEntry } from './api.js';
import { beginHistory } from './history.js';
import { findHome } from './load-stack.js';
import type { Session, StackCall } from './session.js';
import type { StackHome } from './stack-home.js';
import { exportState, readStateToImport } from './state-file.js';
import { withEngine } from './with-engine.js';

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

function detailsAt(state: State, address: string, showSecrets: boolean): StateDetails[] {
  const addresses = new Map(state.objects.map((object) => [object.key, object.address]));
  return sorted(trackedAt(state, address)).map((record) => ({
    ...entryOf(record, showSecrets),
    provider: state.providers.find(({ key }) => key === record.provider)?.name ?? '',
    inputs: display(record.inputs, showSecrets) as JsonObject,
    outputs: display('action' in record ? {} : record.outputs, showSecrets) as JsonObject,
    dependsOn: [...new Set(record.dependencies.flatMap((key) => addresses.get(key) ?? []))],
    protect: Boolean(record.protect),
    retainOnDelete: Boolean(record.retainOnDelete),
  }));
}

/** Keeps a backup, and notes the edit in the history. The state's integrity is checked when it is read and when it is saved. */
async function backedUp(
  session: Session,
  home: StackHome,
  operation: string,
  { state }: LockedState,
  edit: () => Promise<Tracked[]> | Tracked[],
): Promise<StateEdit> {
  const backup = await saveBackup(home.store, home.codec, state).catch((thrown: unknown) => {
    throw unavailable(home.store, 'written', thrown);
  });
  const resources = sorted(await edit()).map((record) => entryOf(record));
  const endHistory = await beginHistory(home.store, session.handle, operation);
  await endHistory({ status: 'done' });
  return { resources, backup };
}

type Edit = (locked: LockedState, session: Session, home: StackHome) => Promise<Tracked[]> | Tracked[];

/** `address` is checked first, so that a misspelt one leaves no backup behind. */
function editState(call: StackCall, operation: string, address: string, edit: Edit): Promise<StateEdit> {
  return call(async (session) => {
    const home = findHome(session);
    const [result, unsaved] = await home.locked(operation, (locked) => {
      trackedAt(locked.state, address);
      return backedUp(session, home, `${operation} ${address}`, locked, () => edit(locked, session, home));
    });
    if (hasErrors(unsaved)) throw new Failure(unsaved);
    return result;
  });
}

/** It takes the lock without the usual checks, since it is the remedy for a state that has gone missing. */
async function importState(session: Session, path: string, force: boolean): Promise<StateEdit> {
  const home = findHome(session);
  const locked = await home.open('state import');
  try {
    const state = await readStateToImport(session, home, path, locked.state, force);
    await home.readyKey();
    return await backedUp(session, home, 'state import', locked, async () => {
      locked.journal.record({ kind: 'restore', state });
      if (await locked.journal.flush()) home.noteDeployed(holdsResources(state) ? state.identity?.lineage : undefined);
      return trackedIn(state);
    });
  } finally {
    const unsaved = await locked.close();
    // oxlint-disable-next-line no-unsafe-finally -- a state that was not saved matters more than any other failure
    if (hasErrors(unsaved)) throw new Failure(unsaved);
  }
}

const heldLocks = (locks: readonly FoundLock[]): HeldLock[] =>
  locks.map((lock) => ({ token: lock.token, holder: describeHolder(lock) }));

export function stackState(call: StackCall): StackState {
  const read = <T>(view: (state: State) => T): Promise<T> =>
    call(async (session) => view(await findHome(session).read()));
  return {
    list: () => read((state) => sorted(trackedIn(state)).map((record) => entryOf(record))),
    show: (address, { showSecrets = false } = {}) => read((state) => detailsAt(state, address, showSecrets)),
    forget: (address) => editState(call, 'state forget', address, ({ journal }) => forget(journal, address)),
    move: (from, to) => editState(call, 'state move', from, ({ journal }) => move(journal, from, to)),
    adopt: (address, id) =>
      editState(call, 'state adopt', address, async ({ journal, state }, session, home) => {
        const options = { project: state.identity?.project ?? '', sandbox: home.settings.sandbox, home };
        await withEngine(session, options, (context) => adopt(journal, context, address, id));
        return trackedAt(journal.state.state(), address);
      }),
    export: () => call((session) => exportState(findHome(session))),
    import: (path, { force = false } = {}) => call((session) => importState(session, path, force)),
    locks: () => call(async (session) => heldLocks(await lockHolders(findHome(session).store))),
    unlock: (locks) =>
      call(async (session) => {
        const { store } = findHome(session);
        const chosen = (await lockHolders(store)).filter(
          ({ token }) => locks?.some((lock) => lock.token === token) ?? true,
        );
        return heldLocks(await forceUnlock(store, chosen));
      }),
    migrate: (place) => call(async (session) => (await import('./migrate-state.js')).migrateState(session, place)),
  };
}
