import type {
  KeySchemaElement,
  Projection,
  ProvisionedThroughputDescription,
  TableDescription,
} from '@aws-sdk/client-dynamodb';
import type { Existing, WithOwnership } from '../../../../src/plugin/index.js';
import type { DynamoDb } from '../connection/services.js';
import { markOf, tagsOf, type TagList } from '../tags.js';
import {
  BILLING_MODES,
  KEY_TYPES,
  PROJECTIONS,
  STREAM_VIEWS,
  type GlobalIndex,
  type Key,
  type TableInputs,
  type TableShape,
} from './table-inputs.js';

export interface TableOutputs {
  readonly arn: string;
  readonly streamArn?: string | undefined;
  readonly uniqueId?: string | undefined;
}

export const NOT_FOUND = ['ResourceNotFoundException', 'TableNotFoundException'];

export async function describeTable(dynamo: DynamoDb, name: string): Promise<TableDescription | undefined> {
  return (await dynamo.sendUnless(NOT_FOUND, 'DescribeTable', { TableName: name }))?.Table;
}

/** Waits while the table is being created or deleted, since it answers few calls then. */
export async function existingTable(dynamo: DynamoDb, name: string): Promise<TableDescription | undefined> {
  const { table } = await dynamo.waitFor(`AWS to finish its work on the table ${name}`, async () => {
    const found = await describeTable(dynamo, name);
    return found?.TableStatus === 'CREATING' || found?.TableStatus === 'DELETING' ? undefined : { table: found };
  });
  return table;
}

/** AWS is still working on the table or on one of its indexes. */
export function isBusy(table: TableDescription): boolean {
  const statuses = [table.TableStatus, ...(table.GlobalSecondaryIndexes ?? []).map((index) => index.IndexStatus)];
  return statuses.some((status) => status === 'CREATING' || status === 'UPDATING' || status === 'DELETING');
}

export async function readTable(
  dynamo: DynamoDb,
  table: TableDescription,
): Promise<Existing<TableInputs, TableOutputs> & WithOwnership> {
  const name = table.TableName ?? '';
  const tags = await readTags(dynamo, table);
  const inputs = {
    ...shapeOf(table),
    timeToLiveAttribute: await readTimeToLive(dynamo, name),
    pointInTimeRecovery: await readRecovery(dynamo, name),
    tags: tagsOf(tags),
  };
  return { id: name, inputs, outputs: outputsOf(table), ownership: { mark: markOf(tags), origin: originOf(table) } };
}

/** DynamoDB-compatible servers may give no id. */
export function originOf(table: TableDescription): string | undefined {
  return table.TableId ?? table.CreationDateTime?.toISOString();
}

export function outputsOf(table: TableDescription): TableOutputs {
  // AWS goes on naming the last stream after it has been closed.
  const streamArn = table.StreamSpecification?.StreamEnabled ? table.LatestStreamArn : undefined;
  return { arn: table.TableArn ?? '', streamArn, uniqueId: table.TableId };
}

export async function readTimeToLive(dynamo: DynamoDb, name: string): Promise<string | undefined> {
  const { TimeToLiveDescription: real } = await dynamo.send('DescribeTimeToLive', { TableName: name });
  return real?.TimeToLiveStatus?.startsWith('ENABL') ? real.AttributeName : undefined;
}

export async function readRecovery(dynamo: DynamoDb, name: string): Promise<boolean> {
  const { ContinuousBackupsDescription: real } = await dynamo.send('DescribeContinuousBackups', { TableName: name });
  return real?.PointInTimeRecoveryDescription?.PointInTimeRecoveryStatus === 'ENABLED';
}

export async function readTags(dynamo: DynamoDb, table: TableDescription): Promise<TagList> {
  const tags: TagList[number][] = [];
  let NextToken: string | undefined;
  do {
    const page = await dynamo.send('ListTagsOfResource', { ResourceArn: table.TableArn, NextToken });
    tags.push(...(page.Tags ?? []));
    NextToken = page.NextToken;
  } while (NextToken);
  return tags;
}

export function shapeOf(table: TableDescription): TableShape {
  // A table that has always been provisioned has no summary.
  const billingMode = BILLING_MODES.fromAws(table.BillingModeSummary?.BillingMode) ?? 'provisioned';
  const keyIn = (schema: KeySchemaElement[] | undefined, role: string): Key | undefined => {
    const name = schema?.find(({ KeyType }) => KeyType === role)?.AttributeName;
    const type = table.AttributeDefinitions?.find(({ AttributeName }) => AttributeName === name)?.AttributeType;
    return name === undefined ? undefined : { name, type: KEY_TYPES.fromAws(type) ?? 'string' };
  };
  const keysIn = (schema: KeySchemaElement[] | undefined): Pick<TableShape, 'partitionKey' | 'sortKey'> => ({
    partitionKey: keyIn(schema, 'HASH') as Key,
    sortKey: keyIn(schema, 'RANGE'),
  });
  const capacityIn = (real: ProvisionedThroughputDescription | undefined): Partial<GlobalIndex> =>
    billingMode === 'provisioned'
      ? { readCapacity: real?.ReadCapacityUnits, writeCapacity: real?.WriteCapacityUnits }
      : {};
  const stream = table.StreamSpecification;
  return {
    name: table.TableName,
    ...keysIn(table.KeySchema),
    billingMode,
    ...capacityIn(table.ProvisionedThroughput),
    globalIndexes: (table.GlobalSecondaryIndexes ?? [])
      .filter((index) => index.IndexStatus !== 'DELETING')
      .map((index) => ({
        name: index.IndexName ?? '',
        ...keysIn(index.KeySchema),
        ...projectionIn(index.Projection),
        ...capacityIn(index.ProvisionedThroughput),
      })),
    localIndexes: (table.LocalSecondaryIndexes ?? []).map((index) => ({
      name: index.IndexName ?? '',
      sortKey: keyIn(index.KeySchema, 'RANGE') as Key,
      ...projectionIn(index.Projection),
    })),
    stream: stream?.StreamEnabled ? STREAM_VIEWS.fromAws(stream.StreamViewType) : undefined,
    deletionProtection: table.DeletionProtectionEnabled ?? false,
  };
}

function projectionIn(real: Projection | undefined): Pick<GlobalIndex, 'projection' | 'include'> {
  const projection = PROJECTIONS.fromAws(real?.ProjectionType) ?? 'all';
  return { projection, include: projection === 'include' ? real?.NonKeyAttributes : undefined };
}
