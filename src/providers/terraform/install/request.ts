import type { Environment } from '../../../core/environment.js';
import type { Access } from '../../../plugin/plugin-loader.js';
import type { LockEntry } from './lock-file.js';
import type { ProviderSource } from './provider-source.js';

export interface LocateRequest {
  /** NAMESPACE/NAME or HOST/NAMESPACE/NAME. */
  readonly source: string;
  /** A version, or a constraint such as `~> 6.0`. Any version if left out. */
  readonly constraint?: string | undefined;
  /** The project's folder. */
  readonly dir: string;
  readonly env: Environment;
  readonly signal?: AbortSignal | undefined;
  /** Receives messages for the user. A download sends one for each percent, with `fraction` from 0 to 1. */
  readonly progress?: ((message: string, fraction?: number) => void) | undefined;
  /** Takes the newest version that fits, even if another is locked. */
  readonly upgrade?: boolean | undefined;
  /** Receives the new lock entry, which the caller then writes. Only with this is a provider from a mirror locked. */
  readonly onLock?: ((source: string, entry: LockEntry) => void) | undefined;
  /** The user has asked for this provider, so a build from the other registry may be locked beside the locked one. */
  readonly lockOtherBuilds?: boolean | undefined;
  readonly access?: Access | undefined;
}

export interface LocatedProvider {
  readonly binary: string;
  readonly version: string;
  /** An opaque text that changes whenever the binary does. */
  readonly cacheKey: string;
}

/** A request whose source and constraint are parsed, together with its entry in the lock file. */
export interface ResolvedRequest extends Omit<LocateRequest, 'source'> {
  readonly source: ProviderSource;
  readonly locked: LockEntry | undefined;
  /** The locked version, if it must be used. Undefined for an upgrade, or if it no longer fits the constraint. */
  readonly pinned: string | undefined;
  readonly fits: (version: string) => boolean;
}

export interface Installed extends LocatedProvider {
  /** The entry that the lock file should have. Undefined if the lock file is to be left alone. */
  readonly entry?: LockEntry | undefined;
}
