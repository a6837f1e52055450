// npm run sweep:resource-manager -- [REGEX]
import { shippedNames } from '../../stdlib/providers/azure/resource-manager/catalog.js';
import { sweepResourceManager } from './resource-manager.js';

const types = shippedNames().filter((type) => new RegExp(process.argv[2] ?? '').test(type));
const failures = Object.entries(await sweepResourceManager(types));
for (const [type, failure] of failures) console.error(`${type}: ${failure}`);
console.log(`${types.length - failures.length} of ${types.length} types rehearse and then plan as unchanged`);
process.exitCode = failures.length > 0 ? 1 : 0;
