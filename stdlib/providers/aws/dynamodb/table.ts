import type { TableDescription } from '@aws-sdk/client-dynamodb';
import { ProviderError, type Marked, type ReplaceCause } from '../../../../src/plugin/index.js';
import { alreadyExists } from '../already-exists.js';
import { arnOf } from '../arn.js';
import { MINUTE } from '../connection/service.js';
import { openDynamoDb, type DynamoDb } from '../connection/services.js';
import { defineResource } from '../define.js';
import { checkTags, markOf, mergeTags } from '../tags.js';
import { checkTable } from './check-table.js';
import {
  describeTable,
  existingTable,
  isBusy,
  NOT_FOUND,
  originOf,
  outputsOf,
  readTable,
  readTags,
  type TableOutputs,
} from './read-table.js';
import { tableInputs } from './table-inputs.js';
import { createRequest } from './table-requests.js';
import { INDEX_TIMEOUT, isOverConcurrencyLimit, markTable, updateTable } from './update-table.js';

export const tableClaim = (name: string | undefined): string => `table/${name}`;

export const table = defineResource({
  description: 'A DynamoDB table: a NoSQL table whose items are looked up by key. It is always encrypted.',
  example: `partitionKey: { name: customer, type: string }
sortKey: { name: placedAt, type: number }
globalIndexes:
  - name: by-status
    partitionKey: { name: status, type: string }
pointInTimeRecovery: true
tags: { team: sales }`,
  inputs: tableInputs,
  outputs: {
    arn: { type: 'string', stable: true, description: 'The Amazon Resource Name (ARN), for use in policies.' },
    streamArn: {
      type: 'string',
      optional: true,
      from: ['stream'],
      description: "The ARN of the table's stream, if it has one.",
    },
    uniqueId: {
      type: 'string',
      optional: true,
      stable: true,
      description: 'The unique id that AWS gave the table. A new table with the same name gets a different one.',
    },
  },
  naming: { maxLength: 255 },
  holdsData: true,
  resumable: true,
  claim: ({ inputs }) => tableClaim(inputs.name),
  derive: {
    tags: mergeTags,
    globalIndexes: ({ inputs }) =>
      inputs.globalIndexes.map((index) =>
        inputs.billingMode === 'provisioned'
          ? { readCapacity: inputs.readCapacity, writeCapacity: inputs.writeCapacity, ...index }
          : index,
      ),
  },
  predict: {
    id: ({ inputs }) => inputs.name ?? '',
    arn: ({ inputs, place }) => arnOf(place, 'dynamodb', `table/${inputs.name}`),
  },
  check({ inputs, report }) {
    checkTable(inputs, report);
    checkTags(inputs.tags, report);
  },
  destroysData({ inputs, before }) {
    const losses: ReplaceCause[] = [];
    const expiry = inputs.timeToLiveAttribute;
    if (expiry !== undefined && expiry !== before.timeToLiveAttribute) {
      const reason = `is set to "${expiry}", so items with a past time in that attribute are deleted`;
      losses.push({ path: ['timeToLiveAttribute'], reason });
    }
    if (before.pointInTimeRecovery && !inputs.pointInTimeRecovery) {
      losses.push({ path: ['pointInTimeRecovery'], reason: 'is switched off, so its backups are deleted' });
    }
    return losses;
  },

  async create(context) {
    const { inputs, mark } = context;
    const { name = '' } = inputs;
    const dynamo = await openDynamoDb(context);
    const request = createRequest(inputs, mark);
    await dynamo.waitFor(`the name ${name} to be free`, async () => {
      const made = await dynamo.persist(
        () => dynamo.sendUnless(['ResourceInUseException'], 'CreateTable', request),
        isOverConcurrencyLimit,
      );
      if (made) return true;
      const existing = await existingTable(dynamo, name);
      // The table that held the name was being deleted.
      if (!existing) return undefined;
      if (await bearsMark(dynamo, existing, mark)) return true;
      throw alreadyExists(`the table ${name}`, name, 'name');
    });
    await context.checkpoint(name);
    const real = await updateTable(dynamo, name, inputs);
    return { id: name, outputs: outputsOf(real), ownership: { mark, origin: originOf(real) } };
  },

  async read(context) {
    const { id, outputs } = context;
    const dynamo = await openDynamoDb(context);
    // No outputs means that a create was interrupted. So soon after a create, "not found" may be stale.
    const real = await dynamo.catchUp(
      () => existingTable(dynamo, id),
      (found) => found !== undefined || outputs.arn !== undefined,
    );
    return real && (await isOurs(dynamo, real, context)) ? readTable(dynamo, real) : undefined;
  },

  async update(context) {
    const { id, inputs } = context;
    const dynamo = await openDynamoDb(context);
    const real = await existingTable(dynamo, id);
    if (real && !(await isOurs(dynamo, real, context))) throw alreadyExists(`another table named ${id}`, id, 'name');
    return { outputs: outputsOf(await updateTable(dynamo, id, inputs)) };
  },

  async setMark(context) {
    const dynamo = await openDynamoDb(context);
    const real = await existingTable(dynamo, context.id);
    if (real && !isNamesake(real, context.outputs)) await markTable(dynamo, real, context.mark);
  },

  async delete(context) {
    const { id } = context;
    const dynamo = await openDynamoDb(context);
    const found = await existingTable(dynamo, id);
    if (!found || !(await isOurs(dynamo, found, context))) return;
    const step = async (): Promise<true | undefined> => {
      const real = await describeTable(dynamo, id);
      if (!real || isNamesake(real, outputsOf(found))) return true;
      if (real.DeletionProtectionEnabled) {
        throw new ProviderError(`the table ${id} has deletion protection switched on`, {
          path: ['deletionProtection'],
          hint: 'Set "deletionProtection: false" and run "drystone up" with no other change. Then it can be deleted.',
        });
      }
      if (isBusy(real)) return undefined;
      const excused = [...NOT_FOUND, 'ResourceInUseException'];
      await dynamo.persist(() => dynamo.sendUnless(excused, 'DeleteTable', { TableName: id }), isOverConcurrencyLimit);
      return undefined;
    };
    await dynamo.waitFor(`the table ${id} to be deleted`, step, INDEX_TIMEOUT);
  },

  async find(context) {
    const dynamo = await openDynamoDb(context);
    const real = await existingTable(dynamo, context.inputs.name ?? '');
    return real && (await bearsMark(dynamo, real, context.mark)) ? readTable(dynamo, real) : undefined;
  },

  async import(context) {
    const dynamo = await openDynamoDb(context);
    const real = await existingTable(dynamo, context.id);
    return real && readTable(dynamo, real);
  },

  lookup: { by: ['name'], id: ({ inputs }) => inputs.name ?? '' },
});

async function bearsMark(dynamo: DynamoDb, real: TableDescription, mark: string): Promise<boolean> {
  // The tags of a table that was made moments ago may not show yet.
  const isNew = Date.now() - (real.CreationDateTime?.getTime() ?? 0) < 10 * MINUTE;
  const read = async (): Promise<string | undefined> => markOf(await readTags(dynamo, real));
  return (await dynamo.catchUp(read, (found) => found !== undefined || !isNew)) === mark;
}

/** An interrupted create leaves no outputs, so only the mark shows whether a table with this name is ours. */
async function isOurs(
  dynamo: DynamoDb,
  real: TableDescription,
  { outputs, mark }: Marked & { readonly outputs: TableOutputs },
): Promise<boolean> {
  return outputs.arn === undefined ? bearsMark(dynamo, real, mark) : !isNamesake(real, outputs);
}

/** Ours was deleted, and someone has made another of the same name. */
function isNamesake(real: TableDescription, { uniqueId }: TableOutputs): boolean {
  return uniqueId !== undefined && real.TableId !== undefined && real.TableId !== uniqueId;
}
