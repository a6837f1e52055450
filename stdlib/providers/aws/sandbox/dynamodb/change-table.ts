import type {
  AttributeDefinition,
  CreateGlobalSecondaryIndexAction,
  StreamSpecification,
  UpdateTableInput,
} from '@aws-sdk/client-dynamodb';
import { same } from '../../fingerprint.js';
import { Refusal, type Call } from '../call.js';
import {
  describe,
  findTable,
  isWorking,
  notFound,
  saveTable,
  type StoredIndex,
  type StoredTable,
} from './stored-table.js';
import {
  checkAttributes,
  checkChoice,
  checkIndex,
  checkIndexCount,
  checkStream,
  checkThroughput,
  invalid,
  invalidValue,
} from './table-rules.js';

/** UpdateTable. It takes one kind of change at a time, and none while the last is being made. */
export function changeTable(input: UpdateTableInput, call: Call): object {
  const table = findTable(call, input.TableName);
  if (!table) throw notFound(input.TableName);
  const { StreamSpecification: stream, DeletionProtectionEnabled: protection } = input;
  const updates = input.GlobalSecondaryIndexUpdates ?? [];
  const [structural, ...further] = updates.filter(({ Create, Delete }) => Create ?? Delete);
  const capacity = input.BillingMode ?? input.ProvisionedThroughput ?? updates.find(({ Update }) => Update);

  const kinds = [structural, capacity, stream, protection].filter((kind) => kind !== undefined).length;
  if (kinds === 0) throw invalid('At least one change to the table is required');
  if (kinds > 1) throw invalidValue('Throughput, indexes, streams and deletion protection cannot be changed together');
  if (further.length > 0 || (structural && table.status === 'ACTIVE' && isWorking(table))) {
    const message = 'Subscriber limit exceeded: Only 1 online index can be created or deleted simultaneously per table';
    throw new Refusal('LimitExceededException', message);
  }
  if (isWorking(table)) {
    throw new Refusal('ResourceInUseException', `Attempt to change a resource which is still in use: ${table.name}`);
  }

  if (protection !== undefined) table.deletionProtection = protection;
  else {
    if (stream) setStream(table, stream);
    else if (structural?.Create) addIndex(table, structural.Create, input.AttributeDefinitions ?? []);
    else if (structural) indexOf(table, structural.Delete?.IndexName).IndexStatus = 'DELETING';
    else setCapacity(table, input);
    table.status = 'UPDATING';
    table.pollsLeft = 1;
  }
  saveTable(call, table);
  return { TableDescription: describe(call, table) };
}

export function setStream(table: StoredTable, stream: StreamSpecification): void {
  checkStream(stream);
  if (stream.StreamEnabled && table.streamView) throw invalid('Table already has an enabled stream');
  if (!stream.StreamEnabled && !table.streamView) throw invalid('Table has no stream to disable');
  table.streamView = stream.StreamViewType;
  if (stream.StreamEnabled) table.streamLabel = new Date().toISOString().slice(0, -1);
}

function indexOf(table: StoredTable, name: string | undefined): StoredIndex {
  const index = table.globalIndexes.find(({ IndexName }) => IndexName === name);
  if (index) return index;
  throw new Refusal('ResourceNotFoundException', `Requested resource not found: Index ${name} for table ${table.name}`);
}

function addIndex(table: StoredTable, index: CreateGlobalSecondaryIndexAction, given: AttributeDefinition[]): void {
  checkAttributes(given);
  checkIndex(index, given);
  checkThroughput(table.billingMode, index.ProvisionedThroughput, `index: ${index.IndexName}`);
  checkIndexCount(table.globalIndexes.length + 1);
  if ([...table.globalIndexes, ...table.localIndexes].some(({ IndexName }) => IndexName === index.IndexName)) {
    throw invalid('Attempting to create an index which already exists');
  }
  for (const attribute of given) {
    const known = table.attributes.find(({ AttributeName }) => AttributeName === attribute.AttributeName);
    if (!known) table.attributes.push(attribute);
    else if (known.AttributeType !== attribute.AttributeType) {
      throw invalidValue(`Cannot change the type of the key attribute ${attribute.AttributeName}`);
    }
  }
  table.globalIndexes.push({ ...index, IndexStatus: 'CREATING' });
}

function setCapacity(table: StoredTable, input: UpdateTableInput): void {
  const { BillingMode: mode = table.billingMode, ProvisionedThroughput: throughput } = input;
  checkChoice(mode, 'billingMode', ['PROVISIONED', 'PAY_PER_REQUEST']);
  const switched = mode !== table.billingMode;
  if (switched) {
    table.billingMode = mode;
    table.everOnDemand = true;
    table.throughput = undefined;
    table.globalIndexes = table.globalIndexes.map((index) => ({
      ...index,
      ProvisionedThroughput: undefined,
      IndexStatus: 'UPDATING',
    }));
  }
  if (throughput && same(throughput, table.throughput)) {
    throw invalid('The provisioned throughput for the table will not change');
  }
  table.throughput = throughput ?? table.throughput;
  for (const { Update } of input.GlobalSecondaryIndexUpdates ?? []) {
    const index = indexOf(table, Update?.IndexName);
    if (same(Update?.ProvisionedThroughput, index.ProvisionedThroughput)) {
      throw invalid(`The provisioned throughput for the index ${index.IndexName} will not change`);
    }
    index.ProvisionedThroughput = Update?.ProvisionedThroughput;
    index.IndexStatus = 'UPDATING';
  }
  checkThroughput(mode, table.throughput, 'the table');
  for (const index of table.globalIndexes)
    checkThroughput(mode, index.ProvisionedThroughput, `index: ${index.IndexName}`);
}
