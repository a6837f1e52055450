import {
  ProviderError,
  type Existing,
  type InferFields,
  type Json,
  type JsonObject,
  type Mistake,
  type Path,
  type WithOwnership,
} from '../../../../src/plugin/index.js';
import { alreadyExists } from '../already-exists.js';
import { isAwsError } from '../connection/aws-error.js';
import { openDynamoDb, type DynamoDb } from '../connection/services.js';
import { defineResource, type Context } from '../define.js';
import { fingerprint, same } from '../fingerprint.js';
import { fromAttributes, toAttributes, type Attributes } from './attribute-values.js';
import { itemId, keyMismatch, keysOfTable, parseItemId, typedKey, type ItemKey } from './item-key.js';
import { existingTable, NOT_FOUND, originOf } from './read-table.js';
import { nameRules } from './table-inputs.js';
import { tableClaim } from './table.js';

const MAX_BYTES = 400 * 1024;
const MAX_DEPTH = 32;

const itemInputs = {
  table: { ...nameRules, reference: 'name', replaces: true, description: 'The table: a reference to it, or its name.' },
  key: {
    type: 'map',
    values: { type: 'string', min: 1, max: 2048 },
    min: 1,
    max: 2,
    replaces: true,
    message: "A key holds the table's partition key, and its sort key if it has one.",
    description: "The item's partition key, and its sort key if the table has one.",
  },
  attributes: {
    type: 'map',
    values: 'any',
    default: {},
    description: 'The attributes that are not part of the key: text, numbers, true or false, lists and mappings.',
  },
} as const;

type ItemInputs = InferFields<typeof itemInputs>;
type Item = Existing<ItemInputs, Record<never, never>> & WithOwnership;

/** Where an item is or would be. */
interface Slot {
  readonly dynamo: DynamoDb;
  readonly id: string;
  readonly table: string;
  readonly key: ItemKey;
  readonly typed: Attributes;
  /** The table's origin. An item in a later table of the same name is another item. */
  readonly origin: string | undefined;
}

export const item = defineResource({
  description: 'One item in a DynamoDB table, for settings or seed data. Drystone manages the whole item.',
  example: `table: settings
key: { id: shipping }
attributes:
  freeAbove: 50
  countries: [DE, FR]`,
  inputs: itemInputs,
  claim: ({ inputs }) => `item/${inputs.table}/${fingerprint(inputs.key)}`,
  parent: ({ inputs }) => tableClaim(inputs.table),
  derive: {
    // The id spells the key out, and with its escapes a secret in it would not be recognised and hidden.
    key({ inputs, isSecret }) {
      if (!isSecret('key')) return inputs.key;
      throw new ProviderError("an item's key cannot be secret, because it is shown as the item's id", {
        code: 'invalid-value',
        path: ['key'],
        hint: 'Give the item a plain key, and put the secret under "attributes".',
      });
    },
  },
  check({ inputs, report }) {
    for (const name of Object.keys(inputs.attributes).filter((each) => Object.hasOwn(inputs.key, each))) {
      const hint = 'Keep it under "key" only.';
      report({ path: ['attributes', name], message: `"${name}" is already part of the key`, hint });
    }
    if (sizeOf(inputs.attributes, ['attributes'], report) > MAX_BYTES) {
      const hint = 'Keep large content in an aws:s3:Object.';
      report({ path: ['attributes'], message: 'the item is over the 400 KB that DynamoDB allows', hint });
    }
  },

  // An item has nowhere to carry a mark that the programs which read it would not see. So it counts as ours if the
  // key was free, and a write whose outcome is unknown has left exactly the planned content there.
  async create(context) {
    const { inputs } = context;
    const slot = await requireSlot(context, inputs);
    const taken = alreadyExists(`an item with this key in the table ${inputs.table}`, slot.id, 'key');
    if (await readItem(slot)) throw taken;
    try {
      await slot.dynamo.send('PutItem', {
        TableName: inputs.table,
        Item: { ...toAttributes(inputs.attributes), ...slot.typed },
        ConditionExpression: 'attribute_not_exists(#key)',
        ExpressionAttributeNames: { '#key': Object.keys(slot.typed)[0] ?? '' },
      });
    } catch (thrown) {
      if (!isAwsError(thrown, 'ConditionalCheckFailedException')) throw thrown;
      if (!thrown.afterLostReply || !(await readPlanned(slot, inputs))) throw taken;
    }
    return { id: slot.id, ownership: { origin: slot.origin } };
  },

  async read(context) {
    const slot = await findSlot(context, context.inputs);
    const real = slot && (await readItem(slot, context.inputs));
    // Items never have a mark, so only the origin can show that this one is someone else's.
    return real && { ...real, ownership: { ...real.ownership, mark: context.mark } };
  },

  async update(context) {
    const { inputs, before } = context;
    const slot = await requireSlot(context, inputs);
    const real = (await getItem(slot)) ?? toAttributes(before.attributes);
    // Only what the plan showed is written. Other attributes may have changed since, as a counter does.
    const changed = Object.entries(inputs.attributes).filter(
      ([name, value]) => !Object.hasOwn(before.attributes, name) || !same(value, before.attributes[name]),
    );
    const kept = Object.entries(real).filter(
      ([name]) => Object.hasOwn(inputs.attributes, name) || !Object.hasOwn(before.attributes, name),
    );
    const Item = { ...Object.fromEntries(kept), ...toAttributes(Object.fromEntries(changed), real), ...slot.typed };
    await slot.dynamo.send('PutItem', { TableName: slot.table, Item });
  },

  async delete(context) {
    const slot = await findSlot(context, context.inputs);
    await slot?.dynamo.sendUnless(NOT_FOUND, 'DeleteItem', { TableName: slot.table, Key: slot.typed });
  },

  async find(context) {
    const slot = await findSlot(context, context.inputs);
    return slot && readPlanned(slot, context.inputs);
  },

  async import(context) {
    const { table, values } = parseItemId(context.id);
    const dynamo = await openDynamoDb(context);
    const real = await existingTable(dynamo, table);
    if (!real) return undefined;
    const keys = keysOfTable(real);
    const key = Object.fromEntries(keys.map(({ name }, index) => [name, values[index] ?? '']));
    const typed = values.length === keys.length && !values.includes('') && typedKey(keys, key);
    if (typed) return readItem({ dynamo, id: itemId(table, keys, key), table, key, typed, origin: originOf(real) });
    throw new ProviderError(`"${context.id}" is not the id of an item in the table ${table}`, {
      code: 'invalid-value',
      hint: `Write it as ${[table, ...keys.map(({ name }) => `<${name}>`)].join('/')}, with %2F for a slash in a value.`,
    });
  },

  lookup: { by: ['table', 'key'], id: async (context) => (await requireSlot(context, context.inputs)).id },
});

