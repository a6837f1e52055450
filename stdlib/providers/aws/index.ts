import { defineProvider } from '../../../src/plugin/index.js';
import { cloudControlTypes } from './cloud-control/index.js';
import { connect } from './connection/connect.js';
import { item } from './dynamodb/item.js';
import { table } from './dynamodb/table.js';
import { bucketPolicy } from './s3/bucket-policy.js';
import { bucket } from './s3/bucket.js';
import { object } from './s3/object.js';
import { secretValue } from './secretsmanager/secret-value.js';
import { secret } from './secretsmanager/secret.js';
import { settings } from './settings.js';
import { callerIdentity } from './sts/caller-identity.js';

export default defineProvider({
  description: 'Amazon Web Services: DynamoDB, S3, Secrets Manager, and every type of Cloud Control.',
  config: settings,
  resources: {
    'dynamodb:Table': table,
    'dynamodb:Item': item,
    's3:Bucket': bucket,
    's3:BucketPolicy': bucketPolicy,
    's3:Object': object,
    'secretsmanager:Secret': secret,
  },
  lookups: { 'secretsmanager:SecretValue': secretValue, 'sts:CallerIdentity': callerIdentity },
  generated: cloudControlTypes,
  connect,
  sandbox: async () => (await import('./sandbox/index.js')).emulator,
});
