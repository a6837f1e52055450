// A seeded sample of `npm run sweep:sandbox`, and the ids and lookups that programs rely on most.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hexOf } from '../../src/providers/simulated/invent.js';
import { writeFiles } from '../support/folder.js';
import { terraformProject } from '../support/terraform-project.js';
import { fenceProviders, type Fence } from '../support/terraform.js';
import { PROVIDERS, sweep, type ProviderName, type Result } from '../sweep/sweep.js';

const SEED = process.env.SWEEP_SEED ?? '1';
const SAMPLE = 60;

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

const sample = (types: readonly string[]) =>
  types.toSorted((a, b) => hexOf(SEED, a).localeCompare(hexOf(SEED, b))).slice(0, SAMPLE);
const having = (results: Result[], ...outcomes: Result['outcome'][]) =>
  results.filter(({ outcome }) => outcomes.includes(outcome));

/** One of each way in which an id is worked out. Most rest on the wording of the provider's errors. */
const PINNED: Record<ProviderName, string> = {
  aws: 'codebuild_fleet',
  azurerm: `subnet role_assignment role_definition linux_web_app key_vault_secret key_vault_access_policy storage_container
    storage_queue storage_blob management_group synapse_spark_pool iothub_consumer_group dns_txt_record
    consumption_budget_resource_group nat_gateway_public_ip_association`,
  google: `compute_instance container_node_pool service_directory_service
    logging_project_sink compute_security_policy_rule kms_crypto_key`,
  kubernetes: 'manifest',
};

test.each(Object.keys(PROVIDERS) as ProviderName[])('a sample of %s is created and then unchanged', async (name) => {
  const pinned = PINNED[name].split(/\s+/).map((type) => `${name}_${type}`);
  const { resources, lookups } = await sweep(fence, name, {
    pick: (types, kind) => [...new Set([...sample(types), ...(kind === 'resources' ? pinned : [])])],
  });

  expect(having([...resources, ...lookups], 'crash', 'hang')).toEqual([]);
  expect(lookups.filter(({ refused }) => refused)).toEqual([]);
  // A sample this small varies around the whole's share, so the bounds leave room for any seed.
  expect(having(resources, 'ok').length).toBeGreaterThan(0.85 * resources.length);
  expect(having(lookups, 'ok').length).toBeGreaterThan(0.9 * lookups.length);
  for (const type of pinned) {
    expect(resources.find((result) => result.type === type)).toMatchObject({
      type,
      outcome: 'ok',
      approximate: type === 'kubernetes_manifest',
      ...((name === 'azurerm' || name === 'google') && { idCheck: { verdict: 'accepted' } }),
    });
  }
});

function sandboxProject(program: string) {
  const project = terraformProject(fence.env, program);
  writeFiles(project.dir, { 'stacks/dev.yaml': 'sandbox: true\n' });
  return project;
}

test('an invented value inside a set does not show as a change', async () => {
  const pick = (types: readonly string[]) => types.filter((type) => type === 'aws_instance');
  const { resources } = await sweep(fence, 'aws', { pick, blocks: true });

  expect(resources.some(({ inputs }) => inputs?.['ebs_block_device'])).toBe(true);
  expect(resources.filter(({ outcome }) => outcome !== 'ok')).toEqual([]);
});

test('Google lookups agree with the settings, and an object is uploaded again only if its file changes', async () => {
  const project = sandboxProject(`name: shop
providers:
  google: { source: terraform:hashicorp/google, config: { project: shop-dev, zone: europe-west1-d } }
lookups:
  own: { type: google_project }
  client: { type: google_client_config }
  zones: { type: google_compute_zones }
  image: { type: google_compute_image, properties: { family: debian-12, project: debian-cloud } }
resources:
  ring: { type: google_kms_key_ring, properties: { name: ring, location: global } }
  key: { type: google_kms_crypto_key, properties: { name: key, key_ring: '\${ring.id}' } }
  page: { type: google_storage_bucket_object, properties: { bucket: site, name: a/b.txt, source: page.txt } }
outputs:
  all: \${[own.project_id, client.project, client.region, client.zone, zones.names[0], zones.names[2], image.id, key.id]}
`);
  writeFiles(project.dir, { 'page.txt': 'one' });

  expect((await project.deploy()).outputs['all']).toEqual([
    'shop-dev',
    'shop-dev',
    'europe-west1',
    'europe-west1-d',
    'europe-west1-b',
    'europe-west1-d',
    'projects/debian-cloud/global/images/debian-12',
    'projects/shop-dev/locations/global/keyRings/ring/cryptoKeys/key',
  ]);
  writeFiles(project.dir, { 'page.txt': 'two' });
  expect((await project.deploy()).changes).toMatchObject([{ address: 'page', action: 'update' }]);
});

test('Azure lookups and scopes give ids that other resources accept', async () => {
  const project = sandboxProject(`name: shop
providers:
  azurerm: { source: terraform:hashicorp/azurerm }
lookups:
  me: { type: azurerm_client_config }
  sub: { type: azurerm_subscription }
  group: { type: azurerm_resource_group, properties: { name: shared } }
resources:
  role: { type: azurerm_role_definition, properties: { name: helper, scope: '\${sub.id}' } }
  grant:
    type: azurerm_role_assignment
    properties: { scope: '\${group.id}', role_definition_id: '\${role.role_definition_resource_id}', principal_id: '\${me.object_id}' }
  top: { type: azurerm_management_group, properties: { name: top } }
  member:
    type: azurerm_management_group_subscription_association
    properties: { management_group_id: '\${top.id}', subscription_id: '\${sub.id}' }
outputs:
  all: \${[sub.tenant_id = me.tenant_id, sub.subscription_id = me.subscription_id, group.location, grant.id]}
`);

  expect((await project.deploy()).outputs['all']).toEqual([
    true,
    true,
    'westeurope',
    expect.stringMatching(
      /^\/subscriptions\/[-0]{36}\/resourceGroups\/shared\/providers\/Microsoft\.Authorization\/roleAssignments\/[-\da-f]{36}$/,
    ),
  ]);
});
