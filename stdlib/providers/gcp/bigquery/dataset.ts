import { ProviderError, type Existing, type InferFields, type WithOwnership } from '../../../../src/plugin/index.js';
import { ApiFailure } from '../api/api-failure.js';
import { callRest, persist, type Call } from '../api/call-api.js';
import { lifetimeInDays, shortened, toMilliseconds } from '../days.js';
import { checkLabels, checkLabelValues, deriveLabels, labelsInput, labelsPatch, usersLabels } from '../labels.js';
import { checkLocation, deriveLocation, locationInput } from '../location.js';
import {
  asProven,
  changedFields,
  createdAtOutput,
  createOwned,
  deleteObject,
  fetchObject,
  findOwned,
  markOwned,
  ownershipOf,
  readOwned,
  textAsWritten,
  updateOwned,
  withPlannedChanges,
  type Body,
  type Target,
} from '../owned-object.js';
import { defineResource } from '../settings.js';
import { accessInputs, accessPatch, checkAccess, likelyCreator, readAccess, type AccessEntry } from './access.js';
import { readDefaultExpiry, type RemoteDefaultExpiry } from './inherited-expiry.js';
import { createdAt, datasetName, datasetTarget, descriptiveInputs, namesInId, type BigQueryRemote } from './targets.js';

const atLeastAnHour = { min: 1 / 24, message: 'Give a number of days from 0.042 (one hour) to 100000.' } as const;

const inputs = {
  name: {
    ...datasetName,
    optional: true,
    description: 'The dataset name, which must be unique in the project. Generated if left out.',
  },
  location: locationInput,
  ...descriptiveInputs,
  defaultTableExpirationDays: {
    ...lifetimeInDays,
    ...atLeastAnHour,
    description: 'BigQuery deletes each new table and view, with its data, this many days after it was created.',
  },
  defaultPartitionExpirationDays: {
    ...lifetimeInDays,
    ...atLeastAnHour,
    description: 'In new tables that are partitioned by time, BigQuery deletes partitions older than this many days.',
  },
  ...accessInputs,
  labels: labelsInput,
  forceDestroy: {
    default: false,
    description:
      'Whether deleting the dataset also deletes tables and other things in it that Drystone does not manage.',
  },
} as const;

const outputs = {
  project: { type: 'string', stable: true, description: 'The ID of the Google Cloud project.' },
  createdAt: createdAtOutput,
  creator: {
    type: 'string',
    optional: true,
    stable: true,
    description: 'The account that created the dataset, which BigQuery made an owner.',
  },
} as const;

type Inputs = InferFields<typeof inputs>;
type Outputs = InferFields<typeof outputs>;

interface RemoteDataset extends BigQueryRemote, RemoteDefaultExpiry {
  readonly datasetReference: { readonly datasetId: string };
  readonly access?: readonly AccessEntry[];
}

export const dataset = defineResource({
  description: 'A BigQuery dataset, which holds tables and views and controls access to them.',
  example: [
    'location: EU',
    'description: Sales figures',
    'access:',
    '  - { role: READER, group: analysts@example.com }',
    'labels: { team: sales }',
  ].join('\n'),
  inputs,
  outputs,
  naming: { maxLength: 1024, separator: '_', lowerCase: true },
  holdsData: true,
  resumable: true,
  derive: { location: deriveLocation, labels: deriveLabels },
  predict: {
    id: ({ inputs, place }) => `${place.project}.${inputs.name}`,
    project: ({ place }) => place.project as string,
  },
  claim: ({ inputs }) => `dataset/${inputs.name}`,
  lookup: { by: ['name'], id: ({ inputs }) => inputs.name as string },

  check(context) {
    checkLocation(context, ['EU', 'US'], context.report);
    checkLabels(context, context.report);
    checkAccess(context.inputs.access, context.report);
    checkLabelValues(context, context.report);
  },

  destroysData: ({ before, inputs }) => [
    ...shortened(
      ['defaultTableExpirationDays'],
      before.defaultTableExpirationDays,
      inputs.defaultTableExpirationDays,
      'tables that are created from now on are deleted at that age',
    ),
    ...shortened(
      ['defaultPartitionExpirationDays'],
      before.defaultPartitionExpirationDays,
      inputs.defaultPartitionExpirationDays,
      'older partitions are deleted in tables that are created from now on',
    ),
  ],

  async create(call) {
    const { inputs } = call;
    const target = targetOf(call);
    const datasetReference = { projectId: call.client.project, datasetId: inputs.name };
    const location = inputs.location?.includes('-') ? inputs.location.toLowerCase() : inputs.location?.toUpperCase();
    // With `access` in this first call BigQuery would not make the caller an owner, and could lock them out.
    const remote = await createOwned(call, target, { datasetReference, location, ...bodyOf(inputs) }, inputs.labels);
    const { outputs, ownership } = describe(call, remote, inputs);
    if (accessPatch(remote.access ?? [], inputs, inputs).access) {
      await call.checkpoint(target.id);
      await updateOwned({ ...call, outputs }, target, (latest) => accessPatch(latest.access ?? [], inputs, inputs));
    }
    return { id: target.id, outputs, ownership };
  },

  async read(call) {
    const remote = await readOwned(call, targetOf(call));
    return remote && asProven(describe(call, remote, call.inputs, call.outputs));
  },

  async update(call) {
    const { inputs, before } = call;
    const remote = await updateOwned(call, targetOf(call), (latest) => {
      const current = describe(call, latest).inputs;
      const wanted = withPlannedChanges(current, before, inputs);
      const fields = changedFields(bodyOf(current), bodyOf(wanted));
      return {
        ...fields,
        // This one setting is cleared with zero.
        ...(fields.defaultTableExpirationMs === null ? { defaultTableExpirationMs: '0' } : {}),
        ...labelsPatch(current.labels, wanted.labels),
        ...accessPatch(latest.access ?? [], before, inputs),
      };
    });
    return describe(call, remote, inputs, call.outputs);
  },

  setMark: (call) => markOwned(call, targetOf(call)),

  async delete(call) {
    const target = targetOf(call);
    if (await readOwned(call, target)) await deleteDataset(call, target, call.inputs.forceDestroy);
  },

  async find(call) {
    const remote = await findOwned(call, targetOf(call));
    return remote && describe(call, remote, call.inputs);
  },

  async import(call) {
    const [name] = namesInId(call, call.id, 1);
    const remote = await fetchObject(call, targetOf({ ...call, inputs: { name } }));
    return remote && describe(call, remote);
  },
});

