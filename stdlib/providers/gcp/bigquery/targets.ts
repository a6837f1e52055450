import { ProviderError } from '../../../../src/plugin/index.js';
import type { Call } from '../api/call-api.js';
import type { Remote, Target } from '../owned-object.js';

export interface BigQueryRemote extends Remote {
  readonly etag: string;
  readonly creationTime: string;
  readonly location: string;
  readonly description?: string;
  readonly friendlyName?: string;
}

export const datasetName = {
  type: 'string',
  replaces: true,
  pattern: '^[A-Za-z0-9_]{1,1024}$',
  message: 'A dataset’s name has only letters, digits and underscores, 1,024 at most. Write _ for a hyphen or a space.',
} as const;

export const descriptiveInputs = {
  description: { type: 'string', optional: true, max: 16_384, description: 'A description of the resource.' },
  friendlyName: {
    type: 'string',
    optional: true,
    max: 1024,
    description: 'A display name for the Google Cloud console.',
  },
} as const;

export function createdAt(remote: BigQueryRemote): string {
  return new Date(Number(remote.creationTime)).toISOString();
}

const common = {
  service: 'bigquery',
  createdAt,
  unchangedSince: (remote: BigQueryRemote) => ({ headers: { 'If-Match': remote.etag } }),
} as const;

export function datasetTarget<R extends BigQueryRemote>({ client }: Call, name: string): Target<R> {
  const collection = ['projects', client.project, 'datasets'];
  // Without version 3, grants that have a condition come back without it, and a patch is refused.
  const query = { accessPolicyVersion: '3' };
  return {
    ...common,
    id: `${client.project}.${name}`,
    what: `the dataset "${name}"`,
    resource: () => client.dataset(name),
    path: [...collection, name],
    query,
    collection: { path: collection, query },
  };
}

export function tableTarget<R extends BigQueryRemote>(
  { client }: Call,
  dataset: string,
  name: string,
  noun: string,
): Target<R> {
  const collection = ['projects', client.project, 'datasets', dataset, 'tables'];
  return {
    ...common,
    id: `${client.project}.${dataset}.${name}`,
    what: `the ${noun} "${dataset}.${name}"`,
    resource: () => client.table(dataset, name),
    path: [...collection, name],
    collection: { path: collection },
  };
}

/**
 * The last `count` names of an id, in any spelling that Google's tools show: `project.dataset.table`,
 * `project:dataset.table`, `projects/project/datasets/dataset/tables/table`, or with no project.
 */
export function namesInId({ client }: Call, id: string, count: 1 | 2): string[] {
  const long = /^projects\/([^/]+)\/datasets\/([^/]+)(?:\/tables\/([^/]+))?$/.exec(id);
  const dotted = long ? long.slice(1).filter(Boolean).join('.') : id;
  const form = count === 1 ? /^(?:(.+)[.:])?(\w+)$/ : /^(?:(.+)[.:])?(\w+)\.([^./:]+)$/;
  const [, project = client.project, ...names] = form.exec(dotted) ?? [];
  if (names.length === count && project === client.project) return names;
  throw new ProviderError(
    `${JSON.stringify(id)} is not the id of a ${count === 1 ? 'dataset' : 'table or view'} in the project "${client.project}"`,
    {
      code: 'invalid-value',
      hint: `Write it as ${client.project}.my_dataset${count === 1 ? '' : '.my_table'}. For another project, use a provider whose "project" is that one.`,
    },
  );
}
