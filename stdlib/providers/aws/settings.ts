import type { InferFields } from '../../../src/plugin/index.js';

export const REGION_PATTERN = '^[a-z]{2,4}(-[a-z]+)+-\\d+$';

export const settings = {
  region: {
    type: 'string',
    optional: true,
    pattern: REGION_PATTERN,
    message: 'A region is written like eu-west-1 or us-east-2.',
    description:
      'The region to create resources in. The default is AWS_REGION, AWS_DEFAULT_REGION or the region of the profile.',
  },
  profile: {
    type: 'string',
    optional: true,
    min: 1,
    description: 'The profile in your AWS config files to sign in with. The default is AWS_PROFILE, or else "default".',
  },
  endpoint: {
    type: 'string',
    optional: true,
    pattern: '^https?://\\S+$',
    message: 'An endpoint is an address that starts with https:// or http://.',
    description: 'An address to call instead of AWS, such as a test server.',
  },
  assumeRole: {
    type: 'object',
    optional: true,
    description: "An IAM role to switch to after signing in. Resources are then managed in the role's account.",
    fields: {
      roleArn: {
        type: 'string',
        pattern: '^arn:[a-z-]+:iam::\\d{12}:role/\\S+$',
        message: "A role's ARN is written like arn:aws:iam::123456789012:role/deploy.",
        description: 'The ARN of the role.',
      },
      sessionName: {
        type: 'string',
        default: 'drystone',
        pattern: '^[\\w+=,.@-]{2,64}$',
        message: 'A session name has 2 to 64 letters, digits and the characters _ + = , . @ -',
        description: 'The name of the role session, which CloudTrail shows.',
      },
      externalId: {
        type: 'string',
        optional: true,
        min: 2,
        max: 1224,
        description: "The external id, if the role's trust policy requires one.",
      },
      durationSeconds: {
        type: 'integer',
        default: 3600,
        min: 900,
        max: 43_200,
        description: "How long the role's credentials are valid. Drystone renews them before they expire.",
      },
    },
  },
  defaultTags: {
    type: 'map',
    values: 'string',
    optional: true,
    description: "Tags for every resource that takes tags. A resource's own tags override them.",
  },
} as const;

export type Settings = InferFields<typeof settings>;
