import type { Existing, InferFields, ReplaceCause, WithOwnership } from '../../../../src/plugin/index.js';
import type { Call } from '../api/call-api.js';
import { shortened, toDays } from '../days.js';
import { labelsPatch } from '../labels.js';
import { changedFields, createOwned, updateOwned, withPlannedChanges, type Body } from '../owned-object.js';
import { defineResource } from '../settings.js';
import {
  checkColumns,
  columnReplacements,
  mergeColumns,
  readColumns,
  schemaInput,
  type RemoteColumn,
} from './columns.js';
import {
  checkMember,
  describeMember,
  memberBody,
  memberCalls,
  memberHooks,
  memberInputs,
  memberOutputs,
  memberReference,
  memberTarget,
  type RemoteMember,
} from './dataset-member.js';
import {
  checkLayout,
  expiryPatch,
  layoutBody,
  layoutInputs,
  partitioningReplacements,
  readLayout,
  type RemoteLayout,
} from './layout.js';

const inputs = { ...memberInputs, schema: schemaInput, ...layoutInputs } as const;
const outputs = {
  ...memberOutputs,
  partitionExpirationDays: {
    type: 'number',
    optional: true,
    from: ['partitioning'],
    description: 'The number of days for which partitions are kept, as set on the table or inherited from its dataset.',
  },
} as const;

type Inputs = InferFields<typeof inputs>;
type Outputs = InferFields<typeof outputs>;

interface RemoteTable extends RemoteMember, RemoteLayout {
  readonly schema?: { readonly fields?: readonly RemoteColumn[] };
}

export const table = defineResource({
  description: 'A BigQuery table.',
  example: [
    'dataset: sales',
    'name: orders',
    'schema:',
    '  - { name: id, type: STRING, mode: REQUIRED }',
    '  - { name: placed_at, type: TIMESTAMP }',
    '  - name: customer',
    '    type: RECORD',
    '    fields:',
    '      - { name: country, type: STRING }',
    'partitioning: { field: placed_at, type: DAY }',
    'clustering: [id]',
  ].join('\n'),
  inputs,
  outputs,
  ...memberHooks,
  ...memberCalls('table', describe),
  holdsData: true,

  check(context) {
    checkColumns(context.inputs.schema, context.report);
    checkLayout(context.inputs, context.report);
    checkMember(context, context.report);
  },

  replaces: ({ before, inputs }) => [
    ...columnReplacements(before.schema, inputs.schema, ['schema']),
    ...partitioningReplacements(before, inputs),
  ],

  destroysData: shorterExpiry,

  async create(call) {
    const { inputs } = call;
    const schema = inputs.schema.length > 0 ? { fields: mergeColumns(inputs.schema) } : undefined;
    const body = { ...memberReference(call), ...memberBody(inputs), ...layoutBody(inputs), schema };
    return describe(
      call,
      await createOwned(call, memberTarget<RemoteTable>(call, 'table'), body, inputs.labels),
      inputs,
    );
  },

  async update(call) {
    const { inputs, before } = call;
    const remote = await updateOwned(call, memberTarget<RemoteTable>(call, 'table'), (latest) => {
      const current = describe(call, latest).inputs;
      const wanted = withPlannedChanges(current, before, inputs);
      return {
        ...changedFields(changeable(current, before, latest), changeable(wanted, before, latest)),
        ...expiryPatch(latest, wanted),
        ...labelsPatch(current.labels, wanted.labels),
      };
    });
    const { outputs, ownership } = describe(call, remote, inputs);
    // An expiry that someone has changed since the plan is left for the next read to report as drift.
    const isSameExpiry = before.partitioning?.expirationDays === inputs.partitioning?.expirationDays;
    const { partitionExpirationDays } = isSameExpiry ? call.outputs : outputs;
    return { outputs: { ...outputs, partitionExpirationDays }, ownership };
  },
});

/** Where the table has no expiry of its own, only its outputs show one that it took from its dataset. */
function shorterExpiry(change: { before: Inputs; inputs: Inputs; outputs?: Partial<Outputs> }): ReplaceCause[] {
  const from = change.before.partitioning?.expirationDays ?? change.outputs?.partitionExpirationDays;
  const to = change.inputs.partitioning?.expirationDays;
  return shortened(['partitioning', 'expirationDays'], from, to, 'older partitions are deleted');
}

function changeable(inputs: Inputs, before: Inputs, remote: RemoteTable): Body {
  const { clustering, requirePartitionFilter } = layoutBody(inputs);
  const schema = { ...remote.schema, fields: mergeColumns(inputs.schema, remote.schema?.fields, before.schema) };
  return { ...memberBody(inputs), clustering, requirePartitionFilter, schema };
}

function describe(
  call: Call,
  remote: RemoteTable,
  written?: Inputs,
  recorded?: Partial<Outputs>,
): Existing<Inputs, Outputs> & WithOwnership {
  const member = describeMember(call, remote, written);
  const partitionExpirationDays = toDays(remote.timePartitioning?.expirationMs);
  // An expiry that the user did not write came from the dataset, unless it has changed since: that is drift.
  const inherited =
    written !== undefined &&
    written.partitioning?.expirationDays === undefined &&
    (!recorded?.createdAt || recorded.partitionExpirationDays === partitionExpirationDays);
  return {
    ...member,
    inputs: {
      ...member.inputs,
      schema: readColumns(remote.schema?.fields, written?.schema),
      ...readLayout(remote, inherited),
    },
    outputs: { ...member.outputs, partitionExpirationDays },
  };
}
