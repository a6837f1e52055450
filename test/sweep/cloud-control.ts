// Creates the smallest valid resource of each type of Cloud Control in the sandbox, and plans it again.
import assert from 'node:assert/strict';
import { declarationOf, isRequired, typeOf, type Declaration } from '../../src/core/declaration.js';
import type { Json } from '../../src/core/value.js';
import { openProvider } from '../../src/testing/index.js';
import aws from '../../stdlib/providers/aws/index.js';

export const shippedTypes = () => aws.generated!.list().map(({ name }) => name);

function smallest(declaration: Declaration, depth = 0): Json {
  const { allowed, oneOf, fields = {}, min, max = Infinity } = declaration;
  if (allowed) return allowed[0]!;
  if (oneOf) return smallest(declarationOf(oneOf[0]), depth + 1);
  const inner = (declared: Declaration['items']) => smallest(declarationOf(declared), depth + 1);
  switch (typeOf(declaration)) {
    case 'object':
    case 'map': {
      const required = Object.entries(fields).filter(([, field]) => isRequired(declarationOf(field)));
      const entries = required.map(([name, field]) => [name, inner(field)]);
      const more = Array.from({ length: min ?? 0 }, (_, at) => [`key${at}`, inner(declaration.values)]);
      return Object.fromEntries(declaration.fields ? entries : more);
    }
    case 'list':
      return Array.from({ length: min ?? Math.min(max, depth < 4 ? 1 : 0) }, () => inner(declaration.items));
    case 'integer':
    case 'number':
      return min ?? Math.min(1, max);
    case 'boolean':
      return false;
    default:
      return 'example'.padEnd(min ?? 0, 'x').slice(0, max);
  }
}

/** Gives what went wrong, by type. */
export async function sweepCloudControl(types: readonly string[]) {
  const failures: Record<string, string> = {};
  const harness = await openProvider(aws, { name: 'aws', config: { defaultTags: { team: 'shop' } } });
  for (const type of types) {
    try {
      const inputs = smallest({ fields: harness.provider.resourceSchema(type)!.inputs }) as Record<string, Json>;
      assert.deepEqual(await harness.validate(type, inputs), []);
      const object = await harness.create(type, inputs);
      const real = await harness.read(object);
      assert.deepEqual(real?.inputs, object.inputs);
      assert.equal((await harness.plan(type, inputs, real)).action, 'none');
      await harness.delete(object);
      assert.equal(await harness.read(object), undefined);
    } catch (thrown) {
      failures[type] = String(thrown);
    }
    harness.requests.length = 0;
  }
  await harness.close();
  return failures;
}
