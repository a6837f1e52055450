import { unzip } from '../../../platform/unzip.js';
import { installError } from './install-error.js';

export function unpackArchive(archive: string, folder: string, title: string, signal?: AbortSignal): Promise<void> {
  const hint = "Nothing was installed. Try another version, and tell the provider's publisher.";
  return unzip(archive, folder, {
    maxFiles: 10_000,
    maxMegabytes: 8 * 1024,
    programs: /^terraform-provider-/,
    flush: true,
    signal,
    refusal: (cause) => installError('provider-not-installed', `the archive of ${title} was refused: ${cause}`, hint),
  });
}
