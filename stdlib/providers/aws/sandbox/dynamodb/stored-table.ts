import type {
  AttributeDefinition,
  BillingMode,
  GlobalSecondaryIndex,
  KeySchemaElement,
  LocalSecondaryIndex,
  ProvisionedThroughput,
  StreamViewType,
} from '@aws-sdk/client-dynamodb';
import { arnIn, load, Refusal, save, type Call } from '../call.js';
import type { Tag } from '../tag-rules.js';
import { checkName } from './table-rules.js';

export type Status = 'CREATING' | 'UPDATING' | 'DELETING' | 'ACTIVE';
export type StoredIndex = GlobalSecondaryIndex & { IndexStatus: Status };

export interface StoredTable {
  readonly name: string;
  readonly id: string;
  readonly created: number;
  status: Status;
  /** How many more descriptions show the work in progress. Time in the sandbox is counted in polls. */
  pollsLeft: number;
  attributes: AttributeDefinition[];
  readonly keys: KeySchemaElement[];
  billingMode: BillingMode;
  everOnDemand: boolean;
  throughput: ProvisionedThroughput | undefined;
  globalIndexes: StoredIndex[];
  readonly localIndexes: LocalSecondaryIndex[];
  streamView: StreamViewType | undefined;
  streamLabel: string | undefined;
  deletionProtection: boolean;
  /** `changing` stands for the hour after a change, which passes when the setting is next read. */
  timeToLive: { attribute: string | undefined; enabled: boolean; changing: boolean };
  recovery: boolean;
  tags: Tag[];
}

export const tablesPrefix = (call: Call): string => `dynamodb/${call.region}/tables/`;
export const itemsPrefix = (call: Call, name: string): string => `dynamodb/${call.region}/items/${name}/`;
export const tableArn = (call: Call, name: string): string => arnIn(call, 'dynamodb', `table/${name}`);

/** Takes a name or an ARN, as AWS does. */
export function findTable(call: Call, given: string | undefined): StoredTable | undefined {
  const prefix = tableArn(call, '');
  const name = given?.startsWith(prefix) ? given.slice(prefix.length) : given;
  checkName(name, 'tableName');
  return load<StoredTable>(call, tablesPrefix(call) + name);
}

export function notFound(name: string | undefined, code = 'ResourceNotFoundException'): Refusal {
  return new Refusal(code, `Requested resource not found: Table: ${name} not found`);
}

/** A table that is past its creation and not being deleted. */
export function usableTable(call: Call, name: string | undefined, code?: string): StoredTable {
  const table = findTable(call, name);
  if (!table || table.status === 'CREATING' || table.status === 'DELETING') throw notFound(name, code);
  return table;
}

export function saveTable(call: Call, table: StoredTable): void {
  save(call, tablesPrefix(call) + table.name, table);
}

export function isWorking(table: StoredTable): boolean {
  return table.status !== 'ACTIVE' || table.globalIndexes.some(({ IndexStatus }) => IndexStatus !== 'ACTIVE');
}

/** Moves the work in progress on by one poll. As in AWS, the table is active again before its indexes are. */
export function advance(call: Call, table: StoredTable): StoredTable | undefined {
  if (!isWorking(table)) return table;
  if (table.pollsLeft > 0) table.pollsLeft--;
  else if (table.status === 'DELETING') {
    for (const key of call.storage.keys(itemsPrefix(call, table.name))) call.storage.delete(key);
    call.storage.delete(tablesPrefix(call) + table.name);
    return undefined;
  } else if (table.status === 'UPDATING') table.status = 'ACTIVE';
  else {
    table.status = 'ACTIVE';
    table.globalIndexes = table.globalIndexes
      .filter(({ IndexStatus }) => IndexStatus !== 'DELETING')
      .map((index) => ({ ...index, IndexStatus: 'ACTIVE' }));
    const used = new Set(keysOf(table).map(({ AttributeName }) => AttributeName));
    table.attributes = table.attributes.filter(({ AttributeName }) => used.has(AttributeName));
  }
  saveTable(call, table);
  return table;
}

/** The keys of the table and of all its indexes. */
export function keysOf(table: StoredTable): KeySchemaElement[] {
  return [...table.keys, ...[...table.globalIndexes, ...table.localIndexes].flatMap((index) => index.KeySchema ?? [])];
}

export function describe(call: Call, table: StoredTable): object {
  const arn = tableArn(call, table.name);
  const throughput = (given: ProvisionedThroughput | undefined): object => ({
    NumberOfDecreasesToday: 0,
    ReadCapacityUnits: given?.ReadCapacityUnits ?? 0,
    WriteCapacityUnits: given?.WriteCapacityUnits ?? 0,
  });
  const counts = { IndexSizeBytes: 0, ItemCount: 0 };
  // AWS promises no order, so the sandbox does not keep the one that it was given.
  const listed = <T extends LocalSecondaryIndex>(indexes: T[], more: (index: T) => object): object[] | undefined =>
    indexes.length === 0
      ? undefined
      : indexes
          .toReversed()
          .map((index) => ({ ...index, ...counts, IndexArn: `${arn}/index/${index.IndexName}`, ...more(index) }));
  return {
    TableName: table.name,
    TableArn: arn,
    TableId: table.id,
    TableStatus: table.status,
    CreationDateTime: table.created,
    AttributeDefinitions: table.attributes.toReversed(),
    KeySchema: table.keys,
    BillingModeSummary: table.everOnDemand ? { BillingMode: table.billingMode } : undefined,
    ProvisionedThroughput: throughput(table.throughput),
    GlobalSecondaryIndexes: listed(table.globalIndexes, (index) => ({
      ProvisionedThroughput: throughput(index.ProvisionedThroughput),
    })),
    LocalSecondaryIndexes: listed(table.localIndexes, () => ({})),
    StreamSpecification: table.streamView && { StreamEnabled: true, StreamViewType: table.streamView },
    LatestStreamLabel: table.streamLabel,
    LatestStreamArn: table.streamLabel && `${arn}/stream/${table.streamLabel}`,
    DeletionProtectionEnabled: table.deletionProtection,
    TableSizeBytes: 0,
    ItemCount: 0,
  };
}
