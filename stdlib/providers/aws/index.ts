import { defineProvider } from '../../../src/plugin/index.js';
import { connect } from './connection/connect.js';
import { table } from './dynamodb/table.js';
import { settings } from './settings.js';
import { callerIdentity } from './sts/caller-identity.js';

export default defineProvider({
  description: 'Amazon Web Services: DynamoDB, S3 and Secrets Manager.',
  config: settings,
  resources: { 'dynamodb:Table': table },
  lookups: { 'sts:CallerIdentity': callerIdentity },
  connect,
  sandbox: async () => (await import('./sandbox/index.js')).emulator,
});
