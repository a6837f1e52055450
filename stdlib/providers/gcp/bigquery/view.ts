import type { Existing, InferFields } from '../../../../src/plugin/index.js';
import type { Call } from '../api/call-api.js';
import { labelsPatch } from '../labels.js';
import { changedFields, createOwned, updateOwned, type Body } from '../owned-object.js';
import { defineResource } from '../settings.js';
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

const inputs = {
  ...memberInputs,
  query: {
    type: 'string',
    pattern: '\\S',
    max: 256_000,
    message: 'A view needs a query of up to 256,000 characters, such as SELECT * FROM `${orders.id}`.',
    canonical: (query: string): string => query.trim(),
    description:
      'The SQL that gives its rows. Name a table by its id in backticks, so that the table is created first.',
  },
  legacySql: { default: false, description: 'Whether the query is in BigQuery’s old dialect instead of GoogleSQL.' },
} as const;

type Inputs = InferFields<typeof inputs>;

interface RemoteView extends RemoteMember {
  readonly view: { readonly query: string; readonly useLegacySql?: boolean };
}

export const view = defineResource({
  description: 'A BigQuery view: a saved query that can be read like a table.',
  example: ['dataset: sales', 'name: order_count', 'query: SELECT COUNT(*) AS orders FROM `sales.orders`'].join('\n'),
  inputs,
  outputs: memberOutputs,
  ...memberHooks,
  ...memberCalls('view', describe),
  check: (context) => checkMember(context, context.report),

  async create(call) {
    const { inputs } = call;
    const body = { ...memberReference(call), ...bodyOf(inputs) };
    return describe(call, await createOwned(call, memberTarget<RemoteView>(call, 'view'), body, inputs.labels), inputs);
  },

  async update(call) {
    const { inputs } = call;
    const remote = await updateOwned(call, memberTarget<RemoteView>(call, 'view'), (latest) => {
      const current = describe(call, latest).inputs;
      return { ...changedFields(bodyOf(current), bodyOf(inputs)), ...labelsPatch(current.labels, inputs.labels) };
    });
    return describe(call, remote, inputs);
  },
});

function bodyOf(inputs: Inputs): Body {
  return { ...memberBody(inputs), view: { query: inputs.query.trim(), useLegacySql: inputs.legacySql } };
}

function describe(
  call: Call,
  remote: RemoteView,
  written?: Inputs,
): Existing<Inputs, InferFields<typeof memberOutputs>> {
  const member = describeMember(call, remote, written);
  // BigQuery takes a view that does not say to be in the old dialect.
  const { query, useLegacySql: legacySql = true } = remote.view;
  return { ...member, inputs: { ...member.inputs, query, legacySql } };
}
