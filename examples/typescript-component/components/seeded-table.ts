import { defineComponent } from 'drystone';

export default defineComponent({
  description: 'A DynamoDB table with an item for each row of a file. The first column is the key.',
  inputs: {
    file: { type: 'string', description: 'Plain values with commas between them, under a line of column names.' },
  },
  build({ inputs, resource, readFile }) {
    const lines = new TextDecoder().decode(readFile(inputs.file)).trim().split(/\r?\n/);
    const [[keyName, ...columns], ...rows] = lines.map((line) => line.split(','));

    const table = resource('table', 'aws:dynamodb:Table', { partitionKey: { name: keyName, type: 'string' } });
    for (const [key, ...values] of rows) {
      const attributes = Object.fromEntries(columns.map((column, index) => [column, values[index]]));
      // With the row's own key in the address, sorting the file changes nothing.
      resource('rows', 'aws:dynamodb:Item', { table: table.name, key: { [keyName]: key }, attributes }, { key });
    }
    return { name: table.name, rows: rows.length };
  },
});
