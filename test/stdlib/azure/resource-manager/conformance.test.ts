import { describe, expect, it } from 'vitest';
import { conformanceCases, type TypeSample } from '../../../../src/testing/index.js';
import provider from '../../../../stdlib/providers/azure/index.js';
import { shippedNames } from '../../../../stdlib/providers/azure/resource-manager/catalog.js';
import { sweepResourceManager } from '../../../sweep/resource-manager.js';
import { NETWORKS, SPACE, subnet, SUBNETS } from './support.js';

const group = { type: 'Microsoft.Resources/resourceGroups', inputs: { name: 'main' } };
const network = { type: NETWORKS, inputs: { resourceGroup: 'main', properties: SPACE } };
const NO_MARK = 'It has no tags, so only the operation that its create saved shows whose it is.';

const samples: TypeSample[] = [
  {
    ...network,
    parents: { group },
    changes: [
      { from: { tags: { team: 'shop' } }, set: { tags: { team: 'sales' } }, action: 'update' },
      { set: { properties: { ...SPACE, subnets: [subnet('a', 1)] } }, action: 'update' },
      { set: { location: 'West Europe', resourceGroup: 'MAIN' }, action: 'none' },
      { set: { location: 'northeurope' }, action: 'replace' },
      { from: { name: 'one' }, set: { name: 'two' }, action: 'replace' },
    ],
    unchanged: ['parent', 'extendedLocation', 'forceDestroy'],
  },
  {
    type: SUBNETS,
    parents: { group, network },
    inputs: (parents) => ({ parent: parents.network.id, ...subnet('default', 1) }),
    changes: [{ set: subnet('default', 2), action: 'update' }],
    unchanged: ['parent', 'forceDestroy'],
    except: { find: NO_MARK, retry: NO_MARK },
  },
];

describe.concurrent.each([undefined, 'throttling', 'lost-replies'] as const)('with faults: %s', (faults) => {
  const options = { name: 'azure', config: { location: 'westeurope' }, faults };
  const cases = conformanceCases(provider, faults ? samples.slice(0, 1) : samples, options);
  for (const { name, run } of cases) if (!faults || /created|properties|crash|twice/.test(name)) it(name, run);
});

it('rehearses a sample of the shipped types', async () => {
  expect(await sweepResourceManager(shippedNames().filter((_, index) => index % 200 === 7))).toEqual({});
});
