import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject, openStack } from '../../src/index.js';
import { condaEnvironment } from '../support/conda.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { sha256, startRegistry, zipOf } from '../support/provider-registry.js';

const PROGRAM = `name: pets
providers:
  pets: { source: "terraform:hashicorp/random", version: ">= 3" }
resources:
  pet: { type: random_pet, properties: { length: 3 } }
outputs:
  name: \${pet.id}
`;

test('a real provider is installed on first use, and then runs without the registry', async () => {
  const folder = join(await condaEnvironment(), 'plugins/registry.terraform.io/hashicorp/random');
  const path = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((name) =>
    name.includes('terraform-provider-'),
  )!;
  const registry = await startRegistry();
  const archive = zipOf([basename(path), readFileSync(join(folder, path)), 0o100755], ['LICENSE', 'text']);
  await registry.publish('hashicorp/random', path.split('/')[0]!, archive);

  // The random provider makes no network calls, so it can run outside the fence.
  const env = { ...process.env, ...registry.env, CHECKPOINT_DISABLE: '1' };
  const dir = tempFolder({ 'drystone.yaml': PROGRAM, 'stacks/dev.yaml': '' });
  const stack = await openStack({ dir, env });
  expect((await stack.up()).outputs).toEqual({ name: expect.stringMatching(/^\w+-\w+-\w+$/) });
  expect(readFiles(dir)['drystone.lock']).toContain(sha256(archive));

  registry.requests.length = 0;
  expect((await stack.preview()).changes).toEqual([]);
  expect((await (await openProject({ dir, env })).validate()).diagnostics).toEqual([]);
  await stack.destroy();
  expect(registry.requests).toEqual([]);
});
