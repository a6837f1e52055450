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
    name: { ...attributeName, description: 'The attribute that holds the key.' },
    type: {
      type: 'string',
      allowed: KEY_TYPES.allowed,
      default: 'string',
      message: 'Write string for S, number for N and binary for B.',
      description: 'What the attribute holds.',
    },
  },
} as const;

const indexName = { ...nameRules, description: 'The name that queries use for the index.' } as const;

const projectionFields = {
  projection: {
    type: 'string',
    allowed: PROJECTIONS.allowed,
    default: 'all',
    description: 'What is copied into the index: all attributes, only the keys, or the keys and those in "include".',
  },
  include: {
    type: 'list',
    items: attributeName,
    optional: true,
    unordered: true,
    min: 1,
    max: 20,
    description: 'The further attributes to copy, with "projection: include".',
  },
} as const;

export const tableInputs = {
  name: { ...nameRules, optional: true, replaces: true, description: 'Its name in AWS. Left out, one is made up.' },
  partitionKey: { ...key, replaces: true, description: 'The attribute that every item is found by.' },
  sortKey: {
    ...key,
    optional: true,
    replaces: true,
    description: 'A second key, which orders the items that share a partition key.',
  },
  billingMode: {
    type: 'string',
    allowed: BILLING_MODES.allowed,
    default: 'onDemand',
    description: 'Pay for each request (onDemand), or for a fixed readCapacity and writeCapacity (provisioned).',
  },
  readCapacity: { ...capacity, description: 'Reads a second that are paid for, with "billingMode: provisioned".' },
  writeCapacity: { ...capacity, description: 'Writes a second that are paid for, with "billingMode: provisioned".' },
  globalIndexes: {
    type: 'list',
    default: [],
    unordered: true,
    identifiedBy: ['name'],
    description: "Other keys to find items by. Changing an index's keys or projection rebuilds it; the items stay.",
    items: {
      type: 'object',
      fields: {
        name: indexName,
        partitionKey: { ...key, description: 'The attribute that the index finds items by.' },
        sortKey: { ...key, optional: true, description: 'The attribute that the index orders items by.' },
        ...projectionFields,
        readCapacity: { ...capacity, description: "Reads a second, if provisioned. Left out, as many as the table's." },
        writeCapacity: {
          ...capacity,
          description: "Writes a second, if provisioned. Left out, as many as the table's.",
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
    description: 'Other ways to order the items that share a partition key. They are fixed when the table is made.',
    items: {
      type: 'object',
      fields: {
        name: indexName,
        sortKey: { ...key, description: 'The attribute that the index orders items by.' },
        ...projectionFields,
      },
    },
  },
  timeToLiveAttribute: {
    ...attributeName,
    optional: true,
    description: 'The attribute that says when an item expires, in seconds since 1970. AWS allows one change an hour.',
  },
  stream: {
    type: 'string',
    allowed: STREAM_VIEWS.allowed,
    optional: true,
    description: 'Publishes every change to a stream, with this much of the item. Left out, there is no stream.',
  },
  pointInTimeRecovery: {
    type: 'boolean',
    default: false,
    description: 'Keeps backups, so that the table can be restored to any second of the last 35 days.',
  },
  deletionProtection: {
    type: 'boolean',
    default: false,
    description: 'AWS refuses to delete the table, whoever asks, until this is switched off.',
  },
  tags: tagsInput,
} as const;

export type TableInputs = InferFields<typeof tableInputs>;
export type Key = TableInputs['partitionKey'];
export type GlobalIndex = TableInputs['globalIndexes'][number];
export type LocalIndex = TableInputs['localIndexes'][number];

/** What DescribeTable tells. The other settings have calls of their own. */
export type TableShape = Omit<TableInputs, 'timeToLiveAttribute' | 'pointInTimeRecovery' | 'tags'>;
