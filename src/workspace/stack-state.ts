import { Failure, hasErrors } from '../core/diagnostic.js';
import { display, type JsonObject } from '../core/value.js';
import { adopt, forget, trackedAt, trackedIn, type Tracked } from '../engine/edit-state.js';
import type { LockedState } from '../state/open-state.js';
import type { State } from '../state/records.js';
import type { StackState, StateDetails, StateEntry } from './api.js';
import { findHome } from './load-stack.js';
import { Session, type StackHandle } from './session.js';
import type { StackHome } from './stack-home.js';
import { withEngine } from './with-engine.js';

const byAddress = new Intl.Collator('en', { numeric: true });
const sorted = (records: readonly Tracked[]): Tracked[] =>
  records.toSorted((a, b) => byAddress.compare(a.address, b.address));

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

type Edit<T> = (locked: LockedState, session: Session, home: StackHome) => Promise<T>;

function editState<T>(handle: StackHandle, operation: string, edit: Edit<T>): Promise<T> {
  return new Session(handle).run(async (session) => {
    const home = findHome(session);
    const [result, unsaved] = await home.locked(operation, (locked) => edit(locked, session, home));
    if (hasErrors(unsaved)) throw new Failure(unsaved);
    return result;
  });
}

export function stackState(handle: StackHandle): StackState {
  const read = <T>(view: (state: State) => T): Promise<T> =>
    new Session(handle).run(async (session) => view(await findHome(session).read()));
  return {
    list: () => read((state) => sorted(trackedIn(state)).map((record) => entryOf(record))),
    show: (address, { showSecrets = false } = {}) => read((state) => detailsAt(state, address, showSecrets)),
    forget: (address) =>
      editState(handle, 'state forget', ({ journal }) =>
        Promise.resolve(sorted(forget(journal, address)).map((record) => entryOf(record))),
      ),
    adopt: (address, id) =>
      editState(handle, 'state adopt', ({ journal, state }, session, home) => {
        const options = { project: state.identity?.project ?? '', sandbox: home.settings.sandbox, home };
        return withEngine(session, options, (context) => adopt(journal, context, address, id));
      }),
  };
}
