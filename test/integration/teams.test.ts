// One project reads another's outputs from a store on moto, with nothing but the store's address.
import { expect, onTestFinished, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { tempFolder } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';
import { s3Place } from './stores/places.js';

test('plain outputs come from S3 without the key, and history names the AWS caller', async () => {
  const place = await s3Place();
  onTestFinished(() => place.stop());
  const state = place.setting();
  const env = { ...place.env, HOME: tempFolder(), AWS_EC2_METADATA_DISABLED: 'true' };
  const theirs = { ...env, DRYSTONE_PASSPHRASE: 'the network team knows this' };
  const network = await openStack({
    dir: tempFolder(),
    stack: 'prod',
    env: theirs,
    program: {
      name: 'network',
      state,
      providers: { aws: { config: { region: 'us-east-1', endpoint: place.url } } },
      resources: { logs: { type: 'aws:s3:Bucket', properties: { name: 'network-logs' } } },
      outputs: { bucket: '${logs.name}', token: "${$secret('planted-token')}" },
    },
  });
  await network.up();
  expect((await network.history())[0]?.identities).toEqual([expect.stringMatching(/^arn:aws:(sts|iam)::\d{12}:/)]);

  const read = async (output: string, given: typeof env) => {
    const lookups = { net: { type: 'core:Stack', properties: { stack: 'prod', state } } };
    const program = { name: 'app', lookups, outputs: { it: `\${net.outputs.${output}}` } };
    return (await (await openStack({ dir: tempFolder(), env: given, program })).up()).outputs.it;
  };
  expect(await read('bucket', env)).toBe('network-logs');
  expect(codesOf(await failure(read('token', env)))).toEqual(['no-key']);
  expect(await read('token', theirs)).toBe('[secret]');
});
