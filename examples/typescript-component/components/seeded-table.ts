import { defineComponent } from 'drystone';

export default defineComponent({
  description: 'A DynamoDB table with an item for each row.',
  inputs: {
    keyColumn: { type: 'string', description: 'The column that has a different value in each row.' },
    rows: { type: 'list', items: { type: 'map', values: 'string' }, description: 'The rows, as $fromCsv gives them.' },
  },
  build({ inputs: { keyColumn, rows }, resource }) {
    const table = resource('table', 'aws:dynamodb:Table', { partitionKey: { name: keyColumn, type: 'string' } });
    for (const { [keyColumn]: key, ...attributes } of rows) {
      if (!key) throw new Error(`Every row needs a value in the column ${keyColumn}.`);
      // With the row's own key in the address, sorting the file changes nothing.
      resource('rows', 'aws:dynamodb:Item', { table: table.name, key: { [keyColumn]: key }, attributes }, { key });
    }
    return { name: table.name, rows: rows.length };
  },
});
