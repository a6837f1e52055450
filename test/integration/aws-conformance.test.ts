import { afterAll, beforeAll, test } from 'vitest';
import { conformanceCases } from '../../src/testing/index.js';
import aws from '../../stdlib/providers/aws/index.js';
import { FIXTURES, samples } from '../stdlib/aws/samples.js';
import { startMoto } from '../support/moto.js';

let moto: Awaited<ReturnType<typeof startMoto>>;
beforeAll(async () => {
  moto = await startMoto();
});
afterAll(() => moto?.stop());

/** Changes that moto gets wrong. The sandbox's run of the suite has them. */
const BEYOND_MOTO = [
  // It never lets a table have a second stream.
  "dynamodb:Table: a stream's view",
  // It gives an empty value back as "None".
  's3:Bucket: a tag without a value',
  // It ignores the empty description that removes one.
  'secretsmanager:Secret: a first description',
];

const forMoto = samples.map((sample) => ({
  ...sample,
  changes: sample.changes?.filter(({ name }) => !BEYOND_MOTO.includes(`${sample.type}: ${name}`)),
}));
const options = () => ({ name: 'aws', dir: FIXTURES, endpoint: moto.url, config: { region: 'eu-west-1' } });
for (const { name, run } of conformanceCases(aws, forMoto, options)) test(name, run);
