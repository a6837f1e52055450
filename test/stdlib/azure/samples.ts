import type { ChangeSample, TypeSample } from '../../../src/testing/index.js';
import { SUBNET } from './support.js';

const group = (name: string) => ({ type: 'resources:ResourceGroup', inputs: { name } });
const account = (name: string, more = {}) => ({
  type: 'storage:Account',
  inputs: { name, resourceGroup: 'main', ...more },
});

const forceDestroy: ChangeSample = { set: { forceDestroy: true }, action: 'update', recordedOnly: true };
const placed: ChangeSample[] = [
  { set: { tags: { team: 'sales' } }, action: 'update' },
  { name: 'the case of a tag', from: { tags: { team: 'a' } }, set: { tags: { Team: 'a' } }, action: 'none' },
  { name: 'the spelling of location', set: { location: 'West Europe' }, action: 'none' },
  { set: { location: 'eastus' }, action: 'replace' },
  { from: { name: 'first' }, set: { name: 'second' }, action: 'replace' },
  forceDestroy,
];

function child(type: string, changes: ChangeSample[]): TypeSample {
  return {
    type,
    parents: { group: group('main'), one: account('one', { allowAnonymousAccess: true }), two: account('two') },
    inputs: { account: 'one' },
    changes: [
      { set: { metadata: { owner: 'sales' } }, action: 'update' },
      { from: { name: 'first' }, set: { name: 'second' }, action: 'replace' },
      { set: { account: 'two' }, action: 'replace' },
      ...changes,
    ],
  };
}

const addresses = (...ipAddresses: string[]) => ({ networkRules: { ipAddresses } });

export const samples: TypeSample[] = [
  {
    type: 'resources:ResourceGroup',
    inputs: {},
    changes: [...placed, { name: 'the case of name', from: { name: 'main' }, set: { name: 'MAIN' }, action: 'none' }],
  },
  {
    type: 'storage:Account',
    parents: { main: group('main'), other: group('other') },
    inputs: { resourceGroup: 'main' },
    changes: [
      ...placed,
      { from: { name: 'fixed' }, set: { resourceGroup: 'other' }, action: 'replace' },
      { name: 'the case of resourceGroup', set: { resourceGroup: 'MAIN' }, action: 'none' },
      { name: 'a second region', set: { sku: 'Standard_RAGRS' }, action: 'update' },
      {
        name: 'a second region for zones',
        from: { sku: 'Standard_ZRS' },
        set: { sku: 'Standard_GZRS' },
        action: 'update',
      },
      { name: 'zone redundancy', set: { sku: 'Standard_ZRS' }, action: 'replace' },
      { set: { sku: 'Premium_LRS', kind: 'BlockBlobStorage' }, action: 'replace' },
      { set: { accessTier: 'Cool' }, action: 'update' },
      { set: { hierarchicalNamespace: true }, action: 'replace' },
      { set: { httpsOnly: false }, action: 'update' },
      { set: { minimumTlsVersion: '1.1' }, action: 'update' },
      { set: { allowAnonymousAccess: true }, action: 'update' },
      { set: { allowKeyAccess: false }, action: 'update' },
      { set: { publicNetworkAccess: false }, action: 'update' },
      { set: { networkRules: { ipAddresses: ['203.0.113.7'], subnets: [SUBNET], exceptions: [] } }, action: 'update' },
      {
        name: 'the order and spelling of addresses',
        from: addresses('203.0.113.7/32', '198.51.100.0/24'),
        set: addresses('198.51.100.0/24', '203.0.113.7'),
        action: 'none',
      },
      {
        name: 'spelling out the defaults',
        set: { accessTier: 'hot', minimumTlsVersion: 'TLS1_2', networkRules: { defaultAction: 'Allow' }, tags: {} },
        action: 'none',
      },
    ],
  },
  child('storage:Container', [{ set: { anonymousAccess: 'Blob' }, action: 'update' }, forceDestroy]),
  {
    ...child('storage:Share', [
      { set: { quota: 5 }, action: 'update' },
      { set: { accessTier: 'Cool' }, action: 'update' },
      { from: { account: 'fast' }, set: { protocol: 'NFS' }, action: 'replace' },
      { name: 'naming the Premium tier', from: { account: 'fast' }, set: { accessTier: 'Premium' }, action: 'none' },
      forceDestroy,
    ]),
    parents: {
      group: group('main'),
      one: account('one'),
      two: account('two'),
      fast: account('fast', { sku: 'Premium_LRS', kind: 'FileStorage' }),
    },
  },
  child('storage:Queue', [forceDestroy]),
];
