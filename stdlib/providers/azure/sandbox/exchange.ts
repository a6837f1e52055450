import type { SandboxRequest, SandboxStorage } from '../../../../src/plugin/index.js';

/** One request that has passed the checks common to all. */
export interface Exchange {
  readonly request: SandboxRequest;
  readonly storage: SandboxStorage;
  /** In lower case. */
  readonly subscription: string;
  /** The request is for an API version whose fields the emulator does not all know. */
  readonly isOtherVersion?: boolean;
}
