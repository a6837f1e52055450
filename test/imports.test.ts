// Holds the import table of docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { cycleGroups } from '../src/core/reachability.js';

const PROJECT = [
  'plugin',
  'expression',
  'language',
  'evaluator',
  'programs',
  'providers',
  'secrets',
  'report',
  'engine/index',
  'state/index',
  'stdlib/index',
];
const DEPLOY = [...PROJECT, 'project'];
const FEATURE = [...DEPLOY, 'deploy'];

/** A part may import these parts and files, itself and, except for stdlib, core. The longest name that fits counts. */
const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  plugin: [],
  expression: [],
  cloud: [],
  platform: [],
  search: [],
  grpc: [],
  pulumi: ['grpc', 'plugin'],
  secrets: ['cloud'],
  state: ['secrets', 'cloud', 'platform'],
  language: ['expression'],
  evaluator: ['language', 'expression', 'plugin', 'search'],
  programs: ['language', 'evaluator', 'plugin', 'pulumi', 'grpc', 'providers/process'],
  engine: ['plugin', 'state/index'],
  providers: [
    'plugin',
    'platform',
    'providers/process',
    'providers/typescript',
    'providers/terraform',
    'providers/pulumi',
    'providers/simulated',
  ],
  'providers/process': [],
  'providers/pulumi': ['plugin', 'grpc', 'pulumi', 'providers', 'providers/process', 'providers/simulated'],
  'providers/simulated': ['plugin'],
  'providers/typescript': ['plugin', 'providers', 'providers/process'],
  'providers/terraform': [
    'plugin',
    'grpc',
    'cloud',
    'platform',
    'providers',
    'providers/process',
    'providers/simulated',
  ],
  report: ['plugin', 'engine/index'],
  runner: ['report'],
  'runner/child': ['report', 'runner', 'index', 'api', 'features/watch', 'lsp'],
  project: [
    ...PROJECT,
    'cloud/team/address',
    'cloud/team/client',
    'cloud/team/cloud-identity',
    'cloud/team/protocol',
    'platform',
    'providers/pulumi/programs-at',
    'providers/terraform',
  ],
  deploy: DEPLOY,
  'features/convert': [...FEATURE, 'pulumi'],
  'features/editor': [...DEPLOY, 'search'],
  'features/import': [...FEATURE, 'providers/terraform', 'providers/pulumi', 'pulumi'],
  'features/new': [...DEPLOY, 'stdlib/templates/index'],
  'features/project-tests': FEATURE,
  'features/provider-server': [...DEPLOY, 'grpc', 'pulumi'],
  'features/providers': [...DEPLOY, 'providers/terraform'],
  'features/watch': [...FEATURE, 'runner'],
  api: [...FEATURE, 'features', 'runner', 'stdlib/types'],
  index: ['api', 'project', 'testing'],
  lsp: [...DEPLOY, 'features/editor', 'runner'],
  testing: ['plugin', 'providers', 'providers/typescript'],
  jobs: ['report', 'cloud', 'providers/process'],
  'jobs/source': [...DEPLOY, 'jobs', 'cloud', 'platform'],
  'jobs/child': [...FEATURE, 'index', 'features/editor', 'jobs', 'jobs/source', 'cloud'],
  server: ['report', 'state/index', 'cloud', 'jobs', 'platform'],
  demo: ['server', 'cloud', 'jobs', 'jobs/source'],
  ui: ['index'],
  console: ['server', 'report', 'ui', 'jobs/protocol'],
  cli: [
    'index',
    'ui',
    'lsp/serve',
    'report/run-host',
    'runner/uncaught-error',
    'server',
    'demo',
    'jobs',
    'jobs/source',
    'cloud',
  ],
  stdlib: ['plugin/index', 'cloud', 'platform', 'language/yaml/kubernetes-yaml'],
};
const ONLY_IMPORTER: Record<string, string> = {
  yaml: 'language',
  jsonata: 'expression',
  ajv: 'core',
  ink: 'ui',
  commander: 'cli',
  'vscode-languageserver': 'lsp',
  'vscode-languageserver-textdocument': 'lsp',
};

