import type { Login } from '../cloud/team/address.js';
import { error, Failure } from '../core/diagnostic.js';
import type { WrappedKey } from './envelope.js';
import type { ServiceKind } from './key-source.js';

export interface DataKey {
  readonly material: Uint8Array;
  readonly wrapped: WrappedKey;
}

/** One key in a cloud's key service. Each method is one request, and throws a `Failure` that says what to do. */
export interface KeyService {
  newDataKey(): Promise<DataKey>;
  unwrap(wrapped: WrappedKey): Promise<Uint8Array>;
}

/** Who asks a team server for a key. */
export interface KeyUser {
  readonly stack: string;
  readonly login?: Login | undefined;
}

export const DATA_KEY_BYTES = 32;
export const REQUEST_TIMEOUT_MS = 30_000;

export function otherKey(kind: ServiceKind, { name }: WrappedKey): Failure {
  const address = kind === 'server' ? `https://SERVER/${name.split('/')[0]}` : `${kind}://${name}`;
  return new Failure(
    error('wrong-key', `a secret was encrypted with ${address}, which is not the key that this stack uses`, {
      hint: `If a teammate has changed the key, get their stack file. If you have, set secrets back to ${address}, and change it with drystone secrets rotate. A sandbox uses no key service, so there set the value again with drystone config set.`,
    }),
  );
}
