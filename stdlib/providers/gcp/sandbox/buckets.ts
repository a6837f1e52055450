import type { Json, JsonObject, SandboxStorage } from '../../../../src/plugin/index.js';
import { checkLabels, merge, oneOf, readBody, type Shape } from './read-body.js';
import { REGIONS } from './regions.js';
import { etagOf, invalid, pageOf, Refusal, required, tick, type Exchange, type Route } from './route.js';

type Rule = {
  readonly action?: { readonly type?: string; readonly storageClass?: string };
  readonly condition?: JsonObject;
};

type Bucket = {
  readonly name: string;
  readonly location: string;
  readonly locationType: string;
  readonly metageneration: string;
  readonly storageClass: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly versioning?: { readonly enabled?: boolean };
  readonly lifecycle?: { readonly rule: readonly Rule[] };
  readonly softDeletePolicy?: { readonly retentionDurationSeconds?: string };
  readonly iamConfiguration?: {
    readonly uniformBucketLevelAccess?: { readonly enabled?: boolean; readonly lockedTime?: string };
  };
};
type Stored = { readonly project: string; readonly bucket: Bucket };

const DAY = 86_400;
const DATE = /^\d{4}-\d\d-\d\d$/;
const CLASS = oneOf(
  'STANDARD',
  'NEARLINE',
  'COLDLINE',
  'ARCHIVE',
  'MULTI_REGIONAL',
  'REGIONAL',
  'DURABLE_REDUCED_AVAILABILITY',
);
const OUTPUTS = [
  'kind',
  'id',
  'selfLink',
  'projectNumber',
  'metageneration',
  'generation',
  'etag',
  'timeCreated',
  'updated',
  'locationType',
];

const SHAPE: Shape = {
  ...Object.fromEntries(OUTPUTS.map((field) => [field, 'output'] as const)),
  name: 'string',
  location: 'string',
  storageClass: CLASS,
  labels: 'labels',
  versioning: { enabled: 'boolean' },
  softDeletePolicy: { retentionDurationSeconds: 'int64', effectiveTime: 'output' },
  iamConfiguration: {
    publicAccessPrevention: oneOf('enforced', 'inherited'),
    uniformBucketLevelAccess: { enabled: 'boolean', lockedTime: 'output' },
    bucketPolicyOnly: 'output',
  },
  encryption: { defaultKmsKeyName: /^projects\/[^/]+\/locations\/[^/]+\/keyRings\/[^/]+\/cryptoKeys\/[^/]+$/ },
  logging: { logBucket: 'string', logObjectPrefix: 'string' },
  website: { mainPageSuffix: 'string', notFoundPage: 'string' },
  cors: [{ origin: ['string'], method: ['string'], responseHeader: ['string'], maxAgeSeconds: 'int32' }],
  lifecycle: {
    rule: [
      {
        action: { type: oneOf('Delete', 'SetStorageClass', 'AbortIncompleteMultipartUpload'), storageClass: CLASS },
        condition: {
          age: 'int32',
          createdBefore: DATE,
          customTimeBefore: DATE,
          daysSinceCustomTime: 'int32',
          daysSinceNoncurrentTime: 'int32',
          isLive: 'boolean',
          matchesPrefix: ['string'],
          matchesStorageClass: [CLASS],
          matchesSuffix: ['string'],
          noncurrentTimeBefore: DATE,
          numNewerVersions: 'int32',
          sizeAboveBytes: 'int64',
          sizeBelowBytes: 'int64',
        },
      },
    ],
  },
};

const LOCATIONS = {
  'multi-region': ['US', 'EU', 'ASIA'],
  'dual-region': ['ASIA1', 'EUR4', 'EUR5', 'EUR7', 'EUR8', 'NAM4'],
  region: REGIONS.map((region) => region.toUpperCase()),
};

const ALL = 'storage/v1/b';
const ONE = `${ALL}/*`;
const query = ['ifMetagenerationMatch', 'projection'];

export const bucketRoutes: readonly Route[] = [
  { method: 'POST', path: ALL, query: ['project', 'projection'], handle: insert },
  { method: 'GET', path: ALL, query: ['project', 'projection', 'prefix', 'maxResults', 'pageToken'], handle: list },
  { method: 'GET', path: ONE, query, handle: (exchange, name) => matching(exchange, name).bucket },
  { method: 'PATCH', path: ONE, query, handle: patch },
  { method: 'DELETE', path: ONE, query: ['ifMetagenerationMatch'], handle: remove },
];

const bucketKey = (name: string): string => `bucket/${name}`;
export const objectPrefix = (bucket: string): string => `object/${bucket}/`;

export function getBucket(storage: SandboxStorage, name: string): Stored {
  const stored = storage.get(bucketKey(name));
  if (!stored) throw new Refusal(404, 'notFound', 'The specified bucket does not exist.');
  return stored as Stored;
}

export function checkCondition(wanted: string | null, actual: string): void {
  if (wanted !== null && wanted !== actual) {
    throw new Refusal(412, 'conditionNotMet', 'At least one of the pre-conditions you specified did not hold.');
  }
}

function matching({ storage, query }: Exchange, name: string): Stored {
  const stored = getBucket(storage, name);
  checkCondition(query.get('ifMetagenerationMatch'), stored.bucket.metageneration);
  return stored;
}

function projectOf({ query }: Exchange): string {
  const project = query.get('project');
  if (!project) throw required('project');
  return project;
}

