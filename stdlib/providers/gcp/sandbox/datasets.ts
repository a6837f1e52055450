import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import {
  checkEtag,
  commonShape,
  datasetKey,
  getDataset,
  getTable,
  liveTableKeys,
  save,
  summaryOf,
  tableKey,
  tableReferenceShape,
  type AccessEntry,
  type Dataset,
} from './bigquery-store.js';
import { merge, oneOf, readBody, type Shape } from './read-body.js';
import { REGIONS } from './regions.js';
import { invalid, pageOf, Refusal, required, type Exchange, type Route } from './route.js';

const EMAIL = /^[^\s@]+@[^\s@]+$/;
const datasetReference = { projectId: 'string', datasetId: 'string' } as const;
const grantees = {
  userByEmail: EMAIL,
  groupByEmail: EMAIL,
  domain: 'string',
  specialGroup: oneOf('projectOwners', 'projectReaders', 'projectWriters', 'allAuthenticatedUsers'),
  iamMember: 'string',
  view: tableReferenceShape,
  routine: { ...datasetReference, routineId: 'string' },
  dataset: { dataset: datasetReference, targetTypes: [oneOf('VIEWS', 'ROUTINES')] },
} as const;

const SHAPE: Shape = {
  ...commonShape,
  datasetReference,
  location: 'string',
  defaultTableExpirationMs: 'int64',
  defaultPartitionExpirationMs: 'int64',
  maxTimeTravelHours: 'int64',
  access: [
    {
      ...grantees,
      role: /^(OWNER|WRITER|READER|((projects|organizations)\/[^/]+\/)?roles\/[\w.]+)$/,
      condition: { expression: 'string', title: 'string', description: 'string' },
    },
  ],
};

const LEGACY_ROLES = new Map([
  ['roles/bigquery.dataOwner', 'OWNER'],
  ['roles/bigquery.dataEditor', 'WRITER'],
  ['roles/bigquery.dataViewer', 'READER'],
]);
const MEMBER_FIELDS = new Map([
  ['user', 'userByEmail'],
  ['serviceAccount', 'userByEmail'],
  ['group', 'groupByEmail'],
  ['domain', 'domain'],
]);
const DEFAULT_ACCESS: readonly AccessEntry[] = [
  { role: 'WRITER', specialGroup: 'projectWriters' },
  { role: 'OWNER', specialGroup: 'projectOwners' },
  { role: 'OWNER', userByEmail: 'you@sandbox.example' },
  { role: 'READER', specialGroup: 'projectReaders' },
];

const ALL = 'bigquery/v2/projects/*/datasets';
const ONE = `${ALL}/*`;
const query = ['accessPolicyVersion'];

export const datasetRoutes: readonly Route[] = [
  { method: 'POST', path: ALL, query, handle: insert },
  { method: 'GET', path: ALL, query: ['all', 'maxResults', 'pageToken'], handle: list },
  { method: 'GET', path: ONE, query, handle: ({ storage }, project, name) => getDataset(storage, project, name) },
  { method: 'PATCH', path: ONE, query, handle: patch },
  { method: 'DELETE', path: ONE, query: ['deleteContents'], handle: remove },
];

function insert(exchange: Exchange, project: string): Json {
  const body = merge({}, readBody(exchange, SHAPE)) as Partial<Dataset>;
  const { projectId = project, datasetId: name } = body.datasetReference ?? {};
  if (name === undefined) throw required('datasetReference.datasetId');
  if (projectId !== project) throw invalid('The project in the dataset reference differs from the one in the address.');
  if (!/^\w{1,1024}$/.test(name)) {
    throw invalid(
      `Invalid dataset ID "${name}". Dataset IDs must be alphanumeric (plus underscores) and must be at most 1024 characters long.`,
    );
  }
  const location = locationOf(body.location ?? 'US');
  if (exchange.storage.get(datasetKey(project, name))) {
    throw new Refusal(409, 'duplicate', `Already Exists: Dataset ${project}:${name}`);
  }
  const dataset = {
    kind: 'bigquery#dataset',
    id: `${project}:${name}`,
    selfLink: `https://bigquery.googleapis.com/bigquery/v2/projects/${project}/datasets/${name}`,
    type: 'DEFAULT',
    access: DEFAULT_ACCESS,
    maxTimeTravelHours: '168',
    ...body,
    datasetReference: { projectId, datasetId: name },
    location,
  };
  return save(exchange.storage, datasetKey(project, name), settle(exchange, dataset as Dataset, []));
}

