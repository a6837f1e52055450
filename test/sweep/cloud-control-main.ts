// npm run sweep:cloud-control -- [REGEX]
import { shippedTypes, sweepCloudControl } from './cloud-control.js';

const types = shippedTypes().filter((type) => new RegExp(process.argv[2] ?? '').test(type));
const failures = Object.entries(await sweepCloudControl(types));
for (const [type, failure] of failures) console.error(`${type}: ${failure}`);
console.log(`${types.length - failures.length} of ${types.length} types rehearse and then plan as unchanged`);
process.exitCode = failures.length > 0 ? 1 : 0;
