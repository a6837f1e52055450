import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStack, runTests } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';

const PROGRAM = `name: shop
config:
  region: { default: eu-west-1, allowed: [eu-west-1, us-east-1] }
  tables: { type: list, items: string, default: [orders, carts] }
  key: { type: string, secret: true, default: none }
resources:
  tables:
    type: aws:dynamodb:Table
    forEach: \${config.tables}
    properties: { name: "\${project}-\${stack}-\${each.key}", partitionKey: { name: id, type: string } }
    options: { protect: "\${stack = 'prod'}" }
  token: { type: "random:String" }
  note: { type: "local:File", properties: { path: out/note.txt, content: "\${$file('in.txt')} \${config.key}" } }
outputs:
  count: \${$count(tables)}
`;
const project = (tests: string, files = {}) =>
  tempFolder({
    'drystone.yaml': PROGRAM,
    'in.txt': 'hello',
    'stacks/dev.yaml': 'sandbox: true',
    'stacks/prod.yaml': '',
    'shop.test.yaml': `tests:\n${tests}`,
    ...files,
  });

test('tests run on a plan or in a throw-away sandbox, and touch neither state, files nor keys', async () => {
  const dir = project(`
  on the plan:
    stack: prod
    config: { tables: [orders] }
    expect: ["\${plan.summary.create = 3}", "\${tables.orders.name = 'shop-prod-orders'}", "\${outputs.count = 1}"]
  deployed, although it is protected:
    stack: prod
    run: up
    expect: ["\${$length(token.result) > 0}", "\${$contains(note.content, 'hello')}"]
  a wrong region is refused:
    config: { region: mars-1 }
    expectError: region
`);
  await (await openStack({ dir, stack: 'dev' })).up();
  await (await openStack({ dir, stack: 'prod' })).config.set('key', 'real-secret');
  const before = readFiles(dir);
  const home = tempFolder();
  const { tests, summary } = await runTests({ dir, env: { HOME: home } });
  expect([tests.flatMap(({ diagnostics }) => diagnostics), summary]).toEqual([[], { passed: 3, failed: 0 }]);
  expect([readFiles(dir), readFiles(home)]).toEqual([before, {}]);
});

test.each([
  [
    'expect: ["${plan.summary.create = 9}"]',
    { message: 'this is not true', hint: 'plan.summary.create is 4', line: 2 },
  ],
  ['expect: ["${$length(token.result) = 1}"]', { hint: expect.stringContaining('run: up') }],
  ['expect: ["${tokn.result = 1}"]', { code: 'unknown-name', file: 'shop.test.yaml' }],
  ['expectError: region', { message: 'there was no error' }],
  ['config: { region: mars-1 }, expect: ["${true}"]', { code: 'invalid-value', file: 'shop.test.yaml' }],
])('%s fails, and says why', async (body, diagnostic) => {
  expect((await runTests({ dir: project(`  one: { ${body} }`) })).tests).toMatchObject([
    { passed: false, diagnostics: [diagnostic] },
  ]);
});

test('another error than the expected one is a failure', async () => {
  const { tests } = await runTests({ dir: project('  one: { config: { region: mars-1 }, expectError: quota }') });
  expect(codesOf(tests[0]!)).toEqual(['test-failed', 'invalid-value']);
});

test('a provider without an emulator is simulated and never connected, for a plan and for up', async () => {
  const files = {
    'drystone.yaml': 'name: shop\nproviders: { acme: { source: ./acme.js } }\nresources: { a: { type: "acme:Note" } }',
    'acme.js':
      'export default { connect() { throw new Error("connected"); }, resources: { Note: { inputs: {}, create() {} } } };',
  };
  const dir = project(
    `  plan: { expect: ["\${plan.summary.create = 1}"] }
  up: { run: up, expect: ["\${plan.status = 'done'}", "\${plan.simulated.name = 'acme'}", "\${$exists(a.id)}"] }`,
    files,
  );
  expect((await runTests({ dir })).summary).toEqual({ passed: 2, failed: 0 });
  expect(codesOf(await failure(runTests({ dir, name: 'nothing' })))).toEqual(['no-tests']);
});

test('a test adopts nothing, so it cannot change or delete what the program imports', async () => {
  const outside = tempFolder({ 'kept.txt': 'precious' });
  const path = JSON.stringify(join(outside, 'kept.txt'));
  const dir = project(
    '  plan: { expect: ["${plan.summary.create = 2}"] }\n  up: { run: up, expectError: sandbox-refused }',
    {
      'drystone.yaml': `name: shop
providers: { acme: { source: ./acme.js } }
resources:
  note: { type: "acme:Note", when: "\${config.note}", options: { import: "7" } }
  files: { type: "local:File", forEach: "\${[stack]}", properties: { path: ${path}, content: new }, options: { import: ${path} } }
config: { note: { default: true } }`,
      'acme.js':
        'export default { sandbox: "not-needed", resources: { Note: { inputs: {}, create: () => ({ id: "1" }) } } };',
    },
  );
  expect((await runTests({ dir })).tests).toMatchObject([{ diagnostics: [] }, { diagnostics: [] }]);
  expect(readFiles(outside)).toEqual({ 'kept.txt': 'precious' });
});

test.each([
  ['prod', ['sandbox-refused'], {}],
  ['dev', [], { dev: '' }],
])('allowInSandbox lets a test act for real only as a sandbox stack: %s', async (stack, codes, files) => {
  const outside = tempFolder();
  const create = [process.execPath, '-e', 'fs.writeFileSync(process.argv[1], "")', join(outside, '${stack}')];
  const dir = project(`  up: { stack: ${stack}, run: up, expect: ["\${true}"] }`, {
    'drystone.yaml': `name: shop
providers: { local: { allowInSandbox: true } }
resources: { run: { type: "local:Command", properties: { create: ${JSON.stringify(create)} } } }`,
  });
  expect([codesOf((await runTests({ dir })).tests[0]!), readFiles(outside)]).toEqual([codes, files]);
});

test('the command lists each test, and fails if one does', async () => {
  const dir = project('  good: { expect: ["${1 = 1}"] }\n  bad: { expect: ["${stack = project}"] }');
  const { status, stdout } = await runCli(dir, ['test']);
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/passed {2}good\n {2}FAILED {2}bad\n[^]*stack is "dev"[^]*1 passed, 1 failed/),
  ]);
  expect((await runCli(dir, ['test', 'shop.test.yaml', '--name', 'good', '--json'])).json).toMatchObject({
    summary: { passed: 1, failed: 0 },
  });
});

test('files that look like tests and are not run get a warning, unless files are named', async () => {
  const strays = { 'c.test.YAML': '[', 'more/d.test.yaml.txt': '[', 'node_modules/e/e.test.YAML': '[' };
  const dir = project('  good: { expect: ["${1 = 1}"] }', strays);
  const { status, stderr } = await runCli(dir, ['test']);
  expect([status, stderr.match(/\S+(?= is not run)/g)]).toEqual([0, ['c.test.YAML', 'more/d.test.yaml.txt']]);
  expect((await runTests({ dir, files: ['shop.test.yaml'] })).warnings).toBeUndefined();
  const { diagnostics } = await failure(runTests({ dir, name: 'other' }));
  expect(diagnostics.map(({ code }) => code)).toEqual(['no-tests', 'skipped-file', 'skipped-file']);
});
