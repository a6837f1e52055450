import { isDeepStrictEqual } from 'node:util';
import type { Json, JsonObject, SandboxStorage } from '../../../../src/plugin/index.js';
import {
  checkEtag,
  commonShape,
  datasetKey,
  getDataset,
  getTable,
  liveTable,
  liveTableKeys,
  save,
  summaryOf,
  tableKey,
  tableReferenceShape,
  type Dataset,
  type Field,
  type Table,
} from './bigquery-store.js';
import { merge, oneOf, readBody, type Shape } from './read-body.js';
import { invalid, pageOf, Refusal, required, type Exchange, type Route } from './route.js';
import { checkArrangement, evolveFields, FIELD_SHAPE, settleFields } from './table-schema.js';

const SHAPE: Shape = {
  ...commonShape,
  tableReference: tableReferenceShape,
  expirationTime: 'int64',
  schema: { fields: [FIELD_SHAPE] },
  timePartitioning: { type: oneOf('HOUR', 'DAY', 'MONTH', 'YEAR'), field: 'string', expirationMs: 'int64' },
  rangePartitioning: { field: 'string', range: { start: 'int64', end: 'int64', interval: 'int64' } },
  requirePartitionFilter: 'boolean',
  clustering: { fields: ['string'] },
  view: { query: 'string', useLegacySql: 'boolean', userDefinedFunctionResources: [{ resourceUri: 'string' }] },
  location: 'output',
  numRows: 'output',
  numBytes: 'output',
  numLongTermBytes: 'output',
};

const ALL = 'bigquery/v2/projects/*/datasets/*/tables';
const ONE = `${ALL}/*`;

export const tableRoutes: readonly Route[] = [
  { method: 'POST', path: ALL, handle: insert },
  { method: 'GET', path: ALL, query: ['maxResults', 'pageToken'], handle: list },
  {
    method: 'GET',
    path: ONE,
    handle: ({ storage }, project, dataset, name) => getTable(storage, project, dataset, name),
  },
  { method: 'PATCH', path: ONE, handle: patch },
  { method: 'DELETE', path: ONE, handle: remove },
];

function insert(exchange: Exchange, project: string, datasetId: string): Json {
  const { storage } = exchange;
  const dataset = getDataset(storage, project, datasetId);
  const body = merge({}, readBody(exchange, SHAPE)) as Partial<Table>;
  const name = body.tableReference?.tableId;
  if (name === undefined) throw required('tableReference.tableId');
  if (body.tableReference?.projectId !== project || body.tableReference.datasetId !== datasetId) {
    throw invalid('The table reference differs from the dataset in the address.');
  }
  if (!/^[\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}]+$/u.test(name) || Buffer.byteLength(name) > 1024) {
    throw invalid(`Invalid table ID "${name}".`);
  }
  const id = `${project}:${datasetId}.${name}`;
  const key = tableKey(project, datasetId, name);
  if (liveTable(storage, key)) throw new Refusal(409, 'duplicate', `Already Exists: Table ${id}`);

  const defaults = {
    kind: 'bigquery#table',
    id,
    selfLink: `https://bigquery.googleapis.com/bigquery/v2/projects/${project}/datasets/${datasetId}/tables/${name}`,
    type: body.view ? 'VIEW' : 'TABLE',
    location: dataset.location,
    numRows: '0',
    numBytes: '0',
    numLongTermBytes: '0',
    ...inheritedExpiry(dataset, body),
  };
  const fields = settleFields(body.schema?.fields ?? []);
  const table = merge(defaults, { ...body, schema: { fields } }) as Table;
  checkArrangement(table);
  if (table.view) checkView(storage, table);
  return save(storage, key, table);
}

