/** Changes to state that the user asks for by hand. Only `adopt` touches a real object, to mark it. */
import { canonicalAddress, type Address } from '../core/address.js';
import { error, Failure } from '../core/diagnostic.js';
import { didYouMean } from '../core/spelling.js';
import type { Answer, RealObject } from '../plugin/provider-contract.js';
import { textOf, type CreateIntent, type Journal, type State, type StateObject } from '../state/index.js';
import type { EngineContext } from './context.js';
import { findDuplicate } from './identity.js';
import { Instances, type Connected } from './plan/instances.js';
import { ProviderResolver } from './plan/resolve-providers.js';
import { matcher } from './plan/target.js';
import { diagnose } from './diagnose.js';
import { recordCreated } from './recovery.js';

export type Tracked = StateObject | CreateIntent;
/** An address, or the name of a provider instance. */
export type Selector = string | { readonly provider: string };

export function trackedIn({ objects, intents }: State): Tracked[] {
  return [...objects, ...intents.filter((intent) => intent.action === 'create')];
}

/** All that is at or inside the address. It throws if there is nothing. */
export function trackedAt(state: State, address: Selector): Tracked[] {
  if (typeof address !== 'string') return trackedThrough(state, address.provider);
  const all = trackedIn(state);
  const matches = matcher([address]);
  const found = all.filter((record) => matches(record.address));
  if (found.length > 0) return found;
  const hint =
    didYouMean(
      address,
      all.map((record) => record.address),
    ) ?? 'To see what it has, run: drystone state list';
  throw new Failure(error('not-found', `this stack has no resource ${JSON.stringify(address)}`, { hint }));
}

/** All that was made through the provider instance of that name. It throws if there is nothing. */
function trackedThrough(state: State, name: string): Tracked[] {
  const keys = new Set(state.providers.flatMap((provider) => (provider.name === name ? provider.key : [])));
  if (keys.size > 0) return trackedIn(state).filter(({ provider }) => keys.has(provider));
  const names = [...new Set(state.providers.map((provider) => provider.name))];
  const hint = didYouMean(name, names) ?? `It has resources of: ${names.join(', ') || 'none'}.`;
  throw new Failure(error('not-found', `this stack has no resource of the provider ${JSON.stringify(name)}`, { hint }));
}

/** Where a create is pending at the address, only that is forgotten: the object that it was to replace stays. */
export function forget(journal: Journal, address: Selector): Tracked[] {
  const found = trackedAt(journal.state.state(), address);
  const exact = typeof address === 'string' && canonicalAddress(address);
  const pending = found.filter((record) => 'action' in record && record.address === exact);
  const forgotten = pending.length > 0 ? pending : found;
  for (const record of forgotten) journal.record({ kind: 'action' in record ? 'abandon' : 'remove', key: record.key });
  return forgotten;
}

/** Gives what is at or inside `from` the same place under `to`. */
export function move(journal: Journal, from: string, to: string): Tracked[] {
  const [source = from, target] = [canonicalAddress(from), canonicalAddress(to)];
  const before = journal.state.state();
  const found = trackedAt(before, from);
  const moved = found.map((record) => ({ ...record, address: `${target}${record.address.slice(source.length)}` }));
  if (!target || moved.some(({ address }) => canonicalAddress(address) !== address)) {
    const hint = 'An address looks like orders, tables[carts] or site/bucket.';
    throw new Failure(error('usage', `${from} cannot be moved to ${JSON.stringify(to)}`, { hint }));
  }
  const taken = new Set(trackedIn(before).map(({ address }) => address));
  const clash = moved.find(({ address }) => taken.has(address));
  if (clash)
    throw new Failure(
      error('name-taken', `this stack already has ${clash.address}`, { hint: 'Move or forget that one first.' }),
    );

  const byKey = new Map(moved.map(({ key, address }) => [key, { address }]));
  const objects = before.objects.map((object) => ({ ...object, ...byKey.get(object.key) }));
  const intents = before.intents.map((intent) =>
    intent.action === 'create' ? { ...intent, ...byKey.get(intent.key) } : intent,
  );
  journal.record({ kind: 'restore', state: { ...before, objects, intents } });
  return moved;
}

async function reachOf(journal: Journal, context: EngineContext, { provider }: Tracked): Promise<Connected> {
  const resolver = new ProviderResolver(context, new Instances(context), new Set());
  const connected = await resolver.record(journal.state.provider(provider), []);
  if (!connected) throw new Failure(resolver.diagnostics);
  return connected;
}

function objectIn({ type, address }: Tracked, id: string, answer: Answer<RealObject | undefined>): RealObject {
  if (!answer.ok) throw new Failure(diagnose(answer.problems, undefined, address));
  if (answer.value) return answer.value;
  throw new Failure(
    error('not-found', `there is no ${type} with the id ${JSON.stringify(id)}`, { hint: 'Check the id.' }),
  );
}

/** Records that the object which has the record's name now is this stack's, and marks it if that is allowed. */
async function confirmOwnership(
  journal: Journal,
  context: EngineContext,
  object: StateObject,
  id: string,
): Promise<void> {
  const { connection } = await reachOf(journal, context, object);
  const request = { type: object.providerType, prior: object, mark: object.key, signal: context.signal };
  const { ownership } = objectIn(object, id, await connection.read(request));
  const marked = ownership && (await connection.setMark?.(request));
  const mark = marked?.ok && marked.value ? object.key : ownership?.mark;
  journal.record({ kind: 'put', object: { ...object, ownership: ownership && { ...ownership, mark } } });
}

/** Settles a pending create with the object of that id, or confirms that a recorded object is this stack's own. */
export async function adopt(journal: Journal, context: EngineContext, address: Address, id: string): Promise<void> {
  const { state } = journal;
  const records = trackedAt(state.state(), address).filter((record) => record.address === canonicalAddress(address));
  const intent = records.find((record) => 'action' in record);
  const recorded = records.find((record) => !('action' in record) && textOf(record.id) === id);
  if (!intent && recorded && !('action' in recorded)) return confirmOwnership(journal, context, recorded, id);
  if (!intent) {
    const hint = 'To take over something that exists, give its resource the option import.';
    throw new Failure(error('not-found', `no create of ${address} is waiting to be settled`, { hint }));
  }

  const connected = await reachOf(journal, context, intent);
  const request = { type: intent.providerType, id, inputs: intent.inputs, signal: context.signal };
  const real = objectIn(intent, id, await connected.connection.import(request));
  const object = { ...real, claim: intent.claim };
  const owner = (await findDuplicate(state, connected, intent.providerType, object))?.object;
  if (owner)
    throw new Failure(
      error('import-refused', `that object is already managed as ${owner.address}`, { hint: 'Check the id.' }),
    );
  journal.record(recordCreated(state, intent, real, { complete: true }));
}
