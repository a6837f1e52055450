import { expect, test } from 'vitest';
import { proxyFor } from '../../src/cloud/proxy.js';

const PROXY = 'http://proxy.example:3128';

test.each([
  ['https://a.example.com', { HTTPS_PROXY: PROXY }, PROXY],
  ['https://a.example.com', { https_proxy: 'proxy.example:3128' }, PROXY],
  ['https://a.example.com', { HTTP_PROXY: PROXY }, undefined],
  ['http://a.example.com', { HTTP_PROXY: PROXY }, PROXY],
  ['https://127.0.0.1:4443', { HTTPS_PROXY: PROXY }, undefined],
  ['https://a.example.com', { HTTPS_PROXY: PROXY, NO_PROXY: '*' }, undefined],
  ['https://a.example.com', { HTTPS_PROXY: PROXY, NO_PROXY: 'other.org, .Example.com' }, undefined],
  ['https://a.example.com', { HTTPS_PROXY: PROXY, NO_PROXY: 'example.com:443' }, undefined],
  ['https://a.example.com', { HTTPS_PROXY: PROXY, NO_PROXY: 'example.com:8443,ample.com' }, PROXY],
])('%s with %j goes through %s', (url, env, expected) => {
  expect(proxyFor(url, env)).toBe(expected);
});