function targetOf(call: Call & { readonly inputs: Pick<Inputs, 'name'> }): Target<RemoteDataset> {
  return datasetTarget(call, call.inputs.name as string);
}

function bodyOf(inputs: Inputs): Body {
  const { defaultTableExpirationDays: tables, defaultPartitionExpirationDays: partitions } = inputs;
  return {
    description: inputs.description || undefined,
    friendlyName: inputs.friendlyName || undefined,
    defaultTableExpirationMs: tables && toMilliseconds(tables),
    defaultPartitionExpirationMs: partitions && toMilliseconds(partitions),
  };
}

function describe(
  call: Call,
  remote: RemoteDataset,
  written?: Inputs,
  recorded?: Partial<Outputs>,
): Existing<Inputs, Outputs> & WithOwnership {
  const { project } = call.client;
  const name = remote.datasetReference.datasetId;
  const entries = remote.access ?? [];
  const creator = recorded?.createdAt ? recorded.creator : likelyCreator(entries, written?.access ?? []);
  return {
    id: `${project}.${name}`,
    inputs: {
      name,
      location: remote.location,
      description: textAsWritten(remote.description, written?.description),
      friendlyName: textAsWritten(remote.friendlyName, written?.friendlyName),
      ...readDefaultExpiry(remote),
      ...readAccess(entries, written, creator),
      labels: usersLabels(remote.labels),
      forceDestroy: written?.forceDestroy ?? false,
    },
    outputs: { project, createdAt: createdAt(remote), creator },
    ownership: ownershipOf(remote, createdAt(remote)),
  };
}

/** BigQuery itself refuses to delete a dataset that is not empty, so nothing can slip in after a check. */
async function deleteDataset(call: Call, target: Target<RemoteDataset>, forceDestroy: boolean): Promise<void> {
  const inUse = (thrown: unknown): boolean => thrown instanceof ApiFailure && thrown.reason === 'resourceInUse';
  try {
    // A table that was deleted a moment ago may still count.
    await persist(
      call,
      () => deleteObject(call, target, { force: forceDestroy }),
      (thrown, tries) => inUse(thrown) && tries < 4,
    );
  } catch (thrown) {
    if (forceDestroy || !inUse(thrown)) throw thrown;
    const request = { ...target, method: 'GET', path: [...target.path, 'tables'], query: { maxResults: '1' } } as const;
    const page = await callRest<{ tables?: { tableReference: { tableId: string } }[] }>(call, request).catch(
      () => undefined,
    );
    const example = page?.tables?.[0]?.tableReference.tableId;
    throw new ProviderError(
      `${target.what} was not deleted, because it still holds ${example ? `"${example}" and perhaps more` : 'tables, routines or models'}`,
      {
        code: 'not-empty',
        hint: 'Move or delete what is in it. To delete all of it with the dataset, set "forceDestroy: true" and run "up" first.',
      },
    );
  }
}
