import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../src/core/diagnostic.js';
import { parseKeySource } from '../../src/secrets/key-source.js';
import { Keyring } from '../../src/secrets/keyring.js';
import { tempFolder } from '../support/folder.js';

const SAMPLES = {
  passphrase: 'v1.passphrase.2h7oYxjq8kBChEHZKjQPiQ.dAMPH4W3.GiGk93fjdYD0xbxpvingSzZFJ0R6DJ6b6rd7FPiuxKiCWvzS',
  keyfile: 'v1.keyfile.2WrBjqVsgPO4ZdN1uA5t_g.oXODCMxd.Eb-tZAuRFgTpZwnXIaEpCtBQyI4XAK9Uc-Uyd1JR9HWXeDDK',
};

const keyring = (env: Record<string, string>) => new Keyring({ source: undefined, env, onNewKeyFile() {} });
const withKeyFile = (letter = 'A') =>
  keyring({ DRYSTONE_KEY_FILE: join(tempFolder({ key: `drystone-key-v1 ${letter.repeat(43)}\n` }), 'key') });

function refusal(work: () => unknown) {
  try {
    work();
  } catch (thrown) {
    if (thrown instanceof Failure) return thrown.diagnostics[0]!;
    throw thrown;
  }
  throw new Error('It should have failed');
}

test('the stored samples of version 1 open, however the accent of a passphrase was typed', () => {
  expect(withKeyFile().decrypt(SAMPLES.keyfile)).toBe('"sample"');
  expect(keyring({ DRYSTONE_PASSPHRASE: 'cafe\u0301 au lait' }).decrypt(SAMPLES.passphrase)).toBe('"sample"');
});

test('any text comes back, and never encrypts the same way twice', () => {
  const keys = withKeyFile();
  const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
    expect(keys.decrypt(keys.encrypt(text))).toBe(text);
    expect(keys.encrypt(text)).not.toBe(keys.encrypt(text));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('a change or a cut at any character is refused', () => {
  const [keys, text] = [withKeyFile(), SAMPLES.keyfile];
  for (let at = 0; at < text.length; at++) {
    const changed = text.slice(0, at) + (text[at] === 'A' ? 'B' : 'A') + text.slice(at + 1);
    expect(refusal(() => keys.decrypt(changed)).code).toMatch(/^(damaged-secret|wrong-key)$/);
    expect(refusal(() => keys.decrypt(text.slice(0, at))).code).toBe('damaged-secret');
  }
});

test('another key, no key and a later version are told apart', () => {
  expect(refusal(() => withKeyFile('Q').decrypt(SAMPLES.keyfile)).code).toBe('wrong-key');
  expect(refusal(() => keyring({ HOME: tempFolder() }).decrypt(SAMPLES.keyfile)).code).toBe('no-key');
  expect(refusal(() => keyring({}).decrypt(SAMPLES.passphrase)).code).toBe('no-key');
  expect(refusal(() => keyring({}).decrypt('v2.anything')).code).toBe('newer-format');
});

test.each([
  ['Passphrase', { kind: 'passphrase' }],
  ['awskms://alias/shop?region=eu-west-1&profile=ops', { key: 'alias/shop', region: 'eu-west-1', profile: 'ops' }],
  ['awskms://1234abcd-12ab-34cd-56ef-1234567890ab', { kind: 'awskms' }],
  ['awskms:///arn:aws:kms:eu-west-1:123456789012:alias/shop', { key: 'arn:aws:kms:eu-west-1:123456789012:alias/shop' }],
  ['azurekeyvault://team.vault.azure.net/keys/shop/', { key: 'team.vault.azure.net/keys/shop' }],
  [
    'gcpkms://projects/p/locations/global/keyRings/r/cryptoKeys/k?endpoint=http://127.0.0.1:1/',
    { endpoint: 'http://127.0.0.1:1' },
  ],
])('%s is a source of keys', (text, expected) => {
  expect(parseKeySource(text)).toMatchObject(expected);
});

test.each([
  'my-own-hunter2',
  'constructor://x',
  'awskms://shop',
  'awskms://alias/shop?region=example.com/',
  'awskms://alias/shop?regoin=eu-west-1',
  'awskms://alias/shop?endpoint=https://example.com',
  'awskms://alias/shop?endpoint=http://127.0.0.1.example.com',
  'awskms://alias/shop?endpoint=http://127.0.0.1@example.com',
  'azurekeyvault://example.com/keys/shop',
  'azurekeyvault://team.vault.azure.net.example.com/keys/shop',
  'azurekeyvault://example.com#.vault.azure.net/keys/shop',
  'azurekeyvault://team.vault.azure.net/keys/../secrets',
  'gcpkms://projects/../locations/global/keyRings/r/cryptoKeys/k',
])('%s is refused, and not quoted', (text) => {
  const found = refusal(() => parseKeySource(text));
  expect(found).toMatchObject({ code: 'unsupported-setting', concealed: true });
  expect(JSON.stringify(found)).not.toMatch(/hunter2|example\.com/);
});
