import { expect, test } from 'vitest';
import { childDeclaration } from '../../src/core/declaration.js';
import { SHARED_CLAIMS, sharedClaimOf } from '../../src/providers/terraform/facts/shared-claims.js';
import { adaptProvider } from '../../src/providers/typescript/adapt-provider.js';
import { CLOSED_NATIVE_TYPES, NATIVE_SETTINGS } from '../../stdlib/policies/native-settings.js';
import { claimOf } from '../../stdlib/providers/aws/cloud-control/claims.js';
import { shippedType } from '../../stdlib/providers/aws/cloud-control/type-data.js';
import aws from '../../stdlib/providers/aws/index.js';
import azure from '../../stdlib/providers/azure/index.js';
import { claimOfId } from '../../stdlib/providers/azure/resource-manager/claims.js';
import { claimOf as claimInCluster } from '../../stdlib/providers/kubernetes/claim.js';
import { failure } from '../support/project.js';
import { sandboxProject } from './project.js';

const providers = Object.entries({ aws, azure }).map(([source, one]) => (adaptProvider(one, { source }) as any).value);
const shipped = new Map<string, any>(
  providers.flatMap((one) => one.generatedTypes().map(({ name }: any) => [name, one])),
);

test('the tables of NothingPublic name types and properties that exist', () => {
  const has = (type: string, path: string) =>
    shipped.has(type) &&
    path
      .split('.')
      .reduce((outer, key) => outer && childDeclaration(outer, key), {
        fields: shipped.get(type).resourceSchema(type).inputs,
      } as any);
  expect(
    NATIVE_SETTINGS.filter(([type, { property }]) => !has(type, property)).map(
      ([type, { property }]) => `${type} ${property}`,
    ),
  ).toEqual([]);
  expect(CLOSED_NATIVE_TYPES.filter((type) => !shipped.has(type) && !type.startsWith('kubernetes:'))).toEqual([]);
});

test('Terraform types have the claims of their native twins', () => {
  const view = new Proxy(
    {},
    { get: (_, key) => (key === 'region' ? 'r' : 'X'), getOwnPropertyDescriptor: () => ({ configurable: true }) },
  );
  const textOf = (source: string, claim: any, place: Record<string, string>) => {
    const parts = Object.entries(place).filter(([part]) => claim.within?.includes(part) ?? true);
    return `${claim.name ?? claim} (${[source, ...parts.map((part) => part.join(' '))].join(', ')})`;
  };
  const [inAws, inAzure] = [{ account: '1', region: 'r' }, { subscription: 's' }];
  for (const [type, [form]] of Object.entries(SHARED_CLAIMS)) {
    const twin = shippedType(/^AWS::[^/]+/.exec(form)?.[0] ?? '');
    expect(Boolean(twin), type).toBe(form.startsWith('AWS::'));
    if (twin) expect(sharedClaimOf('hashicorp/aws', type, view, inAws)).toBe(textOf('aws', claimOf(twin, view), inAws));
    const path = /providers\/(.*)/.exec(form)?.[1]?.replace(/\/\{\w+\}/g, '');
    if (path)
      expect(
        [...shipped.keys()].map((one) => one.toLowerCase()),
        type,
      ).toContain(path);
  }
  const id = '/subscriptions/s/resourceGroups/X/providers/Microsoft.Network/virtualNetworks/X/subnets/X';
  expect(sharedClaimOf('hashicorp/azurerm', 'azurerm_subnet', view, inAzure)).toBe(
    textOf('azure', claimOfId(id, 's'), inAzure),
  );
  const metadata = { name: 'a', namespace: 'b' };
  expect(sharedClaimOf('hashicorp/kubernetes', 'kubernetes_config_map_v1', { metadata }, { cluster: 'c' })).toBe(
    textOf('kubernetes', claimInCluster('', 'ConfigMap', 'b', 'a'), { cluster: 'c' }),
  );
});

test('the standard policies and patterns judge native types', async () => {
  const owner = { owner: 'ana' };
  const inGroup = { resourceGroup: 'shop', tags: { Owner: 'ana' } };
  const rule = { access: 'Allow', direction: 'Inbound', protocol: 'Tcp', priority: 100, sourceAddressPrefix: '*' };
  const ssh = { IpProtocol: 'tcp', FromPort: 22, ToPort: 22, CidrIp: '0.0.0.0/0' };
  const blocks: Record<string, [string, object?]> = {
    tagged: ['AWS::EC2::VPC', { Tags: [{ Key: 'owner', Value: 'ana' }] }],
    bare: ['AWS::EC2::VPC'],
    pool: ['AWS::Cognito::UserPool'],
    bucket: ['AWS::S3::Bucket', { Tags: owner, PublicAccessBlockConfiguration: { BlockPublicAcls: true } }],
    ssh: ['AWS::EC2::SecurityGroup', { Tags: owner, GroupDescription: 'ssh', SecurityGroupIngress: [ssh] }],
    network: ['Microsoft.Network/virtualNetworks', { resourceGroup: 'shop' }],
    firewall: [
      'microsoft.network/networkSecurityGroups',
      {
        ...inGroup,
        properties: { securityRules: [{ name: 'a', properties: { ...rule, destinationPortRange: '22' } }] },
      },
    ],
    account: ['Microsoft.Storage/storageAccounts', { ...inGroup, kind: 'StorageV2', sku: { name: 'Standard_LRS' } }],
    space: ['kubernetes:core/v1:Namespace', { metadata: { name: 'shop' } }],
    unshipped: ['AWS::New::Thing@latest'],
  };
  const resources = Object.entries(blocks).map(([name, [type, properties]]) => [name, { type, properties }]);
  const { stack } = await sandboxProject(
    `resources: ${JSON.stringify(Object.fromEntries(resources))}
policies:
  tags: { source: "std:RequiredTags", config: { tags: [owner] } }
  public: { source: "std:NothingPublic" }
  data: { source: "std:ProtectData" }
  pattern: { types: ["Microsoft.Network/networkSecurityGroups", "AWS::Cognito::*"], require: "\${false}", message: no }`,
    {},
    'prod',
  );
  const { diagnostics } = await failure(stack.preview());
  const broken = (policy: string) =>
    diagnostics.filter(({ message }) => message.includes(`breaks the policy ${policy}`)).map(({ address }) => address);
  expect(Object.fromEntries(['tags', 'public', 'data', 'pattern'].map((policy) => [policy, broken(policy)]))).toEqual({
    tags: ['bare', 'pool', 'network'],
    public: ['bucket', 'ssh', 'firewall', 'account'],
    data: ['pool', 'bucket', 'account', 'space'],
    pattern: ['pool', 'firewall'],
  });
  expect(diagnostics.filter(({ code }) => code === 'policy-unchecked').map(({ message }) => message)).toEqual([
    'the policy tags could not judge unshipped',
    'the policy public could not judge AWS::Cognito::UserPool, AWS::New::Thing@latest',
  ]);
});
