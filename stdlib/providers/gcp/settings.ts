import { definersFor, type Definers, type InferFields } from '../../../src/plugin/index.js';
import type { Client } from './api/client.js';
import { labelValues } from './labels.js';

export const settings = {
  project: {
    type: 'string',
    optional: true,
    description: 'The ID of the Google Cloud project. Left out, it comes from the environment or from gcloud.',
    pattern: '^([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]$',
    message: 'Give the project’s ID, not its name or number: 6 to 30 small letters, digits and hyphens.',
  },
  location: {
    type: 'string',
    optional: true,
    description: 'Where datasets and buckets go unless they say otherwise, such as EU or europe-west1. US if left out.',
  },
  defaultLabels: {
    values: labelValues,
    optional: true,
    description: 'Labels for every resource. A resource’s own labels win.',
  },
  endpoint: {
    type: 'string',
    optional: true,
    description: 'Another address for Google’s services, such as a private endpoint or an emulator.',
    pattern: '^https?://[^\\s@?#]+$',
    message: 'Give an address such as https://google.example.com, with no user name, password or query in it.',
  },
} as const;

export type Settings = InferFields<typeof settings>;

export const defineResource: Definers<Settings, Client>['defineResource'] = definersFor<Settings, Client>()
  .defineResource;
