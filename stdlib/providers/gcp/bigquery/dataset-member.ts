/** What tables and views share. To BigQuery a view is a kind of table, so a name belongs to one or the other. */
import {
  ProviderError,
  type Existing,
  type InferFields,
  type Marked,
  type Mistake,
  type PlanContext,
  type WithOwnership,
} from '../../../../src/plugin/index.js';
import type { Call } from '../api/call-api.js';
import { checkLabels, checkLabelValues, deriveLabels, labelsInput, usersLabels } from '../labels.js';
import {
  asProven,
  createdAtOutput,
  deleteObject,
  fetchObject,
  findOwned,
  markOwned,
  ownershipOf,
  readOwned,
  textAsWritten,
  type Body,
  type Target,
} from '../owned-object.js';
import type { Settings } from '../settings.js';
import { inheritedExpiry } from './inherited-expiry.js';
import { createdAt, datasetName, descriptiveInputs, namesInId, tableTarget, type BigQueryRemote } from './targets.js';

export const memberInputs = {
  dataset: {
    ...datasetName,
    reference: 'name',
    description: 'The dataset: a name, or a reference to the dataset.',
  },
  name: {
    type: 'string',
    optional: true,
    replaces: true,
    pattern: '^[\\p{L}\\p{M}\\p{N}\\p{Pc}\\p{Pd}\\p{Zs}]{1,1024}$',
    message: 'The name has only letters, digits, underscores, hyphens and spaces, 1,024 at most.',
    description: 'The name, which must be unique in the dataset. Generated if left out.',
  },
  ...descriptiveInputs,
  labels: labelsInput,
} as const;

export const memberOutputs = {
  project: { type: 'string', stable: true, description: 'The ID of the Google Cloud project.' },
  location: { type: 'string', stable: true, description: 'The location of the dataset.' },
  createdAt: createdAtOutput,
  expiresAt: {
    type: 'string',
    optional: true,
    stable: true,
    description: 'The time when BigQuery will delete it, if the dataset has a default table expiration.',
  },
} as const;

type Inputs = InferFields<typeof memberInputs>;
type Outputs = InferFields<typeof memberOutputs>;
type Planning = PlanContext<Inputs, Settings>;
type Noun = 'table' | 'view';

export interface RemoteMember extends BigQueryRemote {
  readonly type: string;
  readonly tableReference: { readonly datasetId: string; readonly tableId: string };
  readonly expirationTime?: string;
}

export const memberHooks = {
  naming: { maxLength: 1024, separator: '_', lowerCase: true },
  derive: { labels: deriveLabels },
  predict: {
    id: ({ inputs, place }: Planning): string => `${place.project}.${inputs.dataset}.${inputs.name}`,
    project: ({ place }: Planning): string => place.project as string,
  },
  claim: ({ inputs }: Planning): string => `table/${inputs.dataset}/${inputs.name}`,
  parent: ({ inputs }: Planning): string => `dataset/${inputs.dataset}`,
  inherits: inheritedExpiry,
  lookup: { by: ['dataset', 'name'], id: ({ inputs }: Planning): string => `${inputs.dataset}.${inputs.name}` },
} as const;

export function checkMember(context: Planning, report: (mistake: Mistake) => void): void {
  checkLabels(context, report);
  if (Buffer.byteLength(context.inputs.name ?? '') > 1024) {
    report({ path: ['name'], message: 'the name is longer than 1,024 bytes', hint: 'Choose a shorter one.' });
  }
  checkLabelValues(context, report);
}

export function memberTarget<R extends RemoteMember>(call: Call & { readonly inputs: Inputs }, noun: Noun): Target<R> {
  return tableTarget(call, call.inputs.dataset, call.inputs.name as string, noun);
}

export function memberReference({ client, inputs }: Call & { readonly inputs: Inputs }): Body {
  return { tableReference: { projectId: client.project, datasetId: inputs.dataset, tableId: inputs.name } };
}

export function memberBody(inputs: Inputs): Body {
  return { description: inputs.description || undefined, friendlyName: inputs.friendlyName || undefined };
}

export function describeMember(
  { client: { project } }: Call,
  remote: RemoteMember,
  written: Inputs | undefined,
): Existing<Inputs, Outputs> & WithOwnership {
  const { datasetId, tableId } = remote.tableReference;
  return {
    id: `${project}.${datasetId}.${tableId}`,
    inputs: {
      dataset: datasetId,
      name: tableId,
      description: textAsWritten(remote.description, written?.description),
      friendlyName: textAsWritten(remote.friendlyName, written?.friendlyName),
      labels: usersLabels(remote.labels),
    },
    outputs: {
      project,
      location: remote.location,
      createdAt: createdAt(remote),
      expiresAt: remote.expirationTime && new Date(Number(remote.expirationTime)).toISOString(),
    },
    ownership: ownershipOf(remote, createdAt(remote)),
  };
}

async function fetchMember<R extends RemoteMember>(call: Call, id: string, noun: Noun): Promise<R | undefined> {
  const [dataset = '', name = ''] = namesInId(call, id, 2);
  const remote = await fetchObject(call, tableTarget<R>(call, dataset, name, noun));
  if (!remote || remote.type === noun.toUpperCase()) return remote;
  const other = { TABLE: 'bigquery:Table', VIEW: 'bigquery:View' }[remote.type];
  throw new ProviderError(`"${dataset}.${name}" is not a ${noun}: BigQuery calls it ${remote.type}`, {
    code: 'invalid-value',
    hint: other ? `Use the type ${other} for it.` : 'This provider handles ordinary tables and views only.',
  });
}

type Given<I> = Call & Marked & { readonly inputs: I };

interface MemberCalls<I, O> {
  readonly read: (call: Given<I> & { readonly outputs: O }) => Promise<Existing<I, O> | undefined>;
  readonly setMark: (call: Given<I> & { readonly outputs: O }) => Promise<void>;
  readonly delete: (call: Given<I> & { readonly outputs: O }) => Promise<void>;
  readonly find: (call: Given<I>) => Promise<Existing<I, O> | undefined>;
  readonly import: (call: Call & { readonly id: string }) => Promise<Existing<I, O> | undefined>;
}

/** The hooks that tables and views share. They send no inputs, and differ only in how they describe the result. */
export function memberCalls<R extends RemoteMember, I extends Inputs, O extends Outputs>(
  noun: Noun,
  describe: (call: Call, remote: R, written?: I, recorded?: O) => Existing<I, O> & WithOwnership,
): MemberCalls<I, O> {
  return {
    async read(call) {
      const remote = await readOwned(call, memberTarget<R>(call, noun));
      return remote && asProven(describe(call, remote, call.inputs, call.outputs));
    },
    setMark: (call) => markOwned(call, memberTarget<R>(call, noun)),
    async delete(call) {
      const target = memberTarget<R>(call, noun);
      if (await readOwned(call, target)) await deleteObject(call, target);
    },
    async find(call) {
      const remote = await findOwned(call, memberTarget<R>(call, noun));
      return remote && describe(call, remote, call.inputs);
    },
    async import(call) {
      const remote = await fetchMember<R>(call, call.id, noun);
      return remote && describe(call, remote);
    },
  };
}
