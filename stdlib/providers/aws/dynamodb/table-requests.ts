import type {
  AttributeDefinition,
  CreateGlobalSecondaryIndexAction,
  CreateTableInput,
  KeySchemaElement,
  Projection,
  ProvisionedThroughput,
  TableDescription,
  UpdateTableInput,
} from '@aws-sdk/client-dynamodb';
import { same } from '../fingerprint.js';
import { tagList } from '../tags.js';
import {
  BILLING_MODES,
  KEY_TYPES,
  PROJECTIONS,
  STREAM_VIEWS,
  type GlobalIndex,
  type Key,
  type LocalIndex,
  type TableInputs,
  type TableShape,
} from './table-inputs.js';

export function createRequest(table: TableInputs, mark: string): CreateTableInput {
  const localIndexes = table.localIndexes.map((index) => ({
    IndexName: index.name,
    KeySchema: keySchema(table.partitionKey, index.sortKey),
    Projection: projectionOf(index),
  }));
  return {
    TableName: table.name,
    AttributeDefinitions: attributeDefinitions(table),
    KeySchema: keySchema(table.partitionKey, table.sortKey),
    BillingMode: BILLING_MODES.toAws(table.billingMode),
    ProvisionedThroughput: throughputOf(table),
    GlobalSecondaryIndexes: table.globalIndexes.length > 0 ? table.globalIndexes.map(globalIndex) : undefined,
    LocalSecondaryIndexes: localIndexes.length > 0 ? localIndexes : undefined,
    StreamSpecification: table.stream && { StreamEnabled: true, StreamViewType: STREAM_VIEWS.toAws(table.stream) },
    DeletionProtectionEnabled: table.deletionProtection,
    Tags: tagList(table.tags, mark),
  };
}

/**
 * The next UpdateTable call on the way from `real` to `wanted`, since AWS takes one kind of change at a time. Indexes
 * are deleted before the billing changes, which would need a capacity for them, and are created after it. `first` is
 * the table before any change: an index that is rebuilt keeps the limits that it had there.
 */
export function nextChange(
  real: TableShape,
  wanted: TableShape,
  first: TableDescription,
): Omit<UpdateTableInput, 'TableName'> | undefined {
  if (real.deletionProtection !== wanted.deletionProtection) {
    return { DeletionProtectionEnabled: wanted.deletionProtection };
  }

  const wantedIndexes = new Map(wanted.globalIndexes.map((index) => [index.name, index]));
  const outdated = real.globalIndexes.find((index) => !isSameIndex(index, wantedIndexes.get(index.name)));
  if (outdated) return { GlobalSecondaryIndexUpdates: [{ Delete: { IndexName: outdated.name } }] };

  const resized = real.globalIndexes.flatMap((index) => {
    const throughput = throughputOf(wantedIndexes.get(index.name) ?? index);
    if (!throughput || same(throughput, throughputOf(index))) return [];
    return [{ Update: { IndexName: index.name, ProvisionedThroughput: throughput } }];
  });
  if (real.billingMode !== wanted.billingMode) {
    return {
      BillingMode: BILLING_MODES.toAws(wanted.billingMode),
      ProvisionedThroughput: throughputOf(wanted),
      GlobalSecondaryIndexUpdates: resized.length > 0 ? resized : undefined,
    };
  }
  if (!same(throughputOf(real), throughputOf(wanted))) return { ProvisionedThroughput: throughputOf(wanted) };
  if (resized.length > 0) return { GlobalSecondaryIndexUpdates: resized };

  if (real.stream !== wanted.stream) {
    // A stream's view cannot change, so the old stream is closed first.
    const view = real.stream ? undefined : wanted.stream;
    return { StreamSpecification: { StreamEnabled: !real.stream, StreamViewType: view && STREAM_VIEWS.toAws(view) } };
  }

  const missing = wanted.globalIndexes.find(({ name }) => !real.globalIndexes.some((index) => index.name === name));
  if (!missing) return undefined;
  const old = first.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === missing.name);
  const OnDemandThroughput = wanted.billingMode === 'onDemand' ? old?.OnDemandThroughput : undefined;
  return {
    AttributeDefinitions: attributeDefinitions({ ...real, globalIndexes: [...real.globalIndexes, missing] }),
    GlobalSecondaryIndexUpdates: [{ Create: { ...globalIndex(missing), OnDemandThroughput } }],
  };
}

/** Whether two indexes agree in everything that cannot be updated in place. */
function isSameIndex(real: GlobalIndex, wanted: GlobalIndex | undefined): boolean {
  const fixed = (index: GlobalIndex): unknown[] => [index.partitionKey, index.sortKey, projectionOf(index)];
  return wanted !== undefined && same(fixed(real), fixed(wanted));
}

/** AWS wants the type of every attribute that is part of a key, and of no other. */
function attributeDefinitions(table: TableShape): AttributeDefinition[] {
  const keys = [
    ...[table, ...table.globalIndexes].flatMap(({ partitionKey, sortKey }) => [partitionKey, sortKey]),
    ...table.localIndexes.map(({ sortKey }) => sortKey),
  ];
  const types = new Map(keys.flatMap((key) => (key ? [[key.name, key.type] as const] : [])));
  return [...types].map(([name, type]) => ({ AttributeName: name, AttributeType: KEY_TYPES.toAws(type) }));
}

function keySchema(partitionKey: Key, sortKey: Key | undefined): KeySchemaElement[] {
  const partition = { AttributeName: partitionKey.name, KeyType: 'HASH' } as const;
  return sortKey ? [partition, { AttributeName: sortKey.name, KeyType: 'RANGE' }] : [partition];
}

function projectionOf({ projection, include }: GlobalIndex | LocalIndex): Projection {
  return { ProjectionType: PROJECTIONS.toAws(projection), NonKeyAttributes: include?.toSorted() };
}

function throughputOf({ readCapacity, writeCapacity }: TableShape | GlobalIndex): ProvisionedThroughput | undefined {
  if (readCapacity === undefined) return undefined;
  return { ReadCapacityUnits: readCapacity, WriteCapacityUnits: writeCapacity };
}

function globalIndex(index: GlobalIndex): CreateGlobalSecondaryIndexAction {
  return {
    IndexName: index.name,
    KeySchema: keySchema(index.partitionKey, index.sortKey),
    Projection: projectionOf(index),
    ProvisionedThroughput: throughputOf(index),
  };
}
