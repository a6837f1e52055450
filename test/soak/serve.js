// The built server with its options as JSON, since the soak needs a shorter lease than the command line gives.
import { startServer } from '../../dist/src/server/index.js';

await startServer({ ...JSON.parse(process.argv[2]), env: process.env, log: (line) => process.stderr.write(line) });
console.log('Drystone is serving');
