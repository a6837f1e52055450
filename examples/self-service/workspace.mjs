// Gives a team a bucket and a table of its own. Each team is one stack of the same inline program.
import { DrystoneError, openStack } from 'drystone';

const [command, team] = process.argv.slice(2);
if (!['create', 'remove'].includes(command) || !team) {
  console.error('Usage: node workspace.mjs create|remove TEAM');
  process.exit(1);
}

const program = {
  name: 'workspaces',
  providers: { aws: { config: { region: 'eu-west-1', defaultTags: { owner: '${stack}' } } } },
  resources: {
    files: { type: 'std:SecureBucket' },
    records: { type: 'aws:dynamodb:Table', properties: { partitionKey: { name: 'id', type: 'string' } } },
  },
  outputs: { bucket: '${files.name}', table: '${records.name}' },
};

const host = {
  tell(event) {
    if (event.type === 'step-finished') console.error(`${event.action} ${event.address}`);
  },
};

const stop = new AbortController();
process.once('SIGINT', () => stop.abort());

let stack;
try {
  stack = await openStack({ program, stack: team, settings: { sandbox: true }, host });
  const options = { signal: stop.signal };
  const result = command === 'create' ? await stack.up(options) : await stack.destroy(options);
  console.log(JSON.stringify(result.outputs, null, 2));
} catch (error) {
  if (!(error instanceof DrystoneError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await stack?.close();
}
