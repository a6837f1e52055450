import type { InferFields } from '../../../src/plugin/index.js';

export const REGION_PATTERN = '^[a-z]{2,4}(-[a-z]+)+-\\d+$';

export const settings = {
  region: {
    type: 'string',
    optional: true,
    pattern: REGION_PATTERN,
    message: 'A region is written like eu-west-1 or us-east-2.',
    description: 'Where resources are made. Left out, it comes from AWS_REGION, AWS_DEFAULT_REGION or the profile.',
  },
  profile: {
    type: 'string',
    optional: true,
    min: 1,
    description: 'The profile in your AWS config files to sign in with. Left out, AWS_PROFILE or "default".',
  },
  endpoint: {
    type: 'string',
    optional: true,
    pattern: '^https?://\\S+$',
    message: 'An endpoint is an address that starts with https:// or http://.',
    description: 'An address to call instead of AWS, such as a test server.',
  },
  defaultTags: {
    type: 'map',
    values: 'string',
    optional: true,
    description: "Tags for every resource that takes tags. A resource's own tags win.",
  },
} as const;

export type Settings = InferFields<typeof settings>;
