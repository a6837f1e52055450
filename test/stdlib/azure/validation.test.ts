import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import provider from '../../../stdlib/providers/azure/index.js';
import { open, SUBNET } from './support.js';

const LEAST: Record<string, object> = {
  'resources:ResourceGroup': {},
  'storage:Account': { resourceGroup: 'main' },
  'storage:Container': { account: 'files' },
  'storage:Share': { account: 'files' },
  'storage:Queue': { account: 'files' },
};

async function mistakes(type: string, inputs: object) {
  const problems = await (await open()).validate(type, { ...LEAST[type], ...inputs });
  return problems.map(({ path, severity }) => `${path?.join('.')}${severity === 'warning' ? '?' : ''}`);
}

const tags = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`t${index}`, '']));
const addresses = (...ipAddresses: string[]) => ({ networkRules: { ipAddresses } });

describe.each<[string, [object, ...string[]][]]>([
  [
    'resources:ResourceGroup',
    [
      [{ name: `My_group-(1).${'x'.repeat(77)}`, location: 'UK South', tags: tags(49) }],
      [{ name: 'x'.repeat(91) }, 'name'],
      [{ name: 'ends.' }, 'name'],
      [{ name: 'a b' }, 'name'],
      [{ location: 'westeurop' }, 'location?'],
      [{ location: 'eu-west-1' }, 'location'],
      [{ tags: tags(50) }, 'tags'],
      [{ tags: { 'a/b': '', long: 'x'.repeat(257) } }, 'tags.a/b', 'tags.long'],
      [{ tags: { team: '', Team: '' } }, 'tags.Team'],
      [{ tags: { Drystone_Mark: '' } }, 'tags.Drystone_Mark'],
      [{ tags: JSON.parse('{"__proto__": "x"}') }, 'tags.__proto__'],
    ],
  ],
  [
    'storage:Account',
    [
      [{ sku: 'Premium_ZRS', kind: 'BlockBlobStorage', hierarchicalNamespace: true }],
      [{ networkRules: { ipAddresses: ['172.32.0.0/30', '203.0.113.7/32'], subnets: [SUBNET] } }],
      [{ name: 'My-files' }, 'name'],
      [{ name: 'ab' }, 'name'],
      [{ name: 'x'.repeat(25) }, 'name'],
      [{ kind: 'FileStorage' }, 'kind'],
      [{ kind: 'Storage' }, 'kind?'],
      [{ kind: 'BlobStorage', sku: 'Standard_ZRS' }, 'sku'],
      [{ sku: 'Premium_LRS', accessTier: 'Hot', hierarchicalNamespace: true }, 'accessTier', 'hierarchicalNamespace'],
      [{ minimumTlsVersion: '1.0' }, 'minimumTlsVersion?'],
      [{ tags: { ['n'.repeat(129)]: '' } }, `tags.${'n'.repeat(129)}`],
      ...['10.1.0.0/16', '172.31.0.1', '192.168.1.1', '203.0.113.0/31', '203.0.113.0/33', '::1', 'office'].map(
        (address): [object, string] => [addresses(address), 'networkRules.ipAddresses.0'],
      ),
      [addresses('203.0.113.7', '203.0.113.7/32'), 'networkRules.ipAddresses.1'],
      [{ networkRules: { subnets: ['apps'] } }, 'networkRules.subnets.0'],
    ],
  ],
  [
    'storage:Container',
    [
      [{ name: '$web' }],
      [{ name: 'a-b' }],
      ...['ab', 'a--b', '-ab', 'ab-', 'Abc', 'x'.repeat(64)].map((name): [object, string] => [{ name }, 'name']),
      [{ account: 'My-files' }, 'account'],
      [{ metadata: { 'a-b': '', city: 'Zürich', padded: ' x' } }, 'metadata.a-b', 'metadata.city', 'metadata.padded'],
      [{ metadata: { big: 'x'.repeat(8192) } }, 'metadata'],
    ],
  ],
  [
    'storage:Share',
    [
      [{ name: '$web' }, 'name'],
      [{ quota: 0 }, 'quota'],
      [{ quota: 102_401 }, 'quota'],
    ],
  ],
  ['storage:Queue', [[{ name: 'a_b' }, 'name']]],
])('%s', (type, cases) => {
  it.each(cases)('case %#', async (inputs, ...paths) => {
    expect(await mistakes(type, inputs)).toEqual(paths);
  });

  it('has a valid example, and describes every property', async () => {
    const { example = '', inputs, outputs } = (await open()).provider.resourceSchema(type) ?? {};
    expect(await mistakes(type, parse(example))).toEqual([]);
    expect(
      Object.values({ ...inputs, ...outputs }).filter((each) => typeof each === 'string' || !each.description),
    ).toEqual([]);
  });
});

it('offers every type as a lookup', async () => {
  expect((await open()).provider.lookupTypes).toEqual([...Object.keys(provider.resources ?? {}), 'resources:Keys']);
});

it('claims account names everywhere, group names in one subscription, and names the parent by its claim', async () => {
  const [here, there] = [
    await open(),
    await open({ config: { subscription: '11111111-2222-3333-4444-555555555555' } }),
  ];
  const group = (harness = here) => harness.plan('resources:ResourceGroup', { name: 'Main' });
  const account = (harness = here) => harness.plan('storage:Account', { name: 'files', resourceGroup: 'MAIN' });
  expect((await group()).claim).not.toBe((await group(there)).claim);
  expect((await account()).claim).toBe((await account(there)).claim);
  expect((await account()).parent).toBe((await group()).claim);
  expect((await here.plan('storage:Queue', { account: 'files' })).parent).toBe((await account()).claim);
});
