import { expect, test, vi } from 'vitest';
import { BUCKET, DATASET, openGcp } from './open-gcp.js';

const loaded = vi.hoisted((): string[] => []);
vi.mock('@google-cloud/bigquery', (original) => (loaded.push('bigquery'), original()));
vi.mock('@google-cloud/storage', (original) => (loaded.push('storage'), original()));
vi.mock('google-auth-library', (original) => (loaded.push('auth'), original()));

test('an SDK loads only when a type of its service is used', async () => {
  const { harness } = await openGcp();
  await harness.plan(DATASET, {});
  await harness.plan(BUCKET, {});
  expect(loaded).toEqual([]);
  await harness.create(DATASET, { location: 'EU', description: 'Copied nightly' });
  expect(loaded).toEqual(['bigquery']);
  await harness.create(BUCKET, {});
  expect(loaded).toEqual(['bigquery', 'storage']);
});
