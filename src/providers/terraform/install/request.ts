import type { LockEntry } from './lock-file.js';
import type { ProviderSource } from './provider-source.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface LocateRequest {
  /** NAMESPACE/NAME or HOST/NAMESPACE/NAME. */
  readonly source: string;
  /** A version, or a constraint such as `~> 6.0`. Any version if left out. */
  readonly constraint?: string | undefined;
  /** The project's folder. */
  readonly dir: string;
  readonly env: Environment;
  readonly signal?: AbortSignal | undefined;
  /** `fraction` comes with each further percent of a download. */
  readonly progress?: ((message: string, fraction?: number) => void) | undefined;
  /** Takes the newest version that fits, even if another is locked. */
  readonly upgrade?: boolean | undefined;
  /** Given this, the lock file is left for the caller to write, and a mirror's provider gets an entry too. */
  readonly onLock?: ((source: string, entry: LockEntry) => void) | undefined;
}

export interface LocatedProvider {
  readonly binary: string;
  readonly version: string;
  /** Differs whenever the binary does. Any text. */
  readonly cacheKey: string;
}

/** A request that has been checked, with what the lock file says about it. */
export interface Search extends Omit<LocateRequest, 'source'> {
  readonly source: ProviderSource;
  readonly locked: LockEntry | undefined;
  /** The locked version, unless another may be chosen. */
  readonly pinned: string | undefined;
  readonly fits: (version: string) => boolean;
}

export interface Installed extends LocatedProvider {
  /** What the lock file should say, if it is to be written. */
  readonly entry?: LockEntry | undefined;
}
