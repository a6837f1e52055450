import type { Existing, InferFields, WithOwnership } from '../../../../src/plugin/index.js';
import type { Call } from '../api/call-api.js';
import { labelsPatch } from '../labels.js';
import { changedFields, createOwned, updateOwned, withPlannedChanges, type Body } from '../owned-object.js';
import { defineResource } from '../settings.js';
import { withDescriptions, type RemoteColumn } from './columns.js';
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
      'The SQL query that defines the view. Refer to a table by its id in backticks, so that the table is created first.',
  },
  legacySql: { default: false, description: 'Whether the query uses legacy SQL instead of GoogleSQL.' },
} as const;

type Inputs = InferFields<typeof inputs>;

interface RemoteView extends RemoteMember {
  readonly view: { readonly query: string; readonly useLegacySql?: boolean };
  readonly schema?: { readonly fields?: readonly RemoteColumn[] };
}

/** Comments, quoted text, and the uses of FROM that name no table. */
const NOT_TABLES =
  /(?:--|#).*|\/\*[^]*?\*\/|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\bEXTRACT\s*\([^]*?\bFROM\b|\bDISTINCT\s+FROM\b/gi;

function tableWithoutDataset(query: string): string | undefined {
  const code = query.replace(NOT_TABLES, ' _. ');
  const defined = Array.from(code.matchAll(/(\w+)`?\s+AS\s*\(/gi), ([, name = '']) => name.toLowerCase());
  const read = Array.from(code.matchAll(/(?<!\.)\bFROM\s+`?(\w+)`?(?![\w`:-]|\s*[.(])/gi), ([, name = '']) => name);
  return read.find((name) => !defined.includes(name.toLowerCase()));
}

export const view = defineResource({
  description: 'A BigQuery view: a saved query that can be read like a table.',
  example: ['dataset: sales', 'name: order_count', 'query: SELECT COUNT(*) AS orders FROM `sales.orders`'].join('\n'),
  inputs,
  outputs: memberOutputs,
  ...memberHooks,
  ...memberCalls('view', describe),
  check(context) {
    checkMember(context, context.report);
    const table = tableWithoutDataset(context.inputs.query);
    if (table === undefined) return;
    context.report({
      path: ['query'],
      severity: 'warning',
      message: `the query names the table ${table} without its dataset, which BigQuery needs in a view`,
      hint: 'For a table of this program, write `${NAME.id}` with the name of its resource. For another, write `dataset.table`.',
    });
  },

  async create(call) {
    const { inputs } = call;
    const body = { ...memberReference(call), ...bodyOf(inputs) };
    return describe(call, await createOwned(call, memberTarget<RemoteView>(call, 'view'), body, inputs.labels), inputs);
  },

  async update(call) {
    const { inputs, before } = call;
    const target = memberTarget<RemoteView>(call, 'view');
    let columns: readonly RemoteColumn[] | undefined;
    const remote = await updateOwned(call, target, (latest) => {
      columns ??= latest.schema?.fields;
      const current = describe(call, latest).inputs;
      const wanted = withPlannedChanges(current, before, inputs);
      return {
        ...changedFields(bodyOf(current, latest), bodyOf(wanted, latest)),
        ...labelsPatch(current.labels, wanted.labels),
      };
    });
    // BigQuery works out the columns afresh from a new query, and drops their descriptions.
    const restore = ({ schema: { fields = [] } = {} }: RemoteView): Body =>
      changedFields({ schema: { fields } }, { schema: { fields: withDescriptions(fields, columns) } });
    if (restore(remote).schema) await updateOwned(call, target, restore);
    return describe(call, remote, inputs);
  },
});

/** The definition is sent whole, with what has no property here, such as a privacy policy. */
function bodyOf(inputs: Inputs, remote?: RemoteView): Body {
  return {
    ...memberBody(inputs),
    view: { ...remote?.view, query: inputs.query.trim(), useLegacySql: inputs.legacySql },
  };
}

function describe(
  call: Call,
  remote: RemoteView,
  written?: Inputs,
): Existing<Inputs, InferFields<typeof memberOutputs>> & WithOwnership {
  const member = describeMember(call, remote, written);
  // BigQuery assumes legacy SQL unless the view says otherwise.
  const { query, useLegacySql: legacySql = true } = remote.view;
  return { ...member, inputs: { ...member.inputs, query, legacySql } };
}
