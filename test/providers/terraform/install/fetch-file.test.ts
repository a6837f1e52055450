import { expect, test } from 'vitest';
import { safeUrl } from '../../../../src/providers/terraform/install/fetch-file.js';

// These only judge addresses. Nothing is fetched.
const judge = (address: string, registry: string) => () => safeUrl(address, new URL(registry), new URL(registry)).href;

test('plain http is only for a registry on this computer', () => {
  expect(judge('/a', 'http://127.0.0.1:1')()).toBe('http://127.0.0.1:1/a');
  expect(judge('/a', 'https://registry.invalid')()).toBe('https://registry.invalid/a');
  expect(judge('/a', 'http://registry.invalid')).toThrow('not a secure address');
  expect(judge('http://127.0.0.1.invalid/a', 'http://127.0.0.1:1')).toThrow('not a secure address');
  expect(judge('http://127.0.0.1:1/a', 'https://registry.invalid')).toThrow('not a secure address');
});
