/**
 * How a server shows that it issued a token, before the token is sent to it. The server keeps each token's hash, and
 * signs the client's challenge with it. The address is signed too, so another server cannot pass the challenge on.
 */
import { createHash, createHmac } from 'node:crypto';

export const PROOF_URL = '/api/proof';
/** How much of the hash names the token. The rest stays secret. */
export const PROOF_ID_LENGTH = 16;

export interface Challenge {
  readonly id: string;
  /** The address that the client takes for the server's. */
  readonly origin: string;
  readonly nonce: string;
}

export const tokenHash = (token: string): string => createHash('sha256').update(token).digest('hex');

export const proofOf = (hash: string, { origin, nonce }: Challenge): string =>
  createHmac('sha256', hash).update(`${origin}\n${nonce}`).digest('hex');
