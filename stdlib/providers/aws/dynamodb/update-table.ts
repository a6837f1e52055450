import type { TableDescription } from '@aws-sdk/client-dynamodb';
import { ProviderError } from '../../../../src/plugin/index.js';
import { AwsError, isAwsError } from '../connection/aws-error.js';
import { MINUTE } from '../connection/service.js';
import type { DynamoDb } from '../connection/services.js';
import { fingerprint, same } from '../fingerprint.js';
import { markOf, tagChanges, tagList, tagsOf, type Tags } from '../tags.js';
import { describeTable, isBusy, readRecovery, readTags, readTimeToLive, shapeOf } from './read-table.js';
import type { TableInputs } from './table-inputs.js';
import { nextChange } from './table-requests.js';

/** Filling a new index of a large table takes hours. */
export const INDEX_TIMEOUT = 24 * 60 * MINUTE;
/** How many polls may show an idle table while AWS still acts as if it were busy, before that is an error. */
const MAX_STALE_POLLS = 20;

/** Updates a table from its real settings to `wanted`, so it also finishes an interrupted update. */
export async function updateTable(dynamo: DynamoDb, name: string, wanted: TableInputs): Promise<TableDescription> {
  const table = await reshape(dynamo, name, wanted);
  await setTags(dynamo, table, wanted.tags);
  await setRecovery(dynamo, name, wanted.pointInTimeRecovery);
  // Last, because AWS may put it off for an hour.
  await setTimeToLive(dynamo, name, wanted.timeToLiveAttribute);
  return table;
}

/** Too many tables or indexes are being worked on at once. Other limits do not pass by waiting. */
export function isOverConcurrencyLimit(error: AwsError): boolean {
  return (
    error.awsCode === 'LimitExceededException' && /simultaneous|concurrent|at a time|too many op/i.test(error.message)
  );
}

function reshape(dynamo: DynamoDb, name: string, wanted: TableInputs): Promise<TableDescription> {
  let accepted: string | undefined;
  let unconfirmed: string | undefined;
  let stale = 0;
  let first: TableDescription | undefined;
  const step = async (): Promise<TableDescription | undefined> => {
    const table = await dynamo.catchUp(() => describeTable(dynamo, name), Boolean);
    if (!table) {
      const hint = 'Run "drystone up" again to create it.';
      throw new ProviderError(`the table ${name} no longer exists`, { code: 'not-found', hint });
    }
    if (isBusy(table)) {
      stale = 0;
      return undefined;
    }
    first ??= table;
    const change = nextChange(shapeOf(table), wanted, first);
    if (!change) return table;
    const changeKey = fingerprint(change);
    // A description can lag behind a change that AWS has accepted.
    if (changeKey === accepted) {
      if (++stale < MAX_STALE_POLLS) return undefined;
      const hint = 'Run "drystone preview" to see what is left to do, and try again.';
      throw new ProviderError(`AWS accepted a change to the table ${name}, but does not show it`, { hint });
    }
    try {
      await dynamo.send('UpdateTable', { TableName: name, ...change });
      accepted = changeKey;
      stale = 0;
    } catch (thrown) {
      if (!(thrown instanceof AwsError)) throw thrown;
      if (isOverConcurrencyLimit(thrown) || (thrown.awsCode === 'ResourceInUseException' && ++stale < MAX_STALE_POLLS))
        return undefined;
      // An earlier try whose reply was lost may have made this change already. The next poll shows whether it did.
      if (!thrown.afterLostReply || unconfirmed === changeKey) throw thrown;
      unconfirmed = changeKey;
    }
    return undefined;
  };
  return dynamo.waitFor(`the table ${name} and its indexes to be ready`, step, INDEX_TIMEOUT);
}

/** One change of tags locks them for a moment, and only five a second are allowed. */
function areTagsLocked(error: AwsError): boolean {
  return isAwsError(error, 'ResourceInUseException', 'LimitExceededException');
}

export async function markTable(dynamo: DynamoDb, table: TableDescription, mark: string): Promise<void> {
  const request = { ResourceArn: table.TableArn, Tags: tagList({}, mark) };
  await dynamo.persist(() => dynamo.send('TagResource', request), areTagsLocked, MINUTE);
  await dynamo.catchUp(
    () => readTags(dynamo, table),
    (real) => markOf(real) === mark,
  );
}

async function setTags(dynamo: DynamoDb, table: TableDescription, wanted: Tags): Promise<void> {
  const read = async (): Promise<Tags> => tagsOf(await readTags(dynamo, table));
  const { remove, set } = tagChanges(await read(), wanted);
  if (remove.length + set.length === 0) return;
  const ResourceArn = table.TableArn;
  if (remove.length > 0) {
    await dynamo.persist(() => dynamo.send('UntagResource', { ResourceArn, TagKeys: remove }), areTagsLocked, MINUTE);
  }
  if (set.length > 0)
    await dynamo.persist(() => dynamo.send('TagResource', { ResourceArn, Tags: set }), areTagsLocked, MINUTE);
  await dynamo.catchUp(read, (real) => same(real, wanted));
}

async function setRecovery(dynamo: DynamoDb, name: string, wanted: boolean): Promise<void> {
  if ((await readRecovery(dynamo, name)) === wanted) return;
  const request = { TableName: name, PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: wanted } };
  await dynamo.persist(
    () => dynamo.send('UpdateContinuousBackups', request),
    (error) => isAwsError(error, 'ContinuousBackupsUnavailableException'),
  );
  await dynamo.catchUp(
    () => readRecovery(dynamo, name),
    (real) => real === wanted,
  );
}

async function setTimeToLive(dynamo: DynamoDb, name: string, wanted: string | undefined): Promise<void> {
  const real = await readTimeToLive(dynamo, name);
  if (real === wanted) return;
  const change = async (AttributeName: string, Enabled: boolean): Promise<void> => {
    try {
      await dynamo.send('UpdateTimeToLive', { TableName: name, TimeToLiveSpecification: { AttributeName, Enabled } });
    } catch (thrown) {
      if (!isAwsError(thrown, 'ValidationException')) throw thrown;
      const expected = Enabled ? AttributeName : undefined;
      if (thrown.afterLostReply && (await readTimeToLive(dynamo, name)) === expected) return;
      if (!/multiple times|different AttributeName/.test(thrown.message)) throw thrown;
      throw tooSoon(dynamo, Enabled ? undefined : real);
    }
  };
  if (real !== undefined) await change(real, false);
  if (wanted !== undefined) await change(wanted, true);
}

function tooSoon(dynamo: DynamoDb, active: string | undefined): ProviderError {
  const now = active === undefined ? 'no items expire for now' : `items still expire by "${active}"`;
  const next = dynamo.sandbox
    ? 'In AWS you would wait an hour. The sandbox lets that hour pass at once: run "drystone up" again.'
    : 'Run "drystone up" again in an hour.';
  return new ProviderError(`AWS allows one change an hour to a table's time to live, so ${now}`, {
    path: ['timeToLiveAttribute'],
    hint: `Moving to another attribute takes two changes, off and on. The table's other changes are made. ${next}`,
  });
}
