import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { createProject, explain, writeSchemas } from '../../src/index.js';
import { condaEnvironment } from '../support/conda.js';
import { tempFolder } from '../support/folder.js';
import { npmTool } from '../support/npm-tools.js';
import { fenceProviders } from '../support/terraform.js';
import { OWN_TYPES } from '../features/editor/own-types.js';
import { startLanguageServer } from './language-server.js';

beforeAll(() => Promise.all([npmTool('yaml-language-server'), condaEnvironment()]).then(() => {}));

async function editor(...args: Parameters<typeof startLanguageServer>) {
  const server = await startLanguageServer(...args);
  onTestFinished(() => server.stop());
  return server;
}

test("in a copy of a new project, it completes a table's properties and flags a misspelt one", async () => {
  const [made, dir] = [tempFolder(), tempFolder()];
  await createProject({ dir: made, template: 'aws' });
  cpSync(made, dir, { recursive: true, filter: (path) => !/\.drystone|\.vscode/.test(path) });
  const server = await editor(dir);
  const path = join(dir, 'drystone.yaml');
  const program = readFileSync(path, 'utf8');
  const start = `${program.split('\n')[0]}\nresources:\n  orders:\n    type: `;
  const table = `${start}aws:dynamodb:Table\n    properties:\n      `;

  expect(await server.problems(path, program)).toEqual([]);
  expect(await server.problems(path, `${table}partitonKey: { name: id }`)).toEqual([
    '6: Property partitonKey is not allowed.',
  ]);
  const properties = await server.complete(path, table);
  expect(properties).toEqual(expect.arrayContaining(['name', 'partitionKey', 'sortKey', 'tags']));
  expect(properties).not.toContain('versioning');
  expect(await server.complete(path, start)).toContain('aws:dynamodb:Table');
  expect(await server.complete(path, `${table}partitionKey:\n        type: `)).toEqual(['string', 'number', 'binary']);
  expect(await server.hover(path, `${table}partitionKey: {}`, 8)).toContain('A change replaces the resource');

  const lenient = `${table}<<: \${shared}\n      pointInTimeRecovery: Yes\n      sortKey: \${key}\n      tags: { year: 2026 }\n      name:`;
  expect(await server.problems(path, lenient)).toEqual([]);
  expect(await server.problems(path, `${table}pointInTimeRecovery: maybe`)).toEqual([
    '6: This must be true or false, or an expression.',
  ]);
  expect(await server.problems(path, `${start}aws:dynamodb:Tabel`)).toHaveLength(1);
  const anchored = `${table}<<: &shared { tags: { a: b } }\n  other:\n    type: aws:dynamodb:Table\n    properties:\n      <<: *shared`;
  expect(await server.problems(path, anchored)).toEqual([]);

  const stack = join(dir, 'stacks/dev.yaml');
  expect(await server.problems(stack, `${readFileSync(stack, 'utf8')}secret: keyfile`)).toEqual([
    expect.stringContaining('secret is not allowed'),
  ]);
});

test("with the settings that drystone schema writes, it knows the project's own names", async () => {
  const dir = tempFolder(OWN_TYPES);
  await writeSchemas({ dir });
  const server = await editor(
    dir,
    JSON.parse(readFileSync(join(dir, '.vscode/settings.json'), 'utf8'))['yaml.schemas'],
  );
  const site = 'resources:\n  a:\n    type: ./components/site.yaml\n    properties:\n      ';
  expect(await server.complete(join(dir, 'drystone.yaml'), site)).toEqual(['title']);
  expect(await server.complete(join(dir, 'stacks/dev.yaml'), 'config:\n  ')).toEqual(['size', 'apiKey']);
  expect(await server.complete(join(dir, 'stacks/dev.yaml'), 'config:\n  size: ')).toEqual(['small', 'large']);
  expect(await server.problems(join(dir, 'components/site.yaml'), 'input: {}')).toHaveLength(1);
  expect(await server.problems(join(dir, 'shop.test.yaml'), 'tests: { a: { run: down } }')).toHaveLength(1);
});

test('it knows the types that a program uses of a real Terraform provider', async () => {
  const fence = await fenceProviders();
  onTestFinished(() => fence.close());
  const dir = tempFolder();
  cpSync('examples/tls-certificates', dir, { recursive: true });
  const { diagnostics, comment } = await writeSchemas({ dir, env: fence.env });
  expect(diagnostics).toEqual([]);
  expect(await explain('tls_private_key', { dir, env: fence.env })).toMatchObject({ sections: ['resources'] });
  expect(fence.running()).toEqual([]);

  const server = await editor(dir);
  const path = join(dir, 'drystone.yaml');
  const program = `${comment}\n${readFileSync(path, 'utf8')}`;
  expect(await server.problems(path, program)).toEqual([]);
  // A block may be written as a mapping or as a list, and is checked either way.
  for (const subject of ['{ name: a }', '[{ name: a }]']) {
    const misspelt = program.replace('{ common_name: Example Root }', subject);
    expect(await server.problems(path, misspelt)).toEqual([expect.stringContaining('name is not allowed')]);
  }
  expect(await server.problems(path, program.replace('ecdsa_curve', 'curve'))).toEqual([
    expect.stringContaining('curve is not allowed'),
  ]);
});

function kindOf(path: string) {
  if (/\.test\.ya?ml$/.test(path)) return 'test';
  return path.includes('/stacks/') ? 'stack' : path.includes('/components/') ? 'component' : 'program';
}

test('it finds nothing wrong in any example, template or standard component', async () => {
  const server = await editor(resolve('.'));
  const ignore = ['**/node_modules/**', '**/Pulumi*.yaml', '**/manifests/**'];
  const paths = globSync(['examples/**/*.yaml', 'stdlib/**/*.yaml'], { ignore });
  expect(paths).toContain('examples/gcp-analytics/drystone.yaml');
  const found = await Promise.all(
    paths.map(async (path) => {
      const text = `${readFileSync(path, 'utf8')}\n# yaml-language-server: $schema=${resolve(`schema/${kindOf(path)}.schema.json`)}\n`;
      const problems = await server.problems(resolve(path), text);
      // A key that nothing takes shows that the schema was in force.
      expect(await server.problems(resolve(path), `${text}stranger: 1\n`), path).toHaveLength(problems.length + 1);
      return problems.map((problem) => `${path}:${problem}`);
    }),
  );
  expect(found.flat()).toEqual([]);
});
