import { expect, it, vi } from 'vitest';
import { openProvider } from '../../../src/testing/index.js';
import provider from '../../../stdlib/providers/azure/index.js';

const loaded = vi.hoisted((): string[] => []);
vi.mock('@azure/arm-resources', (original) => (loaded.push('resources'), original()));
vi.mock('@azure/arm-storage', (original) => (loaded.push('storage'), original()));
vi.mock('@azure/identity', () => (loaded.push('identity'), {}));

it('loads an SDK only when one of its types is used', async () => {
  const azure = await openProvider(provider);
  await azure.plan('storage:Account', { resourceGroup: 'main' });
  expect(loaded).toEqual([]);
  await azure.create('resources:ResourceGroup', { name: 'main' });
  expect(loaded).toEqual(['resources']);
  await azure.create('storage:Account', { resourceGroup: 'main' });
  expect(loaded).toEqual(['resources', 'storage']);
  await azure.close();
});
