import { randomUUID } from 'node:crypto';
import type { CreateTableInput, DeleteTableInput, DescribeTableInput, ListTablesInput } from '@aws-sdk/client-dynamodb';
import { Refusal, type Call } from '../call.js';
import { operation, type Operations } from '../json-protocol.js';
import { addTags } from '../tag-rules.js';
import { changeTable, setStream } from './change-table.js';
import {
  advance,
  describe,
  findTable,
  isWorking,
  keysOf,
  notFound,
  saveTable,
  tablesPrefix,
  type StoredTable,
} from './stored-table.js';
import {
  checkAttributes,
  checkChoice,
  checkIndex,
  checkIndexCount,
  checkKeys,
  checkName,
  checkThroughput,
  invalid,
  invalidValue,
} from './table-rules.js';

const SHARED_FIELDS = [
  'TableName',
  'AttributeDefinitions',
  'BillingMode',
  'ProvisionedThroughput',
  'StreamSpecification',
  'DeletionProtectionEnabled',
] as const;

export const tableOperations: Operations = {
  CreateTable: operation(
    [...SHARED_FIELDS, 'KeySchema', 'GlobalSecondaryIndexes', 'LocalSecondaryIndexes', 'Tags'],
    createTable,
  ),
  UpdateTable: operation([...SHARED_FIELDS, 'GlobalSecondaryIndexUpdates'], changeTable),

  DescribeTable: operation<DescribeTableInput>(['TableName'], ({ TableName }, call) => {
    const found = findTable(call, TableName);
    const table = found && advance(call, found);
    if (!table) throw notFound(TableName);
    return { Table: describe(call, table) };
  }),

  DeleteTable: operation<DeleteTableInput>(['TableName'], ({ TableName }, call) => {
    const table = findTable(call, TableName);
    if (!table) throw notFound(TableName);
    if (table.deletionProtection) {
      throw invalid('Resource cannot be deleted as it is currently protected against deletion');
    }
    if (table.status !== 'DELETING') {
      if (isWorking(table)) {
        throw new Refusal('ResourceInUseException', `Attempt to change a resource which is still in use: ${TableName}`);
      }
      table.status = 'DELETING';
      table.pollsLeft = 1;
      saveTable(call, table);
    }
    return { TableDescription: describe(call, table) };
  }),

  ListTables: operation<ListTablesInput>(['ExclusiveStartTableName', 'Limit'], (input, call) => {
    const { ExclusiveStartTableName: after = '', Limit = 100 } = input;
    const prefix = tablesPrefix(call);
    const names = call.storage.keys(prefix).map((key) => key.slice(prefix.length));
    const rest = names.filter((name) => name > after);
    return {
      TableNames: rest.slice(0, Limit),
      LastEvaluatedTableName: rest.length > Limit ? rest[Limit - 1] : undefined,
    };
  }),
};

function createTable(input: CreateTableInput, call: Call): object {
  checkName(input.TableName, 'tableName');
  if (input.GlobalSecondaryIndexes?.length === 0 || input.LocalSecondaryIndexes?.length === 0) {
    throw invalidValue('List of secondary indexes is empty');
  }
  const table: StoredTable = {
    name: input.TableName,
    id: randomUUID(),
    created: Date.now() / 1000,
    status: 'CREATING',
    pollsLeft: 1,
    attributes: input.AttributeDefinitions ?? [],
    keys: input.KeySchema ?? [],
    billingMode: input.BillingMode ?? 'PROVISIONED',
    everOnDemand: input.BillingMode === 'PAY_PER_REQUEST',
    throughput: input.ProvisionedThroughput,
    globalIndexes: (input.GlobalSecondaryIndexes ?? []).map((index) => ({ ...index, IndexStatus: 'CREATING' })),
    localIndexes: input.LocalSecondaryIndexes ?? [],
    streamView: undefined,
    streamLabel: undefined,
    deletionProtection: input.DeletionProtectionEnabled ?? false,
    timeToLive: { attribute: undefined, enabled: false, changing: false },
    recovery: false,
    tags: addTags([], input.Tags, invalid),
  };
  if (input.StreamSpecification?.StreamEnabled) setStream(table, input.StreamSpecification);
  checkNewTable(table);
  if (findTable(call, table.name)) throw new Refusal('ResourceInUseException', `Table already exists: ${table.name}`);
  saveTable(call, table);
  return { TableDescription: describe(call, table) };
}

function checkNewTable(table: StoredTable): void {
  const { attributes, keys, billingMode, globalIndexes, localIndexes } = table;
  checkChoice(billingMode, 'billingMode', ['PROVISIONED', 'PAY_PER_REQUEST']);
  checkAttributes(attributes);
  checkKeys(keys, attributes);
  checkThroughput(billingMode, table.throughput, 'the table');
  checkIndexCount(globalIndexes.length);
  if (localIndexes.length > 5) throw invalidValue('Number of LocalSecondaryIndexes exceeds per-table limit of 5');

  const indexes = [...globalIndexes, ...localIndexes];
  for (const index of indexes) checkIndex(index, attributes);
  if (new Set(indexes.map(({ IndexName }) => IndexName)).size < indexes.length)
    throw invalidValue('Duplicate index name');
  for (const { IndexName, ProvisionedThroughput } of globalIndexes) {
    checkThroughput(billingMode, ProvisionedThroughput, `index: ${IndexName}`);
  }
  for (const { KeySchema = [] } of localIndexes) {
    if (keys.length < 2 || KeySchema.length < 2) {
      throw invalidValue('A LocalSecondaryIndex needs a range key in both the table and the index KeySchema');
    }
    if (KeySchema[0]?.AttributeName !== keys[0]?.AttributeName) {
      throw invalidValue('Index KeySchema does not have the same leading hash key as table KeySchema');
    }
  }
  if (new Set(keysOf(table).map(({ AttributeName }) => AttributeName)).size < attributes.length) {
    throw invalidValue('Some AttributeDefinitions are not used in any KeySchema');
  }
}