/** A dataset's partition expiry takes the place of its table expiry, for a table that is partitioned by time. */
function inheritedExpiry(dataset: Dataset, table: Partial<Table>): JsonObject {
  const { defaultPartitionExpirationMs: expirationMs, defaultTableExpirationMs: lifetime } = dataset;
  if (table.timePartitioning && expirationMs) return { timePartitioning: { expirationMs } };
  return lifetime ? { expirationTime: String(Date.now() + Number(lifetime)) } : {};
}

function list(exchange: Exchange, project: string, dataset: string): Json {
  const { storage } = exchange;
  getDataset(storage, project, dataset);
  const keys = liveTableKeys(storage, project, dataset);
  const shown = ['kind', 'id', 'tableReference', 'type', 'friendlyName', 'labels', 'creationTime', 'expirationTime'];
  return {
    kind: 'bigquery#tableList',
    totalItems: keys.length,
    ...pageOf(exchange, keys, 'tables', (key) => summaryOf(storage.get(key) as JsonObject, shown)),
  };
}

function patch(exchange: Exchange, project: string, dataset: string, name: string): Json {
  const { storage } = exchange;
  const current = getTable(storage, project, dataset, name);
  const body = readBody(exchange, SHAPE);
  checkEtag(exchange, current);
  const merged = merge(current, body) as Table;
  if (!isDeepStrictEqual(merged.tableReference, current.tableReference)) throw invalid('A table cannot be renamed.');
  if (!merged.view !== !current.view) throw invalid('A table cannot become a view, nor a view a table.');
  const partitioning = ({ timePartitioning: time, rangePartitioning: range }: Table): unknown => [
    time?.type,
    time?.field,
    range,
  ];
  if (!isDeepStrictEqual(partitioning(merged), partitioning(current))) {
    throw invalid(`Cannot change the partitioning spec of the existing table ${current.id}.`);
  }

  // BigQuery works out a view's columns afresh from a new query.
  const isNewQuery = merged.view?.query !== current.view?.query;
  const settled = settleFields(merged.schema?.fields ?? []);
  const given = isNewQuery ? settled.map(withoutDescription) : settled;
  const fields = current.view ? given : evolveFields(current.id, current.schema?.fields ?? [], given);
  const table = merge(merged, { schema: { fields } }) as Table;
  checkArrangement(table);
  if (body.view) checkView(storage, table);
  return save(storage, tableKey(project, dataset, name), table);
}

function withoutDescription({ description: _description, fields, ...field }: Field): Field {
  return { ...field, ...(fields && { fields: fields.map(withoutDescription) }) };
}

function remove({ storage }: Exchange, project: string, dataset: string, name: string): undefined {
  getTable(storage, project, dataset, name);
  storage.delete(tableKey(project, dataset, name));
}

const COMMENT_OR_TEXT = /(`[^`]*`)|(?:--|#).*|\/\*[^]*?\*\/|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g;

/** BigQuery compiles a view's query. This only sees that it is one, and that what it reads in the sandbox is there. */
function checkView(storage: SandboxStorage, { view, tableReference, location }: Table): void {
  if (!view?.query) throw required('view.query');
  const sql = view.query.replace(COMMENT_OR_TEXT, (_all, quotedName?: string) => quotedName ?? ' ');
  if (!/^[\s(]*(SELECT|WITH|FROM)\b/i.test(sql)) {
    throw new Refusal(400, 'invalidQuery', 'Syntax error: a view must be a query, which starts with SELECT or WITH.');
  }
  for (const found of sql.matchAll(/\b(?:FROM|JOIN)\s+`(?:([^`]+)\.)?(\w+)\.([^`.*]+)`/gi)) {
    const [, project = tableReference.projectId, dataset = '', name = ''] = found;
    if (!storage.get(datasetKey(project, dataset))) continue;
    if (view.useLegacySql !== false) throw invalid('Invalid table name in backticks. Try using GoogleSQL.');
    if (getTable(storage, project, dataset, name).location !== location) {
      throw new Refusal(
        404,
        'notFound',
        `Not found: Dataset ${project}:${dataset} was not found in location ${location}`,
      );
    }
  }
}
