import { messageOf } from '../../../core/diagnostic.js';

/** `forged`: none of the keys signed these bytes. `unusable`: the library cannot or will not judge the signature. */
export type SignatureCheck =
  { readonly kind: 'valid' | 'expired-key' | 'forged' } | { readonly kind: 'unusable'; readonly reason: string };

const FORGED = /Could not find signing key|Signed digest did not match|Signature verification failed/;
const EXPIRED_KEY = /(Primary key|Subkey) is expired/;
const BEST_FIRST: readonly SignatureCheck['kind'][] = ['valid', 'expired-key', 'unusable', 'forged'];

async function verifyWithKey(armoredKey: string, data: Buffer, detached: Buffer): Promise<SignatureCheck> {
  const openpgp = await import('openpgp');
  const config = {
    ...openpgp.config,
    // When a key's expiry is extended, its new self-signature is later than the releases that it signed.
    allowInsecureVerificationWithReformattedKeys: true,
    // The library rejects DSA too by default, but the registries accept it from publishers.
    rejectPublicKeyAlgorithms: new Set([openpgp.enums.publicKey.elgamal]),
  };
  const text = detached.toString();
  const signature = await (text.startsWith('-----')
    ? openpgp.readSignature({ armoredSignature: text })
    : openpgp.readSignature({ binarySignature: detached }));
  const verificationKeys = await openpgp.readKeys({ armoredKeys: armoredKey });
  const message = await openpgp.createMessage({ binary: data });
  try {
    await openpgp.verify({ message, signature, verificationKeys, expectSigned: true, config });
    return { kind: 'valid' };
  } catch (thrown) {
    if (!EXPIRED_KEY.test(messageOf(thrown))) throw thrown;
    // The library looks at the key only after the signature has matched, and stops at the expiry.
    // Asking again with no date runs the checks that are left, such as whether the subkey is revoked.
    for (const keyId of signature.getSigningKeyIDs()) {
      const signer = verificationKeys.find((key) => key.getKeys(keyId).length > 0);
      await signer?.getSigningKey(keyId, null, undefined, config);
    }
    return { kind: 'expired-key' };
  }
}

/** Checks a detached OpenPGP signature against each key, and returns the best result. */
export async function verifySignature(
  armoredKeys: readonly string[],
  data: Buffer,
  signature: Buffer,
): Promise<SignatureCheck> {
  const checks = await Promise.all(
    armoredKeys.map((key) =>
      verifyWithKey(key, data, signature).catch((thrown: unknown): SignatureCheck => {
        const reason = messageOf(thrown);
        return FORGED.test(reason) ? { kind: 'forged' } : { kind: 'unusable', reason };
      }),
    ),
  );
  const [best] = checks.sort((a, b) => BEST_FIRST.indexOf(a.kind) - BEST_FIRST.indexOf(b.kind));
  return best ?? { kind: 'forged' };
}
