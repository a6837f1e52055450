// These call the checks directly, since the azurerm provider plans nothing without an account.
import { expect, test } from 'vitest';
import nothingPublic from '../../stdlib/policies/nothing-public.js';
import requiredTags from '../../stdlib/policies/required-tags.js';

async function count(policy: typeof nothingPublic | typeof requiredTags, type: string, inputs: object) {
  const found: unknown[] = [];
  const declared = { tags: { type: 'map' } };
  const resource = { address: 'it', type, inputs, properties: { tags: null, ...inputs }, unknown: [], declared };
  const config = { except: [], tags: ['owner'] };
  await policy.checkResource?.({ resource, config, report: (one: unknown) => found.push(one) } as never);
  return found.length;
}

const inbound = { access: 'Allow', direction: 'Inbound', protocol: 'Tcp', source_address_prefix: 'Internet' };

test.each([
  ['azurerm_storage_account', {}, 1],
  ['azurerm_storage_account', { allow_nested_items_to_be_public: false }, 0],
  ['azurerm_storage_container', { container_access_type: 'blob' }, 1],
  ['azurerm_storage_container', {}, 0],
  ['azurerm_mssql_firewall_rule', { start_ip_address: '0.0.0.0', end_ip_address: '0.0.0.0' }, 1],
  ['azurerm_mssql_firewall_rule', { start_ip_address: '1.0.0.0', end_ip_address: '255.255.255.255' }, 1],
  ['azurerm_mssql_firewall_rule', { start_ip_address: '203.0.113.0', end_ip_address: '203.0.113.9' }, 0],
  ['azurerm_network_security_rule', { ...inbound, destination_port_range: '3389' }, 1],
  ['azurerm_network_security_rule', { ...inbound, destination_port_ranges: ['80', '443'] }, 0],
  ['azurerm_network_security_rule', { ...inbound, destination_port_range: '*', access: 'Deny' }, 0],
  ['azurerm_network_security_group', { security_rule: [{ ...inbound, destination_port_range: '80-443' }] }, 1],
])('NothingPublic on %s with %j finds %i', async (type, inputs, faults) => {
  expect(await count(nothingPublic, type, inputs)).toBe(faults);
});

test('RequiredTags refuses tags that are planned as null', async () => {
  expect(await count(requiredTags, 'azurerm_resource_group', {})).toBe(1);
  expect(await count(requiredTags, 'azurerm_resource_group', { tags: { Owner: 'ana' } })).toBe(0);
});
