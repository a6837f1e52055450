import type { InferFields } from '../../../../src/plugin/index.js';
import { choices } from '../choices.js';
import { tagsInput } from '../tags.js';
import { bucketNameRules } from './bucket-name.js';

export const ENCRYPTIONS = choices({ s3: 'AES256', kms: 'aws:kms', dualLayerKms: 'aws:kms:dsse' });

/** From the dearest to the cheapest. Objects can only move down this list. */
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
      afterDays: { type: 'integer', min: 0, description: 'After how many days to move them.' },
      storageClass: { type: 'string', allowed: STORAGE_CLASSES.allowed, description: 'Where to move them.' },
    },
  },
} as const;

const lifecycleRule = {
  name: { type: 'string', min: 1, max: 255, description: 'Tells the rule from the others.' },
  enabled: { type: 'boolean', default: true, description: 'False pauses the rule.' },
  prefix: { type: 'string', default: '', description: 'Only objects whose key starts with this, such as logs/.' },
  tags: { type: 'map', values: 'string', default: {}, description: 'Only objects that have all these tags.' },
  largerThanBytes: { ...bytes, description: 'Only objects larger than this.' },
  smallerThanBytes: { ...bytes, min: 1, description: 'Only objects smaller than this.' },
  transitions: { ...transitions, description: 'Moves objects to cheaper storage as they age.' },
  expireAfterDays: { ...days, description: 'Deletes objects at this age. With versioning they become old versions.' },
  oldVersionTransitions: { ...transitions, description: 'Moves versions to cheaper storage after they become old.' },
  deleteOldVersionsAfterDays: { ...days, description: 'Deletes versions this long after they become old.' },
  keepOldVersions: { ...days, max: 100, description: 'Spares this many old versions from deleteOldVersionsAfterDays.' },
  removeDeleteMarkers: {
    type: 'boolean',
    default: false,
    description: 'Removes the marker of a deleted object once no version of it is left.',
  },
  abortUploadsAfterDays: { ...days, description: 'Throws away uploads that are still unfinished after this long.' },
} as const;

const corsRule = {
  allowedOrigins: { ...words, min: 1, description: 'The sites that may ask, such as https://example.com, or *.' },
  allowedMethods: {
    ...words,
    items: { type: 'string', allowed: ['GET', 'HEAD', 'PUT', 'POST', 'DELETE'] },
    default: ['GET'],
    min: 1,
    description: 'The kinds of request that they may make.',
  },
  allowedHeaders: { ...words, default: [], description: 'The headers that they may send.' },
  exposeHeaders: { ...words, default: [], description: 'The headers of the answer that they may read.' },
  maxAgeSeconds: { type: 'integer', optional: true, min: 0, description: 'How long a browser may remember this.' },
} as const;

export const bucketInputs = {
  name: {
    ...bucketNameRules,
    optional: true,
    replaces: true,
    description: 'Its name, which no other bucket in the world may have. Left out, one is made up.',
  },
  versioning: { type: 'boolean', default: false, description: 'Keeps old versions of changed and deleted objects.' },
  encryption: {
    type: 'string',
    allowed: ENCRYPTIONS.allowed,
    default: 's3',
    description: 'Who holds the key that new objects are encrypted with: S3 itself, or KMS with one layer or two.',
  },
  kmsKey: {
    type: 'string',
    optional: true,
    min: 1,
    description: 'The ARN of your own key, with KMS encryption. Left out, AWS uses a key that it manages.',
  },
  bucketKey: {
    type: 'boolean',
    optional: true,
    description: 'Cuts the cost of "encryption: kms" by asking KMS less often. It is on there unless set to false.',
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
    description: 'Lets pages of other sites use the bucket from a browser. The first rule that fits counts.',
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
        description: 'The file to show for a folder.',
      },
      errorDocument: { type: 'string', optional: true, min: 1, description: 'The object to show for a missing page.' },
      redirectTo: {
        type: 'string',
        optional: true,
        pattern: '^(https?://)?[A-Za-z0-9.-]+(:\\d+)?$',
        message: 'Give only the site, such as https://www.example.com, with no path or slash at the end.',
        description: 'Sends every visitor to this site instead.',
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
