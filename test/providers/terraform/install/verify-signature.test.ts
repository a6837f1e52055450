import { readFileSync } from 'node:fs';
import { createMessage, generateKey, sign, type PrivateKey } from 'openpgp';
import { expect, test } from 'vitest';
import { verifySignature } from '../../../../src/providers/terraform/install/verify-signature.js';
import { expiredKey, newKey } from '../../../support/provider-registry.js';

const SIGNED = Buffer.from('checksums\n');
const CHANGED = Buffer.from('changed\n');

// openpgp cannot make DSA or SHA-1 signatures. These were made over SIGNED with `gpg --armor --detach-sign`.
const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}.asc`, import.meta.url));

async function signWith(signingKeys: PrivateKey) {
  const message = await createMessage({ binary: SIGNED });
  return Buffer.from(await sign({ message, signingKeys, detached: true, format: 'binary' }));
}

test('a DSA key is accepted, also after a key that cannot be read', async () => {
  const key = String(fixture('dsa-key'));
  expect(await verifySignature(['no key', key], SIGNED, fixture('dsa-signature'))).toEqual({ kind: 'valid' });
  expect(await verifySignature([key], CHANGED, fixture('dsa-signature'))).toEqual({ kind: 'forged' });
});

test('a SHA-1 digest is refused with the reason', async () => {
  const keys = [String(fixture('dsa-key')), String(fixture('rsa-key'))];
  expect(await verifySignature(keys, SIGNED, fixture('sha1-signature'))).toEqual({
    kind: 'unusable',
    reason: expect.stringContaining('SHA1'),
  });
});

test('an expired key vouches only for what it signed', async () => {
  const { privateKey, staleCopy } = await expiredKey();
  const signature = await signWith(privateKey);
  expect(await verifySignature([staleCopy], SIGNED, signature)).toEqual({ kind: 'expired-key' });
  expect(await verifySignature([staleCopy], CHANGED, signature)).toEqual({ kind: 'forged' });
  expect(await verifySignature([staleCopy], SIGNED, await signWith((await newKey()).privateKey))).toEqual({
    kind: 'forged',
  });
});

test('a revoked subkey is refused, even if its primary key has expired', async () => {
  const date = new Date('2020-01-01');
  const options = { userIDs: [{ name: 'Publisher' }], subkeys: [{ sign: true }], date, format: 'object' as const };
  const { privateKey } = await generateKey({ ...options, keyExpirationTime: 3600 });
  const signature = await signWith((await expiredKey(privateKey)).privateKey);
  expect(await verifySignature([privateKey.toPublic().armor()], SIGNED, signature)).toEqual({ kind: 'expired-key' });
  privateKey.subkeys[0] = await privateKey.subkeys[0]!.revoke(privateKey.keyPacket as never);
  expect(await verifySignature([privateKey.toPublic().armor()], SIGNED, signature)).toEqual({
    kind: 'unusable',
    reason: expect.stringContaining('revoked'),
  });
});
