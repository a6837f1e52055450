import { defineProvider, type GeneratedTypes } from '../../../src/plugin/index.js';
import type { Client } from './client/client.js';
import { defineKind, describeKind } from './define-kind.js';
import { standardKinds } from './kinds.js';
import { settings, type Settings } from './settings.js';

const generated: GeneratedTypes<Settings, Client> = {
  list: () => Object.entries(standardKinds()).map(([name, { description }]) => ({ name, description })),
  define: defineKind,
  describe: describeKind,
  reviewed: true,
};

export default defineProvider({
  description: 'Kubernetes: every standard kind, and any custom resource.',
  config: settings,
  resources: {},
  generated,
  connect: async (context) => (await import('./client/connect.js')).connect(context),
  sandbox: async () => (await import('./sandbox/emulator.js')).emulator,
});
