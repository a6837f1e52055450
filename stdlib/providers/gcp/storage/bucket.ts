import {
  ProviderError,
  type Existing,
  type InferFields,
  type Mistake,
  type WithOwnership,
} from '../../../../src/plugin/index.js';
import { pagesOf, type Call } from '../api/call-api.js';
import { checkLabels, checkLabelValues, deriveLabels, labelsInput, labelsPatch, usersLabels } from '../labels.js';
import { checkLocation, deriveLocation, locationInput } from '../location.js';
import {
  asProven,
  changedFields,
  createdAtOutput,
  createOwned,
  fetchObject,
  findOwned,
  markOwned,
  ownershipOf,
  readOwned,
  updateOwned,
  withPlannedChanges,
  type Body,
  type Remote,
  type Target,
} from '../owned-object.js';
import { defineResource } from '../settings.js';
import { corsBody, corsInput, readCors, type RemoteCors } from './cors.js';
import { deleteBucket } from './delete-bucket.js';
import {
  checkRules,
  lifecycleRulesInput,
  readRule,
  ruleBody,
  rulesToSend,
  STORAGE_CLASSES,
  type RemoteRule,
} from './lifecycle-rules.js';
import { lostFiles } from './lost-files.js';

const SECONDS_A_DAY = 86_400;
const NAME = /^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$/;
const AREAS = ['EU', 'US', 'ASIA', 'ASIA1', 'EUR4', 'EUR5', 'EUR7', 'EUR8', 'NAM4'];

const inputs = {
  name: {
    type: 'string',
    optional: true,
    replaces: true,
    pattern: NAME.source,
    message:
      'A bucket’s name has 3 to 63 lower-case letters, digits, hyphens, underscores and dots, and starts and ends with a letter or a digit.',
    description: 'The bucket name, which must be unique across all of Cloud Storage. Generated if left out.',
  },
  location: locationInput,
  storageClass: {
    type: 'string',
    default: 'STANDARD',
    allowed: STORAGE_CLASSES,
    description:
      'The storage class of new files. NEARLINE, COLDLINE and ARCHIVE cost less for storage and more for reads.',
  },
  versioning: { default: false, description: 'Whether earlier versions of replaced and deleted files are kept.' },
  softDeleteDays: {
    type: 'number',
    default: 7,
    min: 0,
    max: 90,
    canonical: toSeconds,
    description: 'The number of days for which a deleted file can be restored: 7 to 90, or 0 to turn soft delete off.',
  },
  publicAccessPrevention: {
    default: true,
    description: 'Whether public access to the bucket and its files is blocked.',
  },
  uniformAccess: {
    default: true,
    description:
      'Whether the bucket’s permissions apply to all its files, with no permissions on single files. After 90 days this cannot be turned off.',
  },
  encryptionKey: {
    type: 'string',
    optional: true,
    pattern: '^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+$',
    message: 'Give the key’s full name: projects/.../locations/.../keyRings/.../cryptoKeys/...',
    description: 'Your own Cloud KMS key for new files. By default, a Google-managed key encrypts them.',
  },
  lifecycleRules: lifecycleRulesInput,
  cors: corsInput,
  website: {
    optional: true,
    description: 'The index and error pages of a static website that is served from the bucket.',
    fields: {
      indexPage: {
        type: 'string',
        optional: true,
        min: 1,
        description: 'The file to show for a folder, such as index.html.',
      },
      errorPage: {
        type: 'string',
        optional: true,
        min: 1,
        description: 'The file to show when the requested file does not exist.',
      },
    },
  },
  labels: labelsInput,
  forceDestroy: { default: false, description: 'Whether deleting the bucket also deletes every file in it.' },
} as const;

const outputs = {
  url: { type: 'string', stable: true, from: ['name'], description: 'The bucket’s URL, in the form gs://name.' },
  createdAt: createdAtOutput,
} as const;

type Inputs = InferFields<typeof inputs>;

