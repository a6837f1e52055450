import { all, defineComponent, type Output } from '../../src/plugin/index.js';
import { schemaInput } from '../providers/gcp/bigquery/columns.js';
import { layoutInputs } from '../providers/gcp/bigquery/layout.js';
import { labelValues } from '../providers/gcp/labels.js';

const PLACEHOLDER = /\{([^{}]+)\}/g;

const text = { type: 'string', optional: true } as const;
const members = {
  type: 'list',
  default: [],
  items: {
    type: 'string',
    pattern: '^((user|group):)?[^\\s@:]+@[^\\s@]+$',
    message: 'Give an email address, such as ana@example.com, or group:analysts@example.com for a group.',
  },
} as const;

function grant(role: string, member: string): { role: string; user?: string; group?: string } {
  const address = member.slice(member.indexOf(':') + 1);
  return member.startsWith('group:') ? { role, group: address } : { role, user: address };
}

export default defineComponent({
  description: 'A BigQuery dataset with its tables, its views, and who may read and write them.',
  example: `location: EU
readers: [group:analysts@example.com]
tables:
  orders:
    schema:
      - { name: id, type: STRING, mode: REQUIRED }
      - { name: placed_at, type: TIMESTAMP }
    partitioning: { field: placed_at }
views:
  order_count: SELECT COUNT(*) AS orders FROM {orders}`,
  inputs: {
    name: { ...text, deferred: true, description: "The dataset's name. If left out, a name is generated." },
    location: {
      ...text,
      deferred: true,
      description: "Where the data is stored, such as EU or europe-west1. The default is the provider's location.",
    },
    description: { ...text, deferred: true, description: 'What the dataset is for.' },
    tables: {
      type: 'map',
      default: {},
      description: 'The tables, by name. Removing one deletes the table and its rows.',
      values: {
        fields: {
          description: { ...text, description: 'A description of the table.' },
          schema: schemaInput,
          partitioning: layoutInputs.partitioning,
          requirePartitionFilter: layoutInputs.requirePartitionFilter,
          clustering: layoutInputs.clustering,
        },
      },
    },
    views: {
      type: 'map',
      values: 'string',
      default: {},
      description: 'The SQL of each view, by name. {orders} stands for the table, or the earlier view, named orders.',
    },
    readers: {
      ...members,
      description: 'The email addresses of those who may query the dataset. Write a group as group:ADDRESS.',
    },
    writers: { ...members, description: 'Those who may also change its data, written like readers.' },
    labels: {
      values: labelValues,
      default: {},
      deferred: true,
      description: 'The labels of the dataset and of its tables and views.',
    },
  },
  build({ inputs, resource }) {
    const { name, location, description, labels } = inputs;
    const access = [
      ...inputs.readers.map((member) => grant('READER', member)),
      ...inputs.writers.map((member) => grant('WRITER', member)),
    ];
    const dataset = resource('dataset', 'gcp:bigquery:Dataset', { name, location, description, access, labels });
    const common = { dataset: dataset.name, labels };

    const ids = new Map<string, Output<string>>();
    for (const [key, table] of Object.entries(inputs.tables)) {
      ids.set(key, resource('tables', 'gcp:bigquery:Table', { ...common, ...table, name: key }, { key }).id);
    }
    for (const [key, sql] of Object.entries(inputs.views)) {
      // Reading the ids is also what makes the view wait for the tables that it names.
      const named = Array.from(sql.matchAll(PLACEHOLDER), ([, word = '']) => ids.get(word) ?? null);
      const query = all(named).apply((found) => {
        const rest = found.values();
        return sql.replace(PLACEHOLDER, (whole) => {
          const id = rest.next().value;
          return id ? `\`${id}\`` : whole;
        });
      });
      ids.set(key, resource('views', 'gcp:bigquery:View', { ...common, name: key, query }, { key }).id);
    }
    return { id: dataset.id, name: dataset.name, tables: Object.fromEntries(ids) };
  },
});
