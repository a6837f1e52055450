import { defineProvider } from '../../../src/plugin/index.js';
import { dataset } from './bigquery/dataset.js';
import { table } from './bigquery/table.js';
import { view } from './bigquery/view.js';
import { connect } from './connect.js';
import { settings } from './settings.js';
import { bucket } from './storage/bucket.js';

export default defineProvider({
  description: 'Google Cloud: BigQuery and Cloud Storage.',
  config: settings,
  resources: {
    'bigquery:Dataset': dataset,
    'bigquery:Table': table,
    'bigquery:View': view,
    'storage:Bucket': bucket,
  },
  connect,
  sandbox: async () => (await import('./sandbox/emulator.js')).emulator,
});
