import type { InferFields } from '../../../../src/plugin/index.js';
import { choices } from '../choices.js';
import { tagsInput } from '../tags.js';

export const KEY_TYPES = choices({ string: 'S', number: 'N', binary: 'B' });
export const BILLING_MODES = choices({ onDemand: 'PAY_PER_REQUEST', provisioned: 'PROVISIONED' });
export const PROJECTIONS = choices({ all: 'ALL', keysOnly: 'KEYS_ONLY', include: 'INCLUDE' });
export const STREAM_VIEWS = choices({
  keysOnly: 'KEYS_ONLY',
  newImage: 'NEW_IMAGE',
  oldImage: 'OLD_IMAGE',
  newAndOldImages: 'NEW_AND_OLD_IMAGES',
});

export const nameRules = {
  type: 'string',
  pattern: '^[A-Za-z0-9_.-]{3,255}$',
  message: 'DynamoDB names are 3 to 255 characters long, and have only letters, digits, _ . and -.',
} as const;

const attributeName = { type: 'string', min: 1, max: 255 } as const;
const capacity = { type: 'integer', optional: true, min: 1 } as const;

const key = {
  type: 'object',
  fields: {
    name: { ...attributeName, description: 'The name of the key attribute.' },
    type: {
      type: 'string',
      allowed: KEY_TYPES.allowed,
      default: 'string',
      message: 'Write string for S, number for N and binary for B.',
      description: 'The data type of the key attribute.',
    },
  },
} as const;

const indexName = { ...nameRules, description: 'The name of the index, which queries refer to.' } as const;

const projectionFields = {
  projection: {
    type: 'string',
    allowed: PROJECTIONS.allowed,
    default: 'all',
    description:
      'The attributes that are copied into the index: all attributes, only the keys, or the keys and those in "include".',
  },
  include: {
    type: 'list',
    items: attributeName,
    optional: true,
    unordered: true,
    min: 1,
    max: 20,
    description: 'The non-key attributes to copy into the index. Only for "projection: include".',
  },
} as const;

export const tableInputs = {
  name: {
    ...nameRules,
    optional: true,
    replaces: true,
    description: 'The name in AWS. If you leave it out, Drystone generates one.',
  },
  partitionKey: {
    ...key,
    replaces: true,
    description: 'The partition key (hash key): the attribute that items are looked up by.',
  },
  sortKey: {
    ...key,
    optional: true,
    replaces: true,
    description: 'The sort key (range key): the attribute that orders items with the same partition key.',
  },
  billingMode: {
    type: 'string',
    allowed: BILLING_MODES.allowed,
    default: 'onDemand',
    description: 'Pay for each request (onDemand), or for a fixed readCapacity and writeCapacity (provisioned).',
  },
  readCapacity: {
    ...capacity,
    description: 'Read capacity: the number of reads per second that you pay for. Only for "billingMode: provisioned".',
  },
  writeCapacity: {
    ...capacity,
    description:
      'Write capacity: the number of writes per second that you pay for. Only for "billingMode: provisioned".',
  },
  globalIndexes: {
    type: 'list',
    default: [],
    unordered: true,
    identifiedBy: ['name'],
    description:
      "Global secondary indexes, for looking items up by other keys. Changing an index's keys or projection rebuilds the index and keeps the items.",
    items: {
      type: 'object',
      fields: {
        name: indexName,
        partitionKey: { ...key, description: 'The partition key of the index.' },
        sortKey: { ...key, optional: true, description: 'The sort key of the index.' },
        ...projectionFields,
        readCapacity: {
          ...capacity,
          description: "The index's read capacity, if the table is provisioned. The default is the table's.",
        },
        writeCapacity: {
          ...capacity,
          description: "The index's write capacity, if the table is provisioned. The default is the table's.",
        },
      },
    },
  },
  localIndexes: {
    type: 'list',
    default: [],
    unordered: true,
    identifiedBy: ['name'],
    replaces: true,
    max: 5,
    description:
      'Local secondary indexes: other sort keys for the same partition key. They cannot change after the table is created.',
    items: {
      type: 'object',
      fields: {
        name: indexName,
        sortKey: { ...key, description: 'The sort key of the index.' },
        ...projectionFields,
      },
    },
  },
  timeToLiveAttribute: {
    ...attributeName,
    optional: true,
    description:
      'The attribute that holds the time when an item expires, in seconds since 1970. AWS lets you change this setting once an hour.',
  },
  stream: {
    type: 'string',
    allowed: STREAM_VIEWS.allowed,
    optional: true,
    description:
      'Publishes every change to a stream. The value says which parts of the item each record holds. By default there is no stream.',
  },
  pointInTimeRecovery: {
    type: 'boolean',
    default: false,
    description: 'Keeps backups, so that the table can be restored to any second of the last 35 days.',
  },
  deletionProtection: {
    type: 'boolean',
    default: false,
    description: 'While this is true, AWS does not let anyone delete the table.',
  },
  tags: tagsInput,
} as const;

export type TableInputs = InferFields<typeof tableInputs>;
export type Key = TableInputs['partitionKey'];
export type GlobalIndex = TableInputs['globalIndexes'][number];
export type LocalIndex = TableInputs['localIndexes'][number];

/** The settings that DescribeTable returns. The other settings have calls of their own. */
export type TableShape = Omit<TableInputs, 'timeToLiveAttribute' | 'pointInTimeRecovery' | 'tags'>;
