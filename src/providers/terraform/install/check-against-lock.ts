/**
 * The two public registries serve different builds of some providers, because OpenTofu builds `hashicorp/*` itself.
 * So the lock file keeps checksums by host, and a build is compared with those of its own host first.
 */
import { entriesOf, fieldOf } from '../../../core/value.js';
import { differsFromLock, installError } from './install-error.js';
import { LOCK_FILE, type Checksums, type HostChecksums, type LockEntry } from './lock-file.js';
import { PLATFORM } from './provider-source.js';
import type { ResolvedRequest } from './request.js';

export interface Candidate {
  /** How messages name it. */
  readonly title: string;
  readonly version: string;
  /** The registry that it comes from, directly or through a mirror. */
  readonly host: string;
  /** The checksums of its archives. Empty for a program that a mirror holds unpacked. */
  readonly archives: Checksums;
  /** The checksum of the unpacked program. It is only asked for if the lock file has none for the archive. */
  readonly programChecksum: () => Promise<string>;
}

/** What the lock file has for this version, by host. */
export function lockedChecksums({ source, locked }: ResolvedRequest, version: string): Map<string, HostChecksums> {
  if (locked?.version !== version) return new Map();
  const { archives, programs, hosts } = locked;
  return new Map([[source.host, { archives, programs }], ...Object.entries(hosts)]);
}

/** The locked checksums of this version's archive for this platform, from any host. */
export function lockedArchives(request: ResolvedRequest, version: string): string[] {
  return [...lockedChecksums(request, version).values()].flatMap(({ archives }) => archives[PLATFORM] ?? []);
}

async function compare(candidate: Candidate, locked: HostChecksums): Promise<'same' | 'different' | 'not-locked'> {
  const { archives } = candidate;
  if (entriesOf(locked.archives).some(([platform, sum]) => (fieldOf(archives, platform) ?? sum) !== sum)) {
    return 'different';
  }
  if (archives[PLATFORM] && locked.archives[PLATFORM]) return 'same';
  const program = locked.programs[PLATFORM];
  if (!program) return 'not-locked';
  return program === (await candidate.programChecksum()) ? 'same' : 'different';
}

/** Throws if the lock file rules the build out. Otherwise returns the host under which its checksums belong. */
export async function checkAgainstLock(request: ResolvedRequest, candidate: Candidate): Promise<string> {
  const { source, lockOtherBuilds, progress } = request;
  const { title, version, host } = candidate;
  const locked = lockedChecksums(request, version);
  const own = locked.get(host);
  const result = own && (await compare(candidate, own));
  if (result === 'different') throw differsFromLock(title, source.text);
  if (result === 'same') return host;

  locked.delete(host);
  for (const [otherHost, checksums] of locked) {
    const other = await compare(candidate, checksums);
    // Most providers are the same on both hosts, and a lock file of format 1 does not say which one it was made from.
    if (other === 'same') return otherHost;
    if (other === 'not-locked') continue;
    // To accept this silently would let anyone get past the lock by moving a file to the other host's folder.
    if (!lockOtherBuilds) {
      const message = `${title} is a build from ${host}, and ${LOCK_FILE} records a different build`;
      const hint = `The two public registries build some providers separately. If you trust this build, lock it too with: drystone provider add ${source.text}`;
      throw installError('checksum-mismatch', message, hint);
    }
    progress?.(`The build of ${source.text} ${version} from ${host} differs from the locked one, and is locked too.`);
  }
  return host;
}

/** The lock entry for this version, with these checksums added. A checksum that is locked already is kept. */
export function entryWith(
  request: ResolvedRequest,
  version: string,
  additions: Iterable<readonly [host: string, checksums: Partial<HostChecksums>]>,
): LockEntry {
  const byHost = lockedChecksums(request, version);
  for (const [host, { archives, programs }] of additions) {
    const known = byHost.get(host);
    byHost.set(host, { archives: { ...archives, ...known?.archives }, programs: { ...programs, ...known?.programs } });
  }
  const { [request.source.host]: own = { archives: {}, programs: {} }, ...hosts } = Object.fromEntries(byHost);
  return { version, ...own, hosts };
}