const moduleOf = (path: string) => path.replace(/^src\//, '').replace(/\.[jt]sx?$/, '');
const isIn = (module: string, part: string) => `${module}/`.startsWith(`${part}/`);
const partOf = (module: string) => Object.keys(MAY_IMPORT).findLast((part) => isIn(module, part));

const specifiersIn = (text: string) =>
  Array.from(text.matchAll(/(?:\bfrom |\bimport ?\(?|\brequire\()'([^']+)'/g), (match) => match[1]!);
const targetOf = (file: string, specifier: string) => moduleOf(posix.join(posix.dirname(file), specifier));

function breaches(file: string, text: string) {
  const from = partOf(moduleOf(file))!;
  const allowed = [from, ...(from === 'stdlib' ? [] : ['core']), ...MAY_IMPORT[from]!];
  return specifiersIn(text).filter((specifier) => {
    if (!specifier.startsWith('.')) return (ONLY_IMPORTER[specifier.split('/')[0]!] ?? from) !== from;
    const target = targetOf(file, specifier);
    const group = isIn(target, 'features') && 'features';
    return !allowed.some((one) => [partOf(target), target, group].includes(one));
  });
}

/** The modules that import each other, directly or not. Imports of types and on demand count too. */
function circles(sources: Map<string, string>) {
  const imports = new Map(
    [...sources].map(([file, text]) => [
      moduleOf(file),
      specifiersIn(text).flatMap((one) => (one.startsWith('.') ? targetOf(file, one) : [])),
    ]),
  );
  const groups = cycleGroups(imports.keys(), (module) => imports.get(module) ?? []);
  return [...imports].flatMap(([module, targets]) =>
    targets.some((target) => groups.get(target) === groups.get(module)) ? module : [],
  );
}

const SOURCES = new Map(
  ['src', 'stdlib']
    .flatMap((root) => readdirSync(root, { recursive: true, encoding: 'utf8' }).map((name) => `${root}/${name}`))
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [file.replaceAll('\\', '/'), readFileSync(file, 'utf8')]),
);

test('every import keeps to the table', () => {
  expect(new Set([...SOURCES.keys()].map(moduleOf).map(partOf))).toEqual(new Set(Object.keys(MAY_IMPORT)));
  expect([...SOURCES].flatMap(([file, text]) => breaches(file, text).map((one) => `${file}: ${one}`))).toEqual([]);
});

test('the console takes only types from the server and the reports', () => {
  const taken = [...SOURCES]
    .filter(([file]) => isIn(moduleOf(file), 'console'))
    .flatMap(([file, text]) =>
      specifiersIn(text.replace(/^import type [^;]+;/gm, '')).map((one) => targetOf(file, one)),
    );
  expect(taken).toContain('console/api/client');
  expect(taken.filter((target) => isIn(target, 'server') || isIn(target, 'report'))).toEqual([]);
});

test('no import is part of a circle', () => {
  expect(circles(SOURCES)).toEqual([]);
});

test('a circle through a type or an import on demand is found', () => {
  const sources = new Map([
    ['src/a.ts', "import type { B } from './b.js';"],
    ['src/b.ts', "await import('./a.js');"],
    ['src/c.ts', "import { a } from './a.js';"],
  ]);
  expect(circles(sources)).toEqual(['a', 'b']);
});

test.each([
  ['src/engine/a.ts', "import { x } from '../language/index.js';"],
  ['src/engine/a.ts', "await import('yaml');"],
  ['src/cli/a.ts', "import type { X } from '../deploy/types.js';"],
  ['src/deploy/a.ts', "import { x } from '../engine/plan/order.js';"],
  ['src/project/a.ts', "import { x } from '../deploy/plan-stack.js';"],
  ['src/features/editor/a.ts', "import { x } from '../../deploy/plan-stack.js';"],
  ['src/features/watch/a.ts', "import { x } from '../editor/index.js';"],
  ['src/providers/terraform/a.ts', "import { x } from '../typescript/run-hook.js';"],
  ['src/runner/a.ts', "import { x } from '../deploy/plan-stack.js';"],
  ['src/api/a.ts', "import { x } from '../runner/child/operations.js';"],
  ['stdlib/a.ts', "import { x } from '../src/core/value.js';"],
])('%s may not %s', (file, text) => {
  expect(breaches(file, text)).toHaveLength(1);
});
