import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importTerraformState } from '../../../src/index.js';
import { writeChanges } from '../../../src/project/file-changes.js';
import { readStateFile } from '../../../src/features/import/terraform/read-state-file.js';
import { projectFiles } from '../../../src/project/project-files.js';
import { readFiles, tempFolder, writeFiles } from '../../support/folder.js';
import { failure } from '../../support/project.js';

const provider = 'provider["registry.terraform.io/acme/pets"]';
const stateOf = (...resources: object[]) => JSON.stringify({ version: 4, resources });
const pet = {
  mode: 'managed',
  type: 'pets_cat',
  name: 'tom',
  provider,
  instances: [{ attributes: { id: 'hunter2' } }],
};

test.each([
  ['{"password": hunter2}', 'is not a Terraform state file'],
  ['{"format_version": "1.0", "values": {}}', 'is not a Terraform state file'],
  ['{"version": 3, "backend": {}}', 'is not a Terraform state file'],
  ['{"version": 3, "modules": []}', 'only version 4'],
  ['{"encrypted_data": "hunter2"}', 'is encrypted'],
  [stateOf(), 'holds no resources'],
  [stateOf({ type: 'pets_cat' }), 'resource number 1'],
  [stateOf({ ...pet, instances: [{ attributes_flat: {} }] }), 'before Terraform 0.12'],
  [stateOf(pet, pet), 'holds pets_cat.tom twice'],
  [stateOf(pet), 'has no Terraform provider acme/pets'],
])('%s is refused, and nothing is written', async (text, cause) => {
  const dir = tempFolder({ 'old.tfstate': text });
  const env = { ...process.env, DRYSTONE_PROVIDER_MIRROR: tempFolder() };
  const { diagnostics } = await failure(importTerraformState({ dir, env, file: 'old.tfstate' }));
  expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining(cause)]);
  expect(JSON.stringify(diagnostics)).not.toContain('hunter2');
  expect(readFiles(dir)).toEqual({ 'old.tfstate': text });
});

test('a sandbox stack is refused', async () => {
  const dir = tempFolder({
    'old.tfstate': stateOf(pet),
    'drystone.yaml': 'name: a',
    'stacks/dev.yaml': 'sandbox: true',
  });
  const env = { ...process.env, DRYSTONE_OFFLINE: '1' };
  expect((await failure(importTerraformState({ dir, env, file: 'old.tfstate' }))).message).toContain('is a sandbox');
});

test('modules, aliases, versions and large numbers are read, also from UTF-16', () => {
  const resource = { ...pet, module: 'module.a["x.module.y"].module.b[0]', provider: `module.a.${provider}.east` };
  const text = stateOf(resource).replace('"hunter2"', '9007199254740993');
  const dir = tempFolder({
    state: Buffer.from(`\uFEFF${text}`, 'utf16le'),
    '.terraform.lock.hcl': 'provider "registry.terraform.io/acme/pets" {\n  version     = "1.2.3"\n}\n',
  });
  const { instances, versions } = readStateFile(join(dir, 'state'), 'state');
  expect(instances).toMatchObject([
    {
      resource: 'module.a.module.b.pets_cat.tom',
      provider: { source: 'acme/pets', alias: 'a-east' },
      attributes: { id: '9007199254740993' },
    },
  ]);
  expect([...versions]).toEqual([['acme/pets', '1.2.3']]);
});

test('files are written all or not at all, and never over a newer edit', () => {
  const dir = tempFolder({ a: 'old', b: 'old' });
  const seen = projectFiles(dir);
  seen.read('b');
  writeFiles(dir, { b: 'edited' });
  const changes = new Map(['a', 'new/c', 'b'].map((path) => [path, Buffer.from('new')]));
  expect(() => writeChanges(seen, changes)).toThrow('changed in the meantime');
  expect(readFiles(dir)).toEqual({ a: 'old', b: 'edited' });
});