interface RemoteBucket extends Remote {
  readonly name: string;
  readonly location: string;
  readonly metageneration: string;
  readonly timeCreated: string;
  readonly storageClass: Inputs['storageClass'];
  readonly versioning?: { readonly enabled?: boolean };
  readonly softDeletePolicy?: { readonly retentionDurationSeconds?: string };
  readonly iamConfiguration?: {
    readonly publicAccessPrevention?: string;
    readonly uniformBucketLevelAccess?: { readonly enabled?: boolean };
  };
  readonly encryption?: { readonly defaultKmsKeyName?: string };
  readonly lifecycle?: { readonly rule?: readonly RemoteRule[] };
  readonly cors?: readonly RemoteCors[];
  readonly website?: { readonly mainPageSuffix?: string; readonly notFoundPage?: string };
}

export const bucket = defineResource({
  description: 'A Cloud Storage bucket, which holds files. It is private unless you say otherwise.',
  example: [
    'location: EU',
    'versioning: true',
    'lifecycleRules:',
    '  - { action: SetStorageClass, storageClass: NEARLINE, ageDays: 30 }',
    '  - { action: Delete, newerVersions: 3 }',
  ].join('\n'),
  inputs,
  outputs,
  naming: { maxLength: 63, lowerCase: true, forbidden: /g[o0]{2}g([l1]e)?/i },
  holdsData: true,
  derive: { location: deriveLocation, labels: deriveLabels },
  predict: { id: ({ inputs }) => inputs.name as string, url: ({ inputs }) => `gs://${inputs.name}` },
  claim: ({ inputs }) => ({ name: `bucket/${inputs.name}`, within: [] }),
  lookup: { by: ['name'], id: ({ inputs }) => inputs.name as string },

  check(context) {
    const { inputs, report } = context;
    checkRules(inputs.lifecycleRules, report);
    if (inputs.softDeleteDays > 0 && inputs.softDeleteDays < 7) {
      report({
        path: ['softDeleteDays'],
        message: 'deleted files cannot be kept for less than 7 days',
        hint: 'Use 7 to 90, or 0 to keep none.',
      });
    }
    checkLocation(context, AREAS, report);
    if (inputs.storageClass === (inputs.location?.includes('-') ? 'MULTI_REGIONAL' : 'REGIONAL')) {
      report({ path: ['storageClass'], message: 'this class does not exist in that location', hint: 'Use STANDARD.' });
    }
    if (inputs.name !== undefined) checkName(inputs.name, report);
    checkLabels(context, report);
    checkLabelValues(context, report);
  },

  destroysData: ({ before, inputs }) => lostFiles(before, inputs),

  async create(call) {
    const { inputs } = call;
    // Null clears a setting in a patch, and has no place in a new bucket.
    const settings = JSON.parse(JSON.stringify(bodyOf(inputs), (_key, value: unknown) => value ?? undefined)) as Body;
    const body = { name: inputs.name, location: inputs.location?.toUpperCase(), ...settings };
    return describe(await createOwned(call, targetOf(call), body, inputs.labels), inputs);
  },

  async read(call) {
    const remote = await readOwned(call, targetOf(call));
    return remote && asProven(describe(remote, call.inputs));
  },

  async update(call) {
    const { inputs, before } = call;
    const remote = await updateOwned(call, targetOf(call), (latest) => {
      const current = describe(latest).inputs;
      const wanted = withPlannedChanges(current, before, inputs);
      const fields = changedFields(bodyOf(current), bodyOf(wanted));
      const rule = rulesToSend(latest.lifecycle?.rule ?? [], before.lifecycleRules, inputs.lifecycleRules);
      return {
        ...fields,
        ...('lifecycle' in fields && { lifecycle: rule.length > 0 ? { rule } : null }),
        ...labelsPatch(current.labels, wanted.labels),
      };
    });
    return describe(remote, inputs);
  },

  setMark: (call) => markOwned(call, targetOf(call)),

  async delete(call) {
    const remote = await readOwned(call, targetOf(call));
    if (remote) await deleteBucket(call, remote.name, call.inputs.forceDestroy);
  },

  async find(call) {
    const remote = await findOwned(call, targetOf(call));
    return remote && describe(remote, call.inputs);
  },

  async import(call) {
    const name = call.id.replace(/^gs:\/\/|\/$/g, '');
    if (!NAME.test(name)) {
      throw new ProviderError(`${JSON.stringify(call.id)} is not the id of a bucket`, {
        code: 'invalid-value',
        hint: 'Give the bucket’s name alone.',
      });
    }
    const remote = await fetchObject(call, targetOf({ ...call, inputs: { name } }));
    return remote && describe(remote);
  },
});

