import { expect, test, vi } from 'vitest';
import { readComponent, readProgram, readStack, readTests } from '../../../src/language/index.js';
import { readFields } from '../../../src/language/shape.js';
import * as keys from '../../../src/features/editor/schema/language-keys.js';
import { projectFiles } from '../../../src/project/project-files.js';
import { tempFolder } from '../../support/folder.js';

vi.mock('../../../src/language/shape.js', { spy: true });

test('the schemas describe exactly the keys that each mapping of the language takes', () => {
  const files = projectFiles(
    tempFolder({
      'drystone.yaml': `name: shop
config: { a: { type: string } }
providers: { b: { source: aws } }
functions: { c: { source: ./c.js } }
policies: { d: { require: true } }
lookups: { e: { type: core:Stack, options: { provider: core } } }
resources: { f: { type: core:Value, options: { protect: true } } }`,
      'component.yaml': 'inputs: { a: { type: string } }\nproviders: { aws: { source: aws } }',
      'stack.yaml': 'sandbox: true',
      'a.test.yaml': 'tests: { a: { expectError: b } }',
    }),
  );
  readProgram(files, 'drystone.yaml');
  readComponent(files, 'component.yaml', undefined);
  readStack(files, 'stack.yaml');
  readTests(files, 'a.test.yaml');

  const taken = vi.mocked(readFields).mock.calls.map(([, form]) => form.keys.toSorted().join(' '));
  const described = Object.values(keys).map((some) => Object.keys(some).sort().join(' '));
  expect(new Set(described)).toEqual(new Set(taken));
});
