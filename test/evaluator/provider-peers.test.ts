import { expect, test } from 'vitest';
import { peersOf } from '../../src/evaluator/provider-peers.js';

const declared = (sources: Record<string, string>) =>
  Object.entries(sources).map(([name, source]) => ({ name, source, block: undefined, provider: undefined }));

test("the peers are the providers of the same cloud, or only the one that has the cloud's name", () => {
  const others = { us: 'terraform:hashicorp/aws', main: 'aws', google: 'terraform:hashicorp/google' };
  const ids = (sources: Record<string, string>) => peersOf('aws', declared(sources)).map(({ id }) => id);
  expect(ids(others)).toEqual(['provider:us', 'provider:main']);
  expect(ids({ ...others, aws: 'terraform:hashicorp/aws' })).toEqual(['provider:aws']);
  expect(peersOf('random', declared({ random: 'terraform:hashicorp/random' }))).toEqual([]);
});

test.each([
  ['aws', 'aws', { default_tags: [{ tags: { a: 'b' } }] }, { defaults: { defaultTags: { a: 'b' } } }],
  ['aws', 'aws', { default_tags: { tags: {} }, profile: 'shop' }, { signIn: { profile: 'shop' } }],
  ['gcp', 'google-beta', { project: 'shop', region: 'us-east1' }, { place: { project: 'shop' } }],
  ['gcp', 'google', { default_labels: { a: 'b' } }, { defaults: { defaultLabels: { a: 'b' } } }],
  ['azure', 'azurerm', { subscription_id: '1' }, { place: { subscription: '1' } }],
])('%s reads the settings of hashicorp/%s: %j', (source, name, config, expected) => {
  const [peer] = peersOf(source, declared({ it: `terraform:hashicorp/${name}` }));
  expect(peer?.settingsIn(config)).toEqual({ place: {}, signIn: {}, defaults: {}, ...expected });
});

test('the role of a built-in provider under another name is one of its sign-in settings', () => {
  const assumeRole = { roleArn: 'arn:aws:iam::222222222222:role/deploy' };
  const [peer] = peersOf('aws', declared({ main: 'aws' }));
  expect(peer?.settingsIn({ assumeRole }).signIn).toEqual({ assumeRole });
});
