import type {
  DescribeContinuousBackupsInput,
  DescribeTimeToLiveInput,
  ListTagsOfResourceInput,
  TagResourceInput,
  UntagResourceInput,
  UpdateContinuousBackupsInput,
  UpdateTimeToLiveInput,
} from '@aws-sdk/client-dynamodb';
import type { Call } from '../call.js';
import { operation, type Operations } from '../json-protocol.js';
import { addTags } from '../tag-rules.js';
import { saveTable, tableArn, usableTable, type StoredTable } from './stored-table.js';
import { invalid } from './table-rules.js';

const TAGS_A_PAGE = 10;

/** The settings of a table that have calls of their own: time to live, backups and tags. */
export const settingOperations: Operations = {
  DescribeTimeToLive: operation<DescribeTimeToLiveInput>(['TableName'], ({ TableName }, call) => {
    const table = usableTable(call, TableName);
    const { attribute, enabled, changing } = table.timeToLive;
    if (changing) saveTable(call, { ...table, timeToLive: { attribute, enabled, changing: false } });
    const TimeToLiveStatus = `${enabled ? 'ENABL' : 'DISABL'}${changing ? 'ING' : 'ED'}`;
    return { TimeToLiveDescription: { TimeToLiveStatus, AttributeName: enabled || changing ? attribute : undefined } };
  }),

  UpdateTimeToLive: operation<UpdateTimeToLiveInput>(['TableName', 'TimeToLiveSpecification'], (input, call) => {
    const table = usableTable(call, input.TableName);
    const { AttributeName: attribute, Enabled: enabled } = input.TimeToLiveSpecification ?? {};
    const before = table.timeToLive;
    if (!attribute || enabled === undefined) throw invalid('TimeToLiveSpecification needs AttributeName and Enabled');
    if (before.changing) throw invalid('Time to live has been modified multiple times within a fixed interval');
    if (before.enabled && before.attribute !== attribute) {
      throw invalid(`TimeToLive is active on a different AttributeName: current AttributeName is ${before.attribute}`);
    }
    if (before.enabled === enabled) throw invalid(`TimeToLive is already ${enabled ? 'enabled' : 'disabled'}`);
    saveTable(call, { ...table, timeToLive: { attribute, enabled, changing: true } });
    return { TimeToLiveSpecification: input.TimeToLiveSpecification };
  }),

  DescribeContinuousBackups: operation<DescribeContinuousBackupsInput>(['TableName'], ({ TableName }, call) =>
    describeBackups(usableTable(call, TableName, 'TableNotFoundException').recovery),
  ),

  UpdateContinuousBackups: operation<UpdateContinuousBackupsInput>(
    ['TableName', 'PointInTimeRecoverySpecification'],
    (input, call) => {
      const table = usableTable(call, input.TableName, 'TableNotFoundException');
      const recovery = input.PointInTimeRecoverySpecification?.PointInTimeRecoveryEnabled;
      if (recovery === undefined) throw invalid('PointInTimeRecoveryEnabled must not be null');
      saveTable(call, { ...table, recovery });
      return describeBackups(recovery);
    },
  ),

  ListTagsOfResource: operation<ListTagsOfResourceInput>(['ResourceArn', 'NextToken'], (input, call) => {
    const { tags } = taggedTable(call, input.ResourceArn);
    const start = Number(input.NextToken ?? 0);
    const end = start + TAGS_A_PAGE;
    return { Tags: tags.slice(start, end), NextToken: end < tags.length ? String(end) : undefined };
  }),

  TagResource: operation<TagResourceInput>(['ResourceArn', 'Tags'], ({ ResourceArn, Tags }, call) => {
    const table = taggedTable(call, ResourceArn);
    if (!Tags?.length) throw invalid('At least one tag needs to be provided');
    saveTable(call, { ...table, tags: addTags(table.tags, Tags, invalid) });
    return {};
  }),

  UntagResource: operation<UntagResourceInput>(['ResourceArn', 'TagKeys'], ({ ResourceArn, TagKeys }, call) => {
    const table = taggedTable(call, ResourceArn);
    if (!TagKeys?.length) throw invalid('At least one tag key needs to be provided');
    saveTable(call, { ...table, tags: table.tags.filter(({ Key }) => !TagKeys.includes(Key)) });
    return {};
  }),
};

function taggedTable(call: Call, arn: string | undefined): StoredTable {
  if (!arn?.startsWith(tableArn(call, ''))) throw invalid('Invalid TableArn');
  return usableTable(call, arn);
}

function describeBackups(recovery: boolean): object {
  return {
    ContinuousBackupsDescription: {
      ContinuousBackupsStatus: 'ENABLED',
      PointInTimeRecoveryDescription: { PointInTimeRecoveryStatus: recovery ? 'ENABLED' : 'DISABLED' },
    },
  };
}
