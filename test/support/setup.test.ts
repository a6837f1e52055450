import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { expect, test } from 'vitest';

const { isLoopback, hostOf } = createRequire(import.meta.url)('./loopback-only.cjs');

test('the socket guard tells loopback from the rest', () => {
  expect(['127.0.0.1', 'localhost', '::1'].every(isLoopback)).toBe(true);
  expect(['example.invalid', '127.example.invalid', '1.127.0.0.1', '192.0.2.1'].some(isLoopback)).toBe(false);
  expect([hostOf([[{ host: 'a', port: 1 }]]), hostOf([1, 'b']), hostOf([{ path: '/socket' }])]).toEqual([
    'a',
    'b',
    'localhost',
  ]);
});

test('the home folder is empty, and child processes get the guard', () => {
  expect(readdirSync(homedir())).toEqual([]);
  expect(process.env.NODE_OPTIONS).toContain('loopback-only.cjs');
});
