import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { invalid, Refusal } from '../http/refusal.js';
import type { Server } from '../server.js';

/** N = 2^15, r = 8 and p = 3 is one of OWASP's settings for scrypt. It takes 32 MB. */
const COST = 15;
const FORMAT = 'scrypt1';
const KEY_BYTES = 32;
const SHORTEST = 12;
const MOST_WAITING = 40;

let queue: Promise<unknown> = Promise.resolve();
let waiting = 0;

/** One at a time, so that a burst of sign-ins takes neither all the memory nor all of Node's threads. */
async function derive(password: string, salt: string, cost: number): Promise<Buffer> {
  if (waiting >= MOST_WAITING) {
    throw new Refusal(429, 'busy', 'too many people are signing in at once', 'Try again in a minute.');
  }
  const options = { N: 2 ** cost, r: 8, p: 3, maxmem: 2 ** 28 };
  const work = (): Promise<Buffer> =>
    new Promise((resolve, reject) => {
      // Keyboards differ in how they write a letter with an accent.
      const text = password.normalize('NFKC');
      scrypt(text, salt, KEY_BYTES, options, (thrown, key) => (thrown ? reject(thrown) : resolve(key)));
    });
  waiting++;
  const result = queue.then(work, work).finally(() => waiting--);
  queue = result;
  return result;
}

export async function hashPassword({ options }: Server, password: string): Promise<string> {
  if (password.length < SHORTEST) {
    throw invalid(`a password needs at least ${SHORTEST} characters`, 'A few unrelated words make a good one.');
  }
  const [cost, salt] = [options.passwordCost ?? COST, randomBytes(16).toString('base64url')];
  return [FORMAT, cost, salt, (await derive(password, salt, cost)).toString('base64url')].join('.');
}

/** It takes as long without a hash, so that the time does not tell which names exist. */
export async function isPassword({ options }: Server, password: string, hash?: string | null): Promise<boolean> {
  const [format, cost = options.passwordCost ?? COST, salt = '', key = ''] = hash?.split('.') ?? [];
  const derived = await derive(password, salt, Number(cost));
  return format === FORMAT && timingSafeEqual(derived, Buffer.from(key, 'base64url'));
}
