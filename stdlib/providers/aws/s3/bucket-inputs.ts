import type { InferFields } from '../../../../src/plugin/index.js';
import { choices } from '../choices.js';
import { tagsInput } from '../tags.js';
import { bucketNameRules } from './bucket-name.js';

export const ENCRYPTIONS = choices({ s3: 'AES256', kms: 'aws:kms', dualLayerKms: 'aws:kms:dsse' });

/** From the most expensive to the cheapest. Objects can only move down this list. */
export const STORAGE_CLASSES = choices({
  infrequentAccess: 'STANDARD_IA',
  intelligentTiering: 'INTELLIGENT_TIERING',
  oneZoneInfrequentAccess: 'ONEZONE_IA',
  glacierInstantRetrieval: 'GLACIER_IR',
  glacierFlexibleRetrieval: 'GLACIER',
  glacierDeepArchive: 'DEEP_ARCHIVE',
});

const days = { type: 'integer', optional: true, min: 1 } as const;
const bytes = { type: 'integer', optional: true, min: 0 } as const;
const words = { type: 'list', items: { type: 'string', min: 1 }, unordered: true } as const;

const transitions = {
  type: 'list',
  default: [],
  unordered: true,
  identifiedBy: ['storageClass'],
  items: {
    type: 'object',
    fields: {
      afterDays: { type: 'integer', min: 0, description: 'The number of days after which objects are moved.' },
      storageClass: {
        type: 'string',
        allowed: STORAGE_CLASSES.allowed,
        description: 'The storage class that objects are moved to.',
      },
    },
  },
} as const;

const lifecycleRule = {
  name: { type: 'string', min: 1, max: 255, description: "The rule's name. Each rule needs a different one." },
  enabled: { type: 'boolean', default: true, description: 'Set this to false to pause the rule.' },
  prefix: {
    type: 'string',
    default: '',
    description: 'Limits the rule to objects whose key starts with this, such as logs/.',
  },
  tags: {
    type: 'map',
    values: 'string',
    default: {},
    description: 'Limits the rule to objects that have all these tags.',
  },
  largerThanBytes: { ...bytes, description: 'Limits the rule to objects that are larger than this.' },
  smallerThanBytes: { ...bytes, min: 1, description: 'Limits the rule to objects that are smaller than this.' },
  transitions: { ...transitions, description: 'Moves objects to cheaper storage as they age.' },
  expireAfterDays: {
    ...days,
    description:
      'Deletes objects this many days after they were written. With versioning, they are kept as old versions.',
  },
  oldVersionTransitions: {
    ...transitions,
    description:
      'Moves old (noncurrent) versions to cheaper storage. The days count from when a version was replaced or deleted.',
  },
  deleteOldVersionsAfterDays: {
    ...days,
    description: 'Deletes old (noncurrent) versions this many days after they were replaced or deleted.',
  },
  keepOldVersions: {
    ...days,
    max: 100,
    description: 'The number of most recent old versions that deleteOldVersionsAfterDays does not delete.',
  },
  removeDeleteMarkers: {
    type: 'boolean',
    default: false,
    description: 'Removes the delete marker of an object that has no versions left.',
  },
  abortUploadsAfterDays: {
    ...days,
    description: 'Aborts multipart uploads that are still unfinished after this many days.',
  },
} as const;

const corsRule = {
  allowedOrigins: {
    ...words,
    min: 1,
    description: 'The sites that may send requests, such as https://example.com, or * for all.',
  },
  allowedMethods: {
    ...words,
    items: { type: 'string', allowed: ['GET', 'HEAD', 'PUT', 'POST', 'DELETE'] },
    default: ['GET'],
    min: 1,
    description: 'The HTTP methods that these sites may use.',
  },
  allowedHeaders: { ...words, default: [], description: 'The request headers that these sites may send.' },
  exposeHeaders: { ...words, default: [], description: 'The response headers that these sites may read.' },
  maxAgeSeconds: {
    type: 'integer',
    optional: true,
    min: 0,
    description: 'How many seconds a browser may cache the answer to its preflight request.',
  },
} as const;

export const bucketInputs = {
  name: {
    ...bucketNameRules,
    optional: true,
    replaces: true,
    description:
      'The name of the bucket, which must be unique across all AWS accounts. If you leave it out, Drystone generates one.',
  },
  versioning: { type: 'boolean', default: false, description: 'Keeps old versions of changed and deleted objects.' },
  encryption: {
    type: 'string',
    allowed: ENCRYPTIONS.allowed,
    default: 's3',
    description:
      'How new objects are encrypted: with a key that S3 manages, with a KMS key, or in two layers with a KMS key.',
  },
  kmsKey: {
    type: 'string',
    optional: true,
    min: 1,
    description: 'The ARN of the KMS key, for KMS encryption. By default, AWS uses a key that it manages.',
  },
  bucketKey: {
    type: 'boolean',
    optional: true,
    description:
      'Uses an S3 Bucket Key, which lowers the cost by calling KMS less often. Only for "encryption: kms", where it is on by default.',
  },
  blockPublicAccess: {
    type: 'boolean',
    default: true,
    description: 'Keeps the bucket private whatever its policy says. Set it to false only for a public site.',
  },
  lifecycleRules: {
    type: 'list',
    items: { type: 'object', fields: lifecycleRule },
    default: [],
    unordered: true,
    identifiedBy: ['name'],
    max: 1000,
    description: 'Rules that move or delete objects as they age.',
  },
  cors: {
    type: 'list',
    items: { type: 'object', fields: corsRule },
    default: [],
    identifiedBy: ['allowedOrigins'],
    max: 100,
    description:
      'CORS rules, which let pages on other sites use the bucket from a browser. The first rule that matches is used.',
  },
  website: {
    type: 'object',
    optional: true,
    description: 'Serves the objects as a website. Visitors also need a bucket policy that lets them read.',
    fields: {
      indexDocument: {
        type: 'string',
        default: 'index.html',
        pattern: '^[^/]+$',
        message: 'The index document is a file name without a slash.',
        description: 'The file to serve when a visitor asks for a folder.',
      },
      errorDocument: {
        type: 'string',
        optional: true,
        min: 1,
        description: 'The object to serve when a page does not exist.',
      },
      redirectTo: {
        type: 'string',
        optional: true,
        pattern: '^(https?://)?[A-Za-z0-9.-]+(:\\d+)?$',
        message: 'Give only the site, such as https://www.example.com, with no path or slash at the end.',
        description: 'Redirects every request to this site, instead of serving objects.',
      },
    },
  },
  forceDestroy: {
    type: 'boolean',
    default: false,
    description: 'Deleting the bucket also deletes everything in it, even what Drystone did not put there.',
  },
  tags: tagsInput,
} as const;

export type BucketInputs = InferFields<typeof bucketInputs>;
export type LifecycleRule = BucketInputs['lifecycleRules'][number];
export type Transition = LifecycleRule['transitions'][number];