function isValidName(name: string): boolean {
  return (
    /^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$/.test(name) &&
    name.split('.').every((part) => part.length >= 1 && part.length <= 63) &&
    !/^\d+\.\d+\.\d+\.\d+$|^goog|google|g00gle/.test(name)
  );
}

function insert(exchange: Exchange): Json {
  const { storage } = exchange;
  const project = projectOf(exchange);
  const body = merge({}, readBody(exchange, SHAPE)) as Partial<Bucket>;
  const { name } = body;
  if (name === undefined) throw required('name');
  if (!isValidName(name)) throw invalid(`Invalid bucket name: '${name}'`);
  const location = body.location?.toUpperCase() ?? 'US';
  const locationType = Object.entries(LOCATIONS).find(([, names]) => names.includes(location))?.[0];
  if (!locationType) throw invalid('The specified location constraint is not valid.');

  const taken = storage.get(bucketKey(name)) as Stored | undefined;
  if (taken) {
    const message =
      taken.project === project
        ? 'Your previous request to create the named bucket succeeded and you already own it.'
        : 'The requested bucket name is not available. The bucket namespace is shared by all users of the system.';
    throw new Refusal(409, 'conflict', message);
  }
  const now = tick(storage);
  const defaults = {
    kind: 'storage#bucket',
    id: name,
    selfLink: `https://www.googleapis.com/storage/v1/b/${name}`,
    projectNumber: '123456789012',
    generation: `${now}000000`,
    metageneration: '0',
    timeCreated: new Date(now).toISOString(),
    locationType,
    softDeletePolicy: { retentionDurationSeconds: String(7 * DAY), effectiveTime: new Date(now).toISOString() },
  };
  return save(storage, project, merge(defaults, { ...body, location }) as Bucket);
}

function list(exchange: Exchange): Json {
  const { storage, query } = exchange;
  const project = projectOf(exchange);
  const at = (key: string): Stored => storage.get(key) as Stored;
  const keys = storage.keys(bucketKey(query.get('prefix') ?? '')).filter((key) => at(key).project === project);
  return { kind: 'storage#buckets', ...pageOf(exchange, keys, 'items', (key) => at(key).bucket) };
}

function patch(exchange: Exchange, name: string): Json {
  const { project, bucket } = matching(exchange, name);
  const next = merge(bucket, readBody(exchange, SHAPE)) as Bucket;
  if (next.name !== name) throw invalid('The name of a bucket cannot be changed.');
  if (next.location?.toUpperCase() !== bucket.location) throw invalid('The location of a bucket cannot be changed.');
  const lockedTime = bucket.iamConfiguration?.uniformBucketLevelAccess?.lockedTime;
  if (lockedTime && Date.parse(lockedTime) < Date.now() && !next.iamConfiguration?.uniformBucketLevelAccess?.enabled) {
    throw invalid('Uniform bucket-level access is locked and cannot be disabled.');
  }
  return save(exchange.storage, project, { ...next, location: bucket.location });
}

function remove(exchange: Exchange, name: string): undefined {
  matching(exchange, name);
  if (exchange.storage.keys(objectPrefix(name)).length > 0) {
    throw new Refusal(409, 'conflict', 'The bucket you tried to delete is not empty.');
  }
  exchange.storage.delete(bucketKey(name));
}

/** Applies the rules and defaults that hold after an insert and after a patch alike. */
function save(storage: SandboxStorage, project: string, given: Bucket): Json {
  checkLabels(given.labels);
  given.lifecycle?.rule.forEach(checkRule);
  const kept = Number(given.softDeletePolicy?.retentionDurationSeconds ?? 0);
  if (kept !== 0 && (kept < 7 * DAY || kept > 90 * DAY)) {
    throw invalid('Soft delete policy must have a retention duration between 7 days and 90 days, or 0.');
  }
  if (given.storageClass === (given.locationType === 'region' ? 'MULTI_REGIONAL' : 'REGIONAL')) {
    throw invalid('The combination of locationConstraint and storageClass you provided is not supported.');
  }

  const now = tick(storage);
  const metageneration = String(Number(given.metageneration) + 1);
  const { enabled = false, lockedTime = new Date(now + 90 * DAY * 1000).toISOString() } =
    given.iamConfiguration?.uniformBucketLevelAccess ?? {};
  const uniform = { enabled, lockedTime: enabled ? lockedTime : null };
  const defaults = { storageClass: 'STANDARD', iamConfiguration: { publicAccessPrevention: 'inherited' } };
  const bucket = merge(merge(defaults, given), {
    metageneration,
    etag: etagOf(metageneration),
    updated: new Date(now).toISOString(),
    iamConfiguration: { uniformBucketLevelAccess: uniform, bucketPolicyOnly: uniform },
  });
  storage.set(bucketKey(given.name), { project, bucket });
  return bucket;
}

function checkRule({ action, condition }: Rule): void {
  if (!action?.type) throw required('lifecycle.rule.action.type');
  if (!condition) throw invalid('A lifecycle rule must have at least one condition.');
  if ((action.type === 'SetStorageClass') !== (action.storageClass !== undefined)) {
    throw invalid('A lifecycle action has a storage class if, and only if, its type is SetStorageClass.');
  }
  for (const [name, value] of Object.entries(condition)) {
    if (typeof value === 'number' && value < 0) throw invalid(`The lifecycle condition ${name} cannot be negative.`);
    if (action.type === 'AbortIncompleteMultipartUpload' && !['age', 'matchesPrefix', 'matchesSuffix'].includes(name)) {
      throw invalid(`The lifecycle condition ${name} cannot be used with AbortIncompleteMultipartUpload.`);
    }
  }
}
