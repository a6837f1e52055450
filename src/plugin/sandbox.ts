import type { Json } from '../core/value.js';

/**
 * All that an emulator remembers. Drystone keeps it on disk, encrypted once the stack has secrets, and may reload it
 * between requests, so an emulator keeps no copy of its own. A change is on disk before the reply is sent.
 */
export interface SandboxStorage {
  get(key: string): Json | undefined;
  set(key: string, value: Json): void;
  delete(key: string): void;
  /** The keys that start with `prefix`, sorted. */
  keys(prefix: string): string[];
}

export interface SandboxRequest {
  readonly method: string;
  /** Its origin is the emulator's own address. */
  readonly url: URL;
  /** The path as it was sent, before `.` and `..` were resolved or anything was decoded. */
  readonly rawPath: string;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Uint8Array;
}

export interface SandboxResponse {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
}

/** A stand-in for a service. Drystone serves it over HTTP on loopback, inside its own process. */
export interface Emulator {
  handle(request: SandboxRequest, storage: SandboxStorage): SandboxResponse | Promise<SandboxResponse>;
  /** The service's way of saying "slow down" to this request, for tests that inject throttling. */
  throttle?(request: SandboxRequest): SandboxResponse;
}
