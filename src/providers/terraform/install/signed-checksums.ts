import { mappingOf } from '../../../core/value.js';
import { lockedArchives } from './check-against-lock.js';
import { fetchDocument, missingFile, type RegistryClient } from './fetch-file.js';
import { checksumMismatch, installError } from './install-error.js';
import type { Checksums } from './lock-file.js';
import { parseArchiveName, PLATFORM } from './provider-source.js';
import type { Release } from './registry.js';
import type { ResolvedRequest } from './request.js';
import { verifySignature } from './verify-signature.js';

async function checkSignature(
  { source, progress }: ResolvedRequest,
  keys: readonly string[],
  sums: Buffer,
  signature: Buffer,
): Promise<void> {
  const check = await verifySignature(keys, sums, signature);
  switch (check.kind) {
    case 'valid':
      return;
    case 'expired-key':
      progress?.(
        `Warning: the signature of ${source.text} is correct, but the registry's copy of its key has expired.`,
      );
      return;
    case 'unusable': {
      const message = `the signature of ${source.text} cannot be checked: ${check.reason}`;
      const hint =
        'Nothing was installed. Try another version, and tell the publisher. To use a copy that you trust, set DRYSTONE_PROVIDER_MIRROR.';
      throw installError('checksum-mismatch', message, hint);
    }
    case 'forged': {
      const message = `the checksums of ${source.text} are not signed by its publisher's key`;
      const hint =
        'Someone may have changed them, so nothing was installed. Try another version, and tell the publisher.';
      throw installError('checksum-mismatch', message, hint);
    }
  }
}

function checkUnsignedIsAllowed({ source, env, progress }: ResolvedRequest): void {
  const allowed = (env['DRYSTONE_UNSIGNED_PROVIDERS'] ?? '').toLowerCase().split(/[\s,]+/);
  if (!allowed.includes(source.text)) {
    const message = `the registry has no key to check the signature of ${source.text} with`;
    const hint = `To install it anyway, set DRYSTONE_UNSIGNED_PROVIDERS=${source.text} and try again.`;
    throw installError('checksum-mismatch', message, hint);
  }
  progress?.(`The signature of ${source.text} is not checked, because the registry has no key for it.`);
}

/** Returns the checksums of a release's archives for all platforms, as its publisher signed them. */
export async function signedChecksums(
  request: ResolvedRequest,
  version: string,
  release: Release,
  client: RegistryClient,
): Promise<Checksums> {
  const { source } = request;
  const { signing } = release;
  // The lock file vouches for this archive, but not for the other lines of an unsigned list.
  if (!signing && lockedArchives(request, version).includes(release.checksum)) return { [PLATFORM]: release.checksum };

  const fetchRequired = async (url: URL): Promise<Buffer> =>
    (await fetchDocument(url, client)) ?? Promise.reject(missingFile(url));
  const sums = await fetchRequired(release.sums);
  if (signing) await checkSignature(request, signing.keys, sums, await fetchRequired(signing.signature));
  else checkUnsignedIsAllowed(request);

  const lines = sums.toString().matchAll(/^([\da-f]{64}) [ *]?(\S+)\r?$/gim);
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
