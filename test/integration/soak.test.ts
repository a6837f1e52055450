import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { memoryStorage } from '../../src/providers/memory-storage.js';
import { cloudFaults } from '../soak/program.js';
import { condaEnvironment } from '../support/conda.js';

beforeAll(() => condaEnvironment().then(() => undefined));

test('a short soak leaves no orphan, duplicate or stale lock', { timeout: 900_000 }, async () => {
  const script = fileURLToPath(new URL('../soak/soak.js', import.meta.url));
  const { results } = JSON.parse((await promisify(execFile)(process.execPath, [script, '--kills', '8'])).stdout);
  expect(results).toMatchObject(['local', 's3'].map((store) => ({ store, faults: [] })));
  for (const { kills } of results) expect(kills.create + kills.update + kills.replace + kills.destroy).toBe(4);
});

test("the soak's check notices what it looks for", () => {
  const cloud = memoryStorage();
  for (const name of ['known', 'lost']) cloud.set(`s3/buckets/${name}`, {});
  const tracked = ['known', 'gone'].map((id) => ({ type: 'aws:s3:Bucket', id }));
  expect(cloudFaults(cloud, { version: 1, generation: 1 }, tracked)).toEqual(
    expect.arrayContaining([
      'orphan: aws:s3:Bucket lost',
      'tracked but gone: aws:s3:Bucket gone',
      'duplicate or missing: aws:s3:Bucket known, lost',
      'out of date: s3/buckets/known',
    ]),
  );
});
