import { createHash } from 'node:crypto';

/**
 * The key of a new object, and so its generated name, as a function of a seed. Plans with the same seed then show the
 * same names. A seed must not outlive an apply: a replacement needs another key.
 */
export function seededKey(seed: string, address: string): string {
  return createHash('sha256').update(`${seed} ${address}`).digest('hex').slice(0, 20);
}
