// The whole guide, with the real aws provider.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../src/index.js';
import { follow, followWithoutProd, guide } from '../support/guide.js';
import { startMoto } from '../support/moto.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

const PATIENCE = { timeout: 400_000 };

test('every step does what it says, with moto as the cloud of prod', PATIENCE, async () => {
  const moto = await startMoto();
  onTestFinished(moto.stop);
  await fence.admit(moto.url);
  const { dir, transcript } = await follow(guide, moto.url, fence.env);

  expect(transcript).toContain('arn:aws:sns:us-east-1:123456789012:shop-prod-news');
  const stacks = await (await openProject({ dir, env: fence.env })).listStacks();
  expect(stacks.map(({ resources }) => resources)).toEqual([0, 0, 0]);
});

test('a reader with no account rehearses the Terraform type, and nothing reaches a cloud', PATIENCE, async () => {
  const { transcript, requests } = await followWithoutProd(guide, fence.env, fence.admit);
  expect(transcript).toContain('Done in the sandbox: 6 deleted.');
  expect(requests).toBe(0);
});
