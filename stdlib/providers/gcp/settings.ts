import { definersFor, type Definers, type InferFields } from '../../../src/plugin/index.js';
import type { Client } from './api/client.js';
import { labelValues } from './labels.js';

export const settings = {
  project: {
    type: 'string',
    optional: true,
    description: 'The ID of the Google Cloud project. Defaults to the project in the environment or in gcloud.',
    pattern: '^([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]$',
    message: 'Give the project’s ID, not its name or number: 6 to 30 lower-case letters, digits and hyphens.',
  },
  location: {
    type: 'string',
    optional: true,
    description: 'The default location for datasets and buckets, such as EU or europe-west1. Defaults to US.',
  },
  defaultLabels: {
    values: labelValues,
    optional: true,
    description: 'Labels for every resource. A resource’s own labels override them.',
  },
  endpoint: {
    type: 'string',
    optional: true,
    description: 'A custom URL for Google’s APIs, such as a private endpoint or an emulator.',
    pattern: '^https?://[^\\s@?#]+$',
    message: 'Give an address such as https://google.example.com, with no user name, password or query in it.',
  },
} as const;

export type Settings = InferFields<typeof settings>;

export const defineResource: Definers<Settings, Client>['defineResource'] = definersFor<Settings, Client>()
  .defineResource;
