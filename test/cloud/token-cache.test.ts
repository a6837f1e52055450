import { expect, test, vi } from 'vitest';
import { cachedToken, SignInError, signInUnreachable } from '../../src/cloud/token-cache.js';
import { movableClock } from './mock-behind-proxy.js';

vi.mock('node:timers/promises', () => ({ setTimeout: () => Promise.resolve() }));

const UNREACHABLE = signInUnreachable('the cloud', 'ECONNRESET');
const MISSING = new SignInError('missing', 'none were found', 'Sign in.');
const REFUSED = new SignInError('refused', 'they have expired', 'Sign in.');

function setUp() {
  let issued = 0;
  const request = vi.fn(async () => ({ value: ++issued, expiresAt: Date.now() + 3_600_000 }));
  return { request, token: cachedToken(request), skip: movableClock() };
}

test('a token is kept until shortly before it expires, and callers share its renewal', async () => {
  const { token, skip } = setUp();
  await token();
  skip(56);
  expect(await token()).toBe(1);
  skip(2);
  expect(await Promise.all([token(), token(), token()])).toEqual([2, 2, 2]);
});

test.each([UNREACHABLE, MISSING])('after "%s" the old token is used while it lasts', async (failure) => {
  const { request, token, skip } = setUp();
  await token();
  skip(58);
  request.mockRejectedValueOnce(failure);
  expect(await token()).toBe(1);
  skip(2);
  request.mockRejectedValueOnce(failure);
  expect(await token()).toBe(2);
});

test.each([
  [UNREACHABLE, 6],
  [MISSING, 1],
  [REFUSED, 1],
])('a first sign-in that fails with "%s" is tried %i times, and not remembered', async (failure, tries) => {
  const { request, token } = setUp();
  request.mockRejectedValue(failure);
  await expect(token()).rejects.toBe(failure);
  expect(request).toHaveBeenCalledTimes(tries);
  request.mockReset();
  expect(await token()).toBe(1);
});