function list(exchange: Exchange, project: string): Json {
  const { storage } = exchange;
  const all = exchange.query.get('all') === 'true';
  const keys = storage.keys(datasetKey(project, '')).filter((key) => all || !key.startsWith(datasetKey(project, '_')));
  const shown = ['kind', 'id', 'datasetReference', 'friendlyName', 'labels', 'location'];
  return {
    kind: 'bigquery#datasetList',
    ...pageOf(exchange, keys, 'datasets', (key) => summaryOf(storage.get(key) as JsonObject, shown)),
  };
}

function patch(exchange: Exchange, project: string, name: string): Json {
  const current = getDataset(exchange.storage, project, name);
  const body = readBody(exchange, SHAPE);
  checkEtag(exchange, current);
  const cleared: JsonObject = body.defaultTableExpirationMs === '0' ? { defaultTableExpirationMs: null } : {};
  const next = merge(current, { ...body, ...cleared }) as Dataset;
  if (locationOf(next.location ?? '') !== current.location)
    throw invalid('The location of a dataset cannot be changed.');
  if (next.datasetReference?.datasetId !== name) throw invalid('The ID of a dataset cannot be changed.');
  const settled = settle(exchange, { ...next, location: current.location }, current.access ?? []);
  return save(exchange.storage, datasetKey(project, name), settled);
}

function remove({ storage, query }: Exchange, project: string, name: string): undefined {
  getDataset(storage, project, name);
  if (query.get('deleteContents') !== 'true' && liveTableKeys(storage, project, name).length > 0) {
    throw new Refusal(400, 'resourceInUse', `Dataset ${project}:${name} is still in use`);
  }
  for (const key of storage.keys(tableKey(project, name, ''))) storage.delete(key);
  storage.delete(datasetKey(project, name));
}

function locationOf(text: string): string {
  const location = ['US', 'EU', ...REGIONS].find((known) => known.toLowerCase() === text.toLowerCase());
  if (!location) throw invalid(`Location ${text} does not support this operation.`);
  return location;
}

/** Applies the rules that hold after an insert and after a patch alike. */
function settle(exchange: Exchange, dataset: Dataset, earlier: readonly AccessEntry[]): Dataset {
  if (Number(dataset.defaultTableExpirationMs) < 3_600_000) {
    throw invalid('The default table expiration must be at least 3600000 milliseconds.');
  }
  if (Number(dataset.defaultPartitionExpirationMs) <= 0)
    throw invalid('The default partition expiration must be positive.');
  if (!['48', '72', '96', '120', '144', '168'].includes(dataset.maxTimeTravelHours ?? '168')) {
    throw invalid('The time travel window must be a whole number of days between 48 and 168 hours.');
  }

  const entries = new Map((dataset.access ?? []).map(canonicalEntry).map((entry) => [JSON.stringify(entry), entry]));
  const known = new Set(earlier.map((entry) => JSON.stringify(entry)));
  for (const [text, { view, condition }] of entries) {
    if (condition && exchange.query.get('accessPolicyVersion') !== '3') {
      throw invalid('Conditional access needs accessPolicyVersion 3.');
    }
    if (view && !known.has(text) && !getTable(exchange.storage, view.projectId, view.datasetId, view.tableId).view) {
      throw invalid(`${view.datasetId}.${view.tableId} is not a view.`);
    }
  }
  // The service keeps no order, so a client must not count on its own.
  const access = [...entries].sort(([a], [b]) => (a < b ? 1 : -1)).map(([, entry]) => entry);
  if (!access.some(({ role }) => role === 'OWNER')) throw invalid('A dataset must have at least one owner.');
  return { ...dataset, access };
}

function canonicalEntry(entry: AccessEntry): AccessEntry {
  const [given, ...others] = Object.keys(grantees).filter((field) => field in entry);
  if (given === undefined || others.length > 0) throw invalid('An access entry must name exactly one grantee.');
  const value = entry[given] as Json;
  if (typeof value !== 'string') {
    if (entry.role) throw invalid(`An access entry for a ${given} cannot have a role.`);
    return entry;
  }
  if (!entry.role) throw required('access.role');
  const [kind = '', member = ''] = value.split(':');
  const moved = given === 'iamMember' ? MEMBER_FIELDS.get(kind) : undefined;
  const field = moved ?? given;
  const who = moved ? member : value;
  return {
    role: LEGACY_ROLES.get(entry.role) ?? entry.role,
    [field]: field === 'iamMember' || field === 'specialGroup' ? who : who.toLowerCase(),
    ...(entry.condition ? { condition: entry.condition } : {}),
  };
}