async function findSlot(context: Context, { table, key }: ItemInputs): Promise<Slot | undefined> {
  const dynamo = await openDynamoDb(context);
  const real = await existingTable(dynamo, table);
  if (!real) return undefined;
  const keys = keysOfTable(real);
  const typed = typedKey(keys, key);
  return typed && { dynamo, id: itemId(table, keys, key), table, key, typed, origin: originOf(real) };
}

async function requireSlot(context: Context, inputs: ItemInputs): Promise<Slot> {
  const slot = await findSlot(context, inputs);
  if (slot) return slot;
  const real = await existingTable(await openDynamoDb(context), inputs.table);
  if (real) throw keyMismatch(inputs.table, keysOfTable(real));
  throw new ProviderError(`there is no table named ${inputs.table}`, {
    code: 'not-found',
    path: ['table'],
    hint: 'Check the name. If this program makes the table, refer to it as ${its-name}, so that it is made first.',
  });
}

async function getItem({ dynamo, table, typed }: Slot): Promise<Attributes | undefined> {
  return (await dynamo.sendUnless(NOT_FOUND, 'GetItem', { TableName: table, Key: typed, ConsistentRead: true }))?.Item;
}

async function readItem(slot: Slot, known?: ItemInputs): Promise<Item | undefined> {
  const { id, table, key, origin } = slot;
  const found = await getItem(slot);
  if (!found) return undefined;
  const others = Object.entries(found).filter(([name]) => !Object.hasOwn(key, name));
  const attributes = fromAttributes(Object.fromEntries(others), known?.attributes);
  return { id, inputs: { table, key, attributes }, outputs: {}, ownership: { origin } };
}

async function readPlanned(slot: Slot, planned: ItemInputs): Promise<Item | undefined> {
  const found = await readItem(slot);
  return found && same(found.inputs.attributes, planned.attributes) ? found : undefined;
}

/** A lower bound for the size of a value in bytes. It also reports values that DynamoDB cannot store. */
function sizeOf(value: Json, path: Path, report: (mistake: Mistake) => void): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  if (typeof value === 'number' && value !== 0 && !(Math.abs(value) >= 1e-130 && Math.abs(value) < 1e126)) {
    report({ path, message: 'the number is beyond the range that DynamoDB stores', hint: 'Write it as text.' });
  }
  if (typeof value !== 'object' || value === null) return 1;
  if (path.length > MAX_DEPTH) {
    report({ path, message: `DynamoDB allows only ${MAX_DEPTH} levels of lists and mappings` });
    return 1;
  }
  if (Array.isArray(value))
    return value.reduce<number>((sum, each, at) => sum + sizeOf(each, [...path, at], report), 0);
  let size = 0;
  for (const [name, field] of Object.entries(value as JsonObject)) {
    // The SDK would silently drop an attribute named __proto__.
    if (name === '' || name === '__proto__') {
      report({
        path: [...path, name],
        message: `an attribute cannot be named "${name}"`,
        hint: 'Choose another name.',
      });
    }
    size += Buffer.byteLength(name) + sizeOf(field, [...path, name], report);
  }
  return size;
}