function toSeconds(days: number): string {
  return String(Math.round(days * SECONDS_A_DAY));
}

function checkName(name: string, report: (mistake: Mistake) => void): void {
  const wrong = (rule: string): void =>
    report({ path: ['name'], message: `a bucket’s name cannot ${rule}`, hint: 'Choose another, or leave "name" out.' });
  const parts = name.split('.');
  if (parts.some((part) => part.length > 63)) wrong('have more than 63 characters without a dot');
  if (parts.includes('')) wrong('have two dots in a row');
  if (/^\d+(\.\d+){3}$/.test(name)) wrong('look like an IP address');
  if (/^goog|g[o0]{2}g[l1]e/.test(name)) wrong('start with "goog" or contain "google"');
}

function targetOf({ client, inputs }: Call & { readonly inputs: Pick<Inputs, 'name'> }): Target<RemoteBucket> {
  const { project } = client;
  const name = inputs.name as string;
  return {
    service: 'storage',
    id: name,
    what: `the bucket "${name}"`,
    resource: () => client.bucket(name),
    path: ['b', name],
    collection: { path: ['b'], query: { project } },
    createdAt: (remote) => remote.timeCreated,
    unchangedSince: (remote) => ({ query: { ifMetagenerationMatch: remote.metageneration } }),
    async isForeign(call) {
      const listing = {
        service: 'storage',
        path: ['b'],
        query: { project, prefix: name },
        what: 'the list of buckets',
      } as const;
      for await (const { items } of pagesOf<{ items?: RemoteBucket[] }>(call, listing)) {
        if (items?.some((item) => item.name === name)) return false;
      }
      return true;
    },
  };
}

function bodyOf(inputs: Inputs): Body {
  const { website: { indexPage = null, errorPage = null } = {}, lifecycleRules, cors } = inputs;
  return {
    storageClass: inputs.storageClass,
    versioning: { enabled: inputs.versioning },
    softDeletePolicy: { retentionDurationSeconds: toSeconds(inputs.softDeleteDays) },
    iamConfiguration: {
      publicAccessPrevention: inputs.publicAccessPrevention ? 'enforced' : 'inherited',
      uniformBucketLevelAccess: { enabled: inputs.uniformAccess },
    },
    // Clearing all of `encryption` would also lift limits on the kinds of key that someone may have set there.
    encryption: { defaultKmsKeyName: inputs.encryptionKey ?? null },
    lifecycle: lifecycleRules.length > 0 ? { rule: lifecycleRules.map(ruleBody) } : null,
    cors: cors.length > 0 ? cors.map(corsBody) : null,
    website: (indexPage ?? errorPage) ? { mainPageSuffix: indexPage, notFoundPage: errorPage } : null,
  };
}

function describe(
  remote: RemoteBucket,
  written?: Inputs,
): Existing<Inputs, InferFields<typeof outputs>> & WithOwnership {
  const { mainPageSuffix: indexPage, notFoundPage: errorPage } = remote.website ?? {};
  const wroteNoPages = written?.website !== undefined && Object.keys(written.website).length === 0;
  return {
    id: remote.name,
    inputs: {
      name: remote.name,
      location: remote.location,
      storageClass: remote.storageClass,
      versioning: remote.versioning?.enabled ?? false,
      softDeleteDays: Number(remote.softDeletePolicy?.retentionDurationSeconds ?? 0) / SECONDS_A_DAY,
      publicAccessPrevention: remote.iamConfiguration?.publicAccessPrevention === 'enforced',
      uniformAccess: remote.iamConfiguration?.uniformBucketLevelAccess?.enabled ?? false,
      encryptionKey: remote.encryption?.defaultKmsKeyName || undefined,
      lifecycleRules: remote.lifecycle?.rule?.map(readRule) ?? [],
      cors: remote.cors?.map(readCors) ?? [],
      website: indexPage || errorPage || wroteNoPages ? { indexPage, errorPage } : undefined,
      labels: usersLabels(remote.labels),
      forceDestroy: written?.forceDestroy ?? false,
    },
    outputs: { url: `gs://${remote.name}`, createdAt: remote.timeCreated },
    ownership: ownershipOf(remote, remote.timeCreated),
  };
}
