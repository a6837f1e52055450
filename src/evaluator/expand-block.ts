import { addressOf } from '../core/address.js';
import { toBoolean } from '../core/conform-scalars.js';
import type { Block } from './block.js';
import { fieldsOf } from './check-body.js';
import { conformComputed } from './check-properties.js';
import type { Frame, Place } from './frame.js';
import { loopItems, placeWithEach } from './loop-items.js';
import type { Item } from './read-options.js';
import type { Order } from './session.js';
import { constant, FAILED, type Lazy, type Source, type Work } from './source.js';
import { emitValue, NOT_KNOWN, plainValue } from './value-now.js';
import { wire } from './wire.js';

/** Adds a resource, a lookup or a component's contents to the graph. */
export type AddItem = (item: Item) => Work<Source>;

const SWITCHED_OFF: Source = { kind: 'absent', reason: 'it is switched off', switchedOff: true };

/** The source of a block's name: that of its one item, or a group with one part for each key. */
export function* expandBlock(block: Block, frame: Frame, order: Order, addItem: AddItem): Work<Lazy> {
  const { session } = frame;
  const label = frame.label + block.name;
  const itemAt = (key: string | undefined, place: Place, at: Order): Item => {
    return { block, key, place, order: at, address: addressOf(frame.address, block.name, key) };
  };
  if (session.stopped) return FAILED;
  if (!block.forEach) {
    const item = itemAt(undefined, { frame }, order);
    return (block.when && (yield* judge(item))) ?? (yield* addItem(item));
  }

  const items = yield* loopItems(block, block.forEach, frame);
  if ('kind' in items) {
    checkWithoutAdding(block, placeWithEach(frame, NOT_KNOWN, NOT_KNOWN));
    return items;
  }
  // An item that is switched on is a task of its own, so that the keys are there before any item has been added.
  function* decide(item: Item): Work<Lazy> {
    return (yield* judge(item)) ?? session.tasks.spawn(label, addItem(item));
  }
  const parts = new Map<string, Lazy>();
  for (const [key, value] of items) {
    const item = itemAt(key, placeWithEach(frame, constant(key), value), [...order, parts.size]);
    parts.set(key, session.tasks.spawn(label, block.when ? decide(item) : addItem(item)));
  }
  let standIn: Source | undefined;
  for (const [key, task] of block.when ? parts : []) {
    if (task.kind !== 'task') continue;
    if (!task.result) yield { kind: 'task', task, use: undefined };
    const decision = task.result ?? FAILED;
    if (decision === FAILED || decision === NOT_KNOWN) standIn = standIn === FAILED ? standIn : decision;
    parts.set(key, decision);
  }
  return standIn ?? { kind: 'group', parts };
}

/** Undefined if the item is switched on. */
function* judge({ block, place }: Item): Work<Source | undefined> {
  if (!block.when) return undefined;
  const found = yield* plainValue(block.when, place, {
    what: `the condition of ${block.name}`,
    span: () => block.locate(['when']),
  });
  if ('value' in found) return toBoolean(found.value) ? undefined : SWITCHED_OFF;
  if (found.standIn === NOT_KNOWN) checkWithoutAdding(block, place);
  return found.standIn;
}

/** Where it is not known which items there are, the properties are still computed and checked. */
function checkWithoutAdding(block: Block, place: Place): void {
  const { session, label, usedAt } = place.frame;
  const { type, locate, broken } = block;
  if (!type || session.stopped) return;
  const fields = { ...fieldsOf({ type, locate }), usedAt };
  function* check(): Work<Source> {
    const wired = yield* wire(block.properties, place);
    emitValue(session.freshId('check'), wired, (evaluated) => {
      const { value, diagnostics } = conformComputed(evaluated, fields, broken);
      // What it reads may be switched off by the very same unknown condition.
      return { value, diagnostics: diagnostics.filter(({ code }) => code !== 'missing-value') };
    });
    return NOT_KNOWN;
  }
  session.tasks.spawn(label + block.name, check());
}
