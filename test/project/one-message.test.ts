import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject, openStack } from '../../src/index.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { failure } from '../support/project.js';

async function mistakes(yaml: string, files = {}) {
  const dir = tempFolder({ 'drystone.yaml': `name: shop\n${yaml}\n`, 'stacks/dev.yaml': '', ...files });
  return (await failure((await openStack({ dir })).preview())).diagnostics;
}
const FILE = 'resources:\n  a:\n    type: local:File\n    properties:\n      path: a\n';

test.each(['    content: x', '    options: { content: x }'])(
  'a misplaced property is one mistake: %s',
  async (line) => {
    expect(await mistakes(FILE + line)).toMatchObject([{ code: 'unknown-key', line: 7 }]);
  },
);

test.each([
  ['too far right', 'resources:\n    pasted:\n      type: core:Value\n  a:\n    type: core:Value', 3],
  ['too far left', `${FILE}  content: x\n  source: y\n      mode: 644`, 7],
  ['a later line that is wrong itself', `${FILE}     content: x`, 7],
  ['a line indented below a value', `${FILE}      content: x\n        mode: 644`, 8],
])('wrong indentation is blamed on its own line: %s', async (_, yaml, line) => {
  expect(await mistakes(yaml)).toMatchObject([{ code: 'yaml-syntax', line }]);
});

test('the keys of secret properties are not quoted', async () => {
  const found = await mistakes(`variables: { all: { path: a, content: b, hush: c } }
resources:
  a: { type: local:File, properties: "\${$secret(all)}" }`);
  expect(found).toMatchObject([{ code: 'unknown-property', line: 4 }]);
  expect(JSON.stringify(found)).not.toContain('hush');
});

test('beside a secret, a line is shown if it only names a value', async () => {
  const found = await mistakes(
    `config: { key: { default: abc } }
resources:
  a:
    type: ./vault.yaml
    properties:
      tokn: hunter2
      valeu: \${config.key}`,
    { 'vault.yaml': 'inputs: { value: { type: string, secret: true }, token: { type: string, secret: true } }' },
  );
  expect(found.map(({ excerpt }) => excerpt?.lines)).toEqual([
    undefined,
    [{ line: 8, text: '      valeu: ${config.key}' }],
  ]);
});

test('a project in a folder just below is pointed out', async () => {
  const dir = tempFolder({ 'my shop/drystone.yaml': 'name: shop', 'notes.txt': '' });
  const { diagnostics } = await failure(openProject({ dir }));
  expect(diagnostics).toMatchObject([{ hint: expect.stringContaining(`cd '${join(dir, 'my shop')}'`) }]);
});

test('a new stack file points editors at its schema, if the project has one', async () => {
  const dir = tempFolder({ 'drystone.yaml': 'name: shop' });
  const project = await openProject({ dir });
  await project.initStack('bare');
  writeFiles(dir, { '.schemas/stack.schema.json': '{}' });
  await project.initStack('wired');
  expect(readFiles(join(dir, 'stacks'))).toEqual({
    'bare.yaml': expect.stringMatching(/^# Settings/),
    'wired.yaml': expect.stringMatching(
      /^# yaml-language-server: \$schema=\.\.\/\.schemas\/stack\.schema\.json\n# Settings/,
    ),
  });
});

test('a name that the stack file already sets is not suggested', async () => {
  const found = await mistakes('config: { j: string }', { 'stacks/dev.yaml': 'config: { j: a, jj: b }' });
  expect(found.map(({ code, fix }) => [code, fix])).toEqual([['unknown-config', undefined]]);
});

test('neither the default nor the choices of a secret are shown', async () => {
  const found = await mistakes(
    'config:\n  a: { secret: true, default: hunter }\n  b: { secret: true, allowed: [hunter2], default: x }',
  );
  expect(found.map(({ code }) => code)).toEqual(['plain-secret', 'invalid-value']);
  expect(JSON.stringify(found)).not.toMatch(/hunter|\[secret\]/);
});
