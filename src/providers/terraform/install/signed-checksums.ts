import { mappingOf } from '../../../core/value.js';
import { fetchDocument, missingFile, type Client } from './fetch-file.js';
import { checksumMismatch, installError } from './install-error.js';
import type { Checksums } from './lock-file.js';
import { parseArchiveName, PLATFORM } from './provider-source.js';
import type { Release } from './registry.js';
import type { Search } from './request.js';

async function isSignedBy(armoredKey: string, sums: Buffer, signed: Buffer): Promise<boolean> {
  const { createMessage, readKeys, readSignature, verify } = await import('openpgp');
  try {
    const text = signed.toString();
    await verify({
      message: await createMessage({ binary: sums }),
      signature: await (text.startsWith('-----')
        ? readSignature({ armoredSignature: text })
        : readSignature({ binarySignature: signed })),
      verificationKeys: await readKeys({ armoredKeys: armoredKey }),
      expectSigned: true,
      // A key whose life has been extended carries a self-signature that is newer than the releases it signed.
      config: { allowInsecureVerificationWithReformattedKeys: true },
    });
    return true;
  } catch {
    return false;
  }
}

async function fetchSigned({ source, env, progress }: Search, release: Release, client: Client): Promise<Buffer> {
  const fetchWhole = async (url: URL): Promise<Buffer> =>
    (await fetchDocument(url, client)) ?? Promise.reject(missingFile(url));
  const sums = await fetchWhole(release.sums);
  if (release.signing) {
    const signature = await fetchWhole(release.signing.signature);
    for (const key of release.signing.keys) if (await isSignedBy(key, sums, signature)) return sums;
    const message = `the checksums of ${source.text} are not signed by its publisher's key`;
    const hint =
      'Someone may have changed them, so nothing was installed. Try another version, and tell the publisher.';
    throw installError('checksum-mismatch', message, hint);
  }
  if (
    !env['DRYSTONE_UNSIGNED_PROVIDERS']
      ?.toLowerCase()
      .split(/[\s,]+/)
      .includes(source.text)
  ) {
    const message = `the registry has no key to check the signature of ${source.text} with`;
    const hint = `To install it all the same, set DRYSTONE_UNSIGNED_PROVIDERS=${source.text} and try again.`;
    throw installError('checksum-mismatch', message, hint);
  }
  progress?.(`The signature of ${source.text} is not checked, because the registry has no key for it.`);
  return sums;
}

/** The checksums of a release's archives for all platforms, as its publisher signed them. */
export async function signedChecksums(
  search: Search,
  version: string,
  release: Release,
  client: Client,
): Promise<Checksums> {
  const { source } = search;
  const lines = (await fetchSigned(search, release, client)).toString().matchAll(/^([\da-f]{64}) [ *]?(\S+)\r?$/gim);
  const checksums = mappingOf(
    [...lines].flatMap(([, sum = '', file = '']) => {
      // The signed name ties a checksum to this version, so an older release cannot be passed off as it.
      const archive = parseArchiveName(source, file);
      return archive?.version === version ? [[archive.platform, sum.toLowerCase()] as const] : [];
    }),
  );
  if (checksums[PLATFORM] === release.checksum) return checksums;
  throw checksumMismatch(release.filename, 'its publisher signed', 'Try another version, and tell the publisher.');
}
