import type { Declarations, InferFields } from '../../../src/plugin/index.js';

export const GUID = '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}';

export const SETTINGS = {
  subscription: {
    type: 'string',
    optional: true,
    pattern: `^${GUID}$`,
    message: 'A subscription is given by its id, such as 11111111-2222-3333-4444-555555555555, not by its name.',
    description:
      "The subscription's ID. Defaults to AZURE_SUBSCRIPTION_ID, ARM_SUBSCRIPTION_ID or the Azure CLI's default.",
  },
  location: {
    type: 'string',
    optional: true,
    description: 'The default region for resources, such as westeurope or "West Europe".',
  },
  defaultTags: {
    values: 'string',
    optional: true,
    description: "Tags for every resource that can have tags. A resource's own tags override them.",
  },
  endpoint: {
    type: 'string',
    optional: true,
    pattern: '^https?://[^\\s/?#@]+/?$',
    message: 'An endpoint is an address with no path, such as https://management.usgovcloudapi.net.',
    description: 'The address of Resource Manager, for a national cloud or for an emulator on this computer.',
  },
} as const satisfies Declarations;

export type Settings = InferFields<typeof SETTINGS>;
