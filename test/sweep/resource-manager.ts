// Creates the smallest valid resource of each type of Resource Manager in the sandbox, inside its parents, and plans it again.
import assert from 'node:assert/strict';
import { declarationOf, isRequired, typeOf, type Declaration } from '../../src/core/declaration.js';
import type { Json } from '../../src/core/value.js';
import { openProvider, type ProviderHarness, type TestObject } from '../../src/testing/index.js';
import azure from '../../stdlib/providers/azure/index.js';
import { collectionOf } from '../../stdlib/providers/azure/resource-manager/address.js';
import { findType, outerType } from '../../stdlib/providers/azure/resource-manager/catalog.js';
import { isAlwaysThere, isBlind } from '../../stdlib/providers/azure/resource-manager/known-types.js';

const GROUP = '/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/sweep';
/** The storage emulator refuses the first kind that is listed, as Azure does. */
const GIVEN: Record<string, object> = {
  'Microsoft.Storage/storageAccounts': { kind: 'StorageV2', sku: { name: 'Standard_LRS' } },
};

function smallest(declaration: Declaration, depth = 0): Json {
  const { allowed, oneOf, fields = {} } = declaration;
  if (allowed) return allowed[0]!;
  if (oneOf) return smallest(declarationOf(oneOf[0]), depth + 1);
  const type = typeOf(declaration);
  if (type === 'list') return depth < 4 ? [smallest(declarationOf(declaration.items), depth + 1)] : [];
  if (type !== 'object' && type !== 'map')
    return { integer: 1, number: 1, boolean: false, string: 'example', any: 'example' }[type];
  const required = Object.entries(fields).filter(([, field]) => isRequired(declarationOf(field)));
  return Object.fromEntries(required.map(([name, field]) => [name, smallest(declarationOf(field), depth + 1)]));
}

/** The id of a new resource of this type. One that cannot be created is taken to be there. */
async function parentOf(harness: ProviderHarness, name: string): Promise<string> {
  if (findType(name)) return (await create(harness, name)).object.id;
  const outer = outerType({ name });
  return `${outer ? await parentOf(harness, outer) : GROUP}${collectionOf({ name })}/default`;
}

async function create(
  harness: ProviderHarness,
  name: string,
): Promise<{ inputs: Record<string, Json>; object: TestObject }> {
  const type = findType(name)!;
  const outer = outerType(type);
  const wide = type.scopes.includes('extension') ? GROUP : '/providers/Microsoft.Management/managementGroups/sweep';
  const scope = type.usualScope
    ? {}
    : type.scopes.includes('resourceGroup')
      ? { resourceGroup: 'sweep' }
      : { parent: wide };
  const inputs = {
    ...(smallest({ fields: harness.provider.resourceSchema(name)!.inputs }) as object),
    ...(outer ? { parent: await parentOf(harness, outer) } : scope),
    ...GIVEN[name],
  };
  assert.deepEqual(await harness.validate(name, inputs), []);
  return { inputs, object: await harness.create(name, inputs) };
}

/** Gives what went wrong, by type. */
export async function sweepResourceManager(types: readonly string[]) {
  const failures: Record<string, string> = {};
  const harness = await openProvider(azure, {
    name: 'azure',
    config: { defaultTags: { team: 'shop' }, location: 'westeurope' },
  });
  await harness.create('Microsoft.Resources/resourceGroups', { name: 'sweep' });
  await harness.create('Microsoft.Management/managementGroups', { name: 'sweep' });
  const start = new Map(harness.storage.keys('').map((key) => [key, harness.storage.get(key)!]));
  for (const name of types) {
    try {
      const { inputs, object } = await create(harness, name);
      const real = await harness.read(object);
      assert.deepEqual(real?.inputs, object.inputs);
      assert.equal((await harness.plan(name, inputs, real)).action, 'none');
      await harness.delete(object);
      const stays = isAlwaysThere({ name }) || isBlind(findType(name)!);
      assert.equal((await harness.read(object)) !== undefined, stays);
    } catch (thrown) {
      failures[name] = String(thrown);
    }
    harness.requests.length = 0;
    for (const key of harness.storage.keys('')) if (!start.has(key)) harness.storage.delete(key);
  }
  await harness.close();
  return failures;
}
