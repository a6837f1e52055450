import type { JsonObject, SandboxStorage } from '../../../../src/plugin/index.js';
import { checkLabels } from './read-body.js';
import { etagOf, invalid, Refusal, tick, type Exchange } from './route.js';

type Stored = {
  readonly kind: string;
  readonly id: string;
  readonly etag: string;
  readonly location: string;
  readonly creationTime: string;
  readonly description?: string;
  readonly friendlyName?: string;
  readonly labels?: Readonly<Record<string, string>>;
};

export type TableReference = { readonly projectId: string; readonly datasetId: string; readonly tableId: string };

export type AccessEntry = JsonObject & { readonly role?: string; readonly view?: TableReference };

export type Dataset = Stored & {
  readonly datasetReference: { readonly projectId?: string; readonly datasetId?: string };
  readonly access?: readonly AccessEntry[];
  readonly defaultTableExpirationMs?: string;
  readonly defaultPartitionExpirationMs?: string;
  readonly maxTimeTravelHours?: string;
};

export type Field = {
  readonly name?: string;
  readonly type?: string;
  readonly mode?: string;
  readonly description?: string;
  readonly rangeElementType?: { readonly type?: string };
  readonly fields?: readonly Field[];
};

export type Table = Stored & {
  readonly type: string;
  readonly tableReference: TableReference;
  readonly expirationTime?: string;
  readonly schema?: { readonly fields: readonly Field[] };
  readonly timePartitioning?: { readonly type?: string; readonly field?: string; readonly expirationMs?: string };
  readonly rangePartitioning?: {
    readonly field?: string;
    readonly range?: { readonly start?: string; readonly end?: string; readonly interval?: string };
  };
  readonly requirePartitionFilter?: boolean;
  readonly clustering?: { readonly fields: readonly string[] };
  readonly view?: { readonly query?: string; readonly useLegacySql?: boolean };
};

export const commonShape = {
  description: 'string',
  friendlyName: 'string',
  labels: 'labels',
  kind: 'output',
  id: 'output',
  etag: 'output',
  selfLink: 'output',
  type: 'output',
  creationTime: 'output',
  lastModifiedTime: 'output',
} as const;

export const tableReferenceShape = { projectId: 'string', datasetId: 'string', tableId: 'string' } as const;

export const datasetKey = (project: string, dataset: string): string => `dataset/${project}/${dataset}`;
export const tableKey = (project: string, dataset: string, table: string): string =>
  `table/${project}/${dataset}/${table}`;

export function getDataset(storage: SandboxStorage, project: string, name: string): Dataset {
  const dataset = storage.get(datasetKey(project, name));
  if (!dataset) throw new Refusal(404, 'notFound', `Not found: Dataset ${project}:${name}`);
  return dataset as Dataset;
}

/** A table that has expired is gone. */
export function liveTable(storage: SandboxStorage, key: string): Table | undefined {
  const table = storage.get(key) as Table | undefined;
  return Number(table?.expirationTime) <= Date.now() ? undefined : table;
}

export function liveTableKeys(storage: SandboxStorage, project: string, dataset: string): string[] {
  return storage.keys(tableKey(project, dataset, '')).filter((key) => liveTable(storage, key));
}

export function getTable(storage: SandboxStorage, project: string, dataset: string, name: string): Table {
  getDataset(storage, project, dataset);
  const table = liveTable(storage, tableKey(project, dataset, name));
  if (!table) throw new Refusal(404, 'notFound', `Not found: Table ${project}:${dataset}.${name}`);
  return table;
}

export function checkEtag({ request }: Exchange, { etag }: Stored): void {
  const wanted = request.headers['if-match'];
  if (wanted !== undefined && wanted !== etag)
    throw new Refusal(412, 'failedPrecondition', 'Precondition check failed.');
}

export function save(storage: SandboxStorage, key: string, resource: Stored): JsonObject {
  checkLabels(resource.labels);
  if ((resource.description?.length ?? 0) > 16_384) throw invalid('The description is longer than 16384 characters.');
  if ((resource.friendlyName?.length ?? 0) > 1024) throw invalid('The friendly name is longer than 1024 characters.');
  const now = String(tick(storage));
  const saved = { ...resource, creationTime: resource.creationTime ?? now, lastModifiedTime: now, etag: etagOf(now) };
  storage.set(key, saved);
  return saved;
}

/** Lists show only some fields of each item. */
export function summaryOf(resource: JsonObject, fields: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(resource).filter(([field]) => fields.includes(field)));
}
