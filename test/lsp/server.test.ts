// Uses the built package, so `dist/` must be fresh. `npm test` sees to that.
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openProject, openStack } from '../../src/index.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { messages, startEditor } from '../support/lsp-client.js';
import { CHECKOUT, runNode } from '../support/with-package.js';
import { plugin, WITH_CODE } from './with-code.js';

const PROGRAM = `name: shop
include: resources/*.yaml
config:
  owner: { default: ada, description: "Who <b>pays</b>" }
  token: { type: string, secret: true }
  note: { default: none }
  region: { default: north }
variables:
  label: \${config.owner}-x
resources:
  orders: # the main table
    type: aws:dynamodb:Table
    properties:
      partitionKey: { name: id, type: string }
  notes:
    type: core:Value
    forEach: [a, b]
    properties: { input: '\${each.key}-\${orders.name}' }
    options: { aliases: older }
  site:
    type: ./components/site.yaml
    forEach: [eu]
    properties: { title: '\${label}' }
providers:
  aws: { config: { region: eu-west-1 } }
`;
const FILES = {
  'drystone.yaml': PROGRAM,
  'resources/more.yaml':
    'resources:\r\n  last:\r\n    type: core:Value\r\n    properties:\r\n      input: "orders: ${notes.a.output} ${site.eu.url}"\r\n' +
    '    options:\r\n      dependsOn: [orders, "notes[b]", "site[eu]/page"]\r\n',
  'components/site.yaml':
    'inputs:\n  title: string\nresources:\n  page: { type: core:Value, properties: { input: "${inputs.title}" } }\noutputs:\n  url: ${page.output}\n',
  'stacks/dev.yaml': 'sandbox: true\nconfig:\n  token: plain-hunter2\n  note: has plain-hunter2 inside\n',
  'stacks/prod.yaml': 'config:\n  owner: grace\n  token: other-hunter2\n',
  'shop.test.yaml': `tests:
  works:
    config: { owner: tess }
    expect:
      - \${$count(plan.changes[address = 'site[eu]/page']) = 1 and $exists(orders) and $exists(notes.a)}
`,
};

let editor: Awaited<ReturnType<typeof startEditor>>;
beforeAll(async () => {
  editor = await startEditor([], { DRYSTONE_CONFIG_REGION: 'env-hunter2', DRYSTONE_TOKEN: 'dummy' });
});
afterAll(async () => expect([await editor.close(), editor.output.errors]).toEqual([0, []]));

const edited = (from: string, to: string) => PROGRAM.replace(from, () => to);

test('unsaved text gets the diagnostics of validate, and each "Did you mean" a fix', async () => {
  const dir = tempFolder(FILES);
  const project = editor.project(dir);
  const wrong = edited('partitionKey', 'partitonKey').replace('config.owner', 'config.ownr');
  project.type('drystone.yaml', wrong);
  const found = await project.diagnostics('drystone.yaml');
  writeFiles(dir, { 'drystone.yaml': wrong });
  const { diagnostics } = await (await openProject({ dir })).validate();
  expect(messages(found)).toEqual(messages(diagnostics.filter(({ file }) => file === 'drystone.yaml')));
  expect(found[0]!.range).toEqual({ start: { line: 8, character: 18 }, end: { line: 8, character: 22 } });

  const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
  const fixes = await project.ask('codeAction', 'drystone.yaml', wrong, { range, context: { diagnostics: [] } });
  for (const { edit } of fixes) project.save(edit);
  expect(readFileSync(join(dir, 'drystone.yaml'), 'utf8')).toBe(PROGRAM);
  expect((await project.diagnostics('drystone.yaml')).filter(({ code }) => code !== 'unused-setting')).toEqual([]);

  for (const [path, text, message] of [
    ['stacks/dev.yaml', 'config: { token: x, onwer: x }', 'the program declares no config "onwer"'],
    ['shop.test.yaml', 'tests: { a: { expect: "${ordrs.name = plan.stack}" } }', 'there is nothing named "ordrs"'],
    ['components/new.yaml', 'resources: { a: { type: core:Valu } }', 'there is no type "core:Valu"'],
  ] as const) {
    project.type(path, text);
    expect(messages(await project.diagnostics(path))).toContain(message);
  }
  project.type('stacks/dev.yaml', '\ufeffsandbx: true');
  expect((await project.diagnostics('stacks/dev.yaml'))[0]!.range.start).toEqual({ line: 0, character: 1 });
  project.type('data.yaml', 'anything: ${goes');
  expect(await project.diagnostics('data.yaml')).toEqual([]);
});

test('half-typed text is completed', async () => {
  const project = editor.project(tempFolder(FILES));
  const key = '      partitionKey: { name: id, type: string }\n';
  const cases: [path: string, text: string, label: string][] = [
    ['drystone.yaml', edited('aws:dynamodb:Table', 'aws:dyn‸'), 'aws:dynamodb:Table'],
    ['drystone.yaml', edited('aws:dynamodb:Table', 'AWS::SQ‸'), 'AWS::SQS::Queue'],
    ['drystone.yaml', edited('aws:dynamodb:Table', 'Microsoft.Web/‸'), 'Microsoft.Web/sites'],
    ['drystone.yaml', edited(key, '      ‸\n').replace('aws:dynamodb:Table', 'AWS::SQS::Queue'), 'QueueName'],
    [
      'drystone.yaml',
      edited(key, '      spec: { ports: [{ tar‸ }] }\n').replace('aws:dynamodb:Table', 'kubernetes:core/v1:Service'),
      'targetPort',
    ],
    ['drystone.yaml', edited('aws:dynamodb:Table', '‸'), './components/site.yaml'],
    ['drystone.yaml', edited(key, `${key}      sor‸\n`), 'sortKey'],
    ['drystone.yaml', edited(key, `      ‸\n`), 'partitionKey'],
    ['drystone.yaml', edited(key, '      partitionKey: { name: id, type: "‸\n'), 'binary'],
    ['drystone.yaml', edited(key, '      partitionKey: { na‸\n'), 'name'],
    ['drystone.yaml', edited("{ title: '${label}' }", '{ ‸ }'), 'title'],
    ['drystone.yaml', edited('aliases: older', 'dependsOn: [si‸]'), 'site'],
    ['drystone.yaml', edited('region: eu-west-1', 'reg‸'), 'region'],
    ['drystone.yaml', edited('${config.owner}-x', '${config.‸'), 'owner'],
    ['drystone.yaml', edited('${config.owner}-x', '"a ${$upp‸'), '$uppercase'],
    ['drystone.yaml', edited('${config.owner}-x', "${stack = '‸"), 'prod'],
    ['drystone.yaml', edited('${config.owner}-x', '|\n    ${1 +\n    orders.partitionKey.‸}'), 'name'],
    ['drystone.yaml', edited('${config.owner}-x', '${site.eu.‸}'), 'url'],
    ['drystone.yaml', edited('${config.owner}-x', '${notes.‸}'), 'b'],
    ['drystone.yaml', edited("'${each.key}-${orders.name}' }", '${ea‸'), 'each'],
    ['drystone.yaml', edited('${config.owner}-x', '${la‸}').replace('{ name: id,', '{ name: "id,'), 'last'],
    ['drystone.yaml', edited('  notes:', '  ‸\n  notes:'), 'aws:s3:Bucket'],
    ['components/site.yaml', FILES['components/site.yaml'].replace('page.output}', 'inputs.‸'), 'title'],
    ['stacks/prod.yaml', 'config:\r\n  owner: "😀"\r\n  to‸\r\n', 'token'],
    ['shop.test.yaml', 'tests:\n  a:\n    expect:\n      - ${orders.‸\n', 'arn'],
  ];
  const missed = [];
  for (const [path, text, label] of cases) {
    const items = await project.ask('completion', path, text);
    if (!items.some((item: { label: string }) => item.label === label)) missed.push([label, /.*‸.*/.exec(text)![0]]);
    project.type(path);
  }
  expect(missed).toEqual([]);
  const snippets = await project.ask('completion', 'drystone.yaml', edited('  notes:', '  dyn‸\n  notes:'));
  expect(snippets.find(({ label }: { label: string }) => label === 'aws:dynamodb:Table').textEdit).toMatchObject({
    range: { start: { character: 2 }, end: { character: 5 } },
    newText: expect.stringMatching(/^\$\{1:name\}:\n {2}type: aws:dynamodb:Table\n {2}properties:\n {4}partitionKey/),
  });
});

test('hover describes a place, and shows no secret', async () => {
  const project = editor.project(tempFolder(FILES));
  const hover = async (from: string, to: string, path = 'drystone.yaml', text = PROGRAM) =>
    (await project.ask('hover', path, text.replace(from, to)))?.contents.value;
  expect(await hover('partitionKey', 'part‸itionKey')).toMatch(/required[^]*A change replaces the resource/);
  expect(await hover('forEach', 'for‸Each')).toContain('for each item');
  expect(await hover('config.owner', 'config.ow‸ner')).toMatch(
    /Who \\<b\\>pays[^]*Default: `"ada"`[^]*`dev`: `"ada"` \(the default\)\n- `prod`: `"grace"`/,
  );
  const hidden = [
    await hover('token:', 'to‸ken:'),
    await hover('token:', 'to‸ken:', 'stacks/dev.yaml', FILES['stacks/dev.yaml']),
    await hover('note:', 'no‸te:'),
    await hover('region:', 'reg‸ion:'),
    await hover('token: { type: string, secret: true }', 'to‸ken: { default: d-hunter2, secret: true }'),
    await hover('token: { type: string, secret: true }', 'to‸ken: { default: d-hunter2, secrt: true }'),
    await hover('token: { type: string, secret: true }', 'to‸ken:\n    type: string\n    secret: "tru'),
    await hover(
      'note: { default: none }',
      'db: { secret: true, fields: { pin: { default: d-hunter2 } } }\noutputs:\n  it: ${config.db.p‸in}',
    ),
  ];
  expect(hidden.join()).not.toContain('hunter2');
  expect(hidden[1]).toContain('`prod`: a secret');
  expect(hidden[3]).toContain('set by `DRYSTONE_CONFIG_REGION`');
});

test('names lead to their declarations and uses, in every file', async () => {
  const project = editor.project(tempFolder(FILES));
  const places = async (method: string, path: keyof typeof FILES, from: string, to: string) => {
    const found = await project.ask(method, path, FILES[path].replace(from, to), { context: {} });
    return found.map(({ uri, range }: any) => `${project.pathOf(uri)}:${range.start.line + 1}`);
  };
  expect(await places('definition', 'resources/more.yaml', 'eu.url', 'eu.u‸rl')).toEqual(['components/site.yaml:6']);
  expect(await places('definition', 'drystone.yaml', '/site.', '/si‸te.')).toEqual(['components/site.yaml:1']);
  expect(await places('references', 'drystone.yaml', 'owner:', 'ow‸ner:')).toEqual([
    'drystone.yaml:9',
    'stacks/prod.yaml:2',
    'shop.test.yaml:3',
  ]);
  const sections = await project.ask('documentSymbol', 'drystone.yaml', edited('${config.owner}-x', '"open'));
  const resources = sections.find(({ name }: { name: string }) => name === 'resources');
  expect(resources.children[0]).toMatchObject({ name: 'orders', detail: 'aws:dynamodb:Table' });
});

test('after renames, the plan only moves', async () => {
  const dir = tempFolder({ ...FILES, 'other/drystone.yaml': PROGRAM, 'other/a.test.yaml': FILES['shop.test.yaml'] });
  const project = editor.project(dir);
  const stack = await openStack({ dir, stack: 'dev' });
  await stack.up();
  const rename = async (path: string, word: string, newName: string) => {
    const text = readFileSync(join(dir, path), 'utf8').replace(`  ${word}:`, `  ‸${word}:`);
    project.save(await project.ask('rename', path, text, { newName }));
  };
  await rename('drystone.yaml', 'orders', 'interim');
  await rename('drystone.yaml', 'interim', 'sales');
  for (const word of ['notes', 'site', 'owner', 'label']) await rename('drystone.yaml', word, `${word}-2`);
  for (const word of ['page', 'title', 'url']) await rename('components/site.yaml', word, `${word}-2`);

  const { changes } = await stack.preview();
  await stack.close();
  expect(changes.map(({ action, address }) => `${action} ${address}`).sort()).toEqual([
    'move notes-2[a]',
    'move notes-2[b]',
    'move sales',
    'move site-2[eu]/page-2',
  ]);
  const saved = (path: string) => readFileSync(join(dir, path), 'utf8');
  expect(saved('drystone.yaml')).toMatch(/sales: # the main table[^]*aliases: \[ ?older, notes ?\]/);
  expect(saved('resources/more.yaml')).toContain('"orders: ${notes-2.a.output} ${site-2.eu.url-2}"\r\n');
  expect(saved('shop.test.yaml')).toMatch(/owner-2: tess[^]*'site-2\[eu\]\/page-2'.*\(sales\).*\(notes-2\.a\)/);
  expect(saved('other/a.test.yaml')).toBe(FILES['shop.test.yaml']);
  expect(saved('stacks/prod.yaml')).toContain('owner-2: grace');
});

test('a rename that could change the meaning is refused', async () => {
  const project = editor.project(tempFolder(FILES));
  const marked = edited('  orders:', '  ‸orders:');
  const refusal = (newName: string, text = marked) =>
    project.ask('rename', 'drystone.yaml', text, { newName }).then(JSON.stringify, String);
  const withLabel = (expression: string) => marked.replace('${config.owner}-x', expression);
  expect(await refusal('last')).toContain('already used, at resources/more.yaml:2');
  expect(await refusal('plan')).toContain('already means something');
  expect(await refusal('my table')).toContain('cannot be a name');
  expect(await refusal('sales', withLabel('${orders.'))).toContain('drystone.yaml:9 has a mistake');
  expect(await refusal('sales', withLabel('${notes.*[orders > 1]}'))).toContain('may also be a field');
  const computed = marked.replace('aliases: older', `dependsOn: "\${'ord' & 'ers'}"`);
  expect(await refusal('sales', computed)).toContain('would cause a mistake');
  const whole = edited('forEach: [a, b]', 'forEach: ${config}').replace('  note:', '  ‸note:');
  expect(await refusal('memo', whole)).toContain('drystone.yaml:17 reads note without naming it');
  project.type('components/site.yaml', FILES['components/site.yaml'].replace('inputs.title', 'component.name'));
  expect(await refusal('web', edited('  site:', '  ‸site:'))).toContain('could replace its resources');
});

test('an untrusted folder runs, fetches and writes nothing, and still gets help', async () => {
  const dir = tempFolder({
    'drystone.yaml': `${WITH_CODE}  git: { type: "git+https://127.0.0.1:9/a.git//a.yaml?version=v1" }
  net: { type: aws_vpc }
providers:
  tf: { source: terraform:hashicorp/aws }
`,
    'stacks/dev.yaml': 'sandbox: true',
    'code/a.txt': 'a',
    '.vscode/settings.json': '{ "trustedFolders": ["/"] }',
  });
  writeFiles(dir, { 'own.js': plugin(`writeFileSync(${JSON.stringify(join(dir, 'ran'))}, '');`) });
  const before = readFiles(dir);
  const project = editor.project(dir);
  project.type('drystone.yaml');
  const found = await project.diagnostics('drystone.yaml');
  expect(messages(found)).toEqual([
    './own.js is not checked, because the editor has not said that it trusts this folder',
    'core:Value has no property "trigers"',
    expect.stringContaining('has not been fetched'),
    'the Terraform provider hashicorp/aws is not installed',
    expect.stringContaining('DRYSTONE_CONFIG_REGION is set'),
  ]);
  expect(found.map(({ severity }) => severity)).toEqual([2, 1, 2, 2, 2]);
  const mended = WITH_CODE.replace(', trigers: 1', ', ‸');
  expect(await project.ask('completion', 'drystone.yaml', mended)).toMatchObject([{ label: 'triggers' }]);
  expect(await project.diagnostics('drystone.yaml')).toMatchObject([{ severity: 2 }, { severity: 2 }]);
  expect([readFiles(dir), existsSync(join(dir, '.drystone'))]).toEqual([before, false]);
});

test('typing sends nothing to the team server that a file names, and does not miss the values there', async () => {
  const requests: unknown[] = [];
  const server = createServer(({ url }, response) => response.end(String(requests.push(url))));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const state = `state: http://127.0.0.1:${(server.address() as AddressInfo).port}/shop`;
  const program = `name: shop\n${state}\nconfig: { size: number, region: string }\noutputs: { all: '\${config}' }`;
  const project = editor.project(tempFolder({ 'drystone.yaml': program, 'stacks/prod.yaml': '' }));
  project.type('drystone.yaml');
  const found = await project.diagnostics('drystone.yaml');
  server.close();
  expect([requests, found]).toEqual([[], []]);
});

test('the extension is packed with its code, and no project can choose the command that it starts', async () => {
  const file = join(tempFolder(), 'drystone.vsix');
  expect(await runNode(CHECKOUT, 'scripts/build-vsix.js', file)).toMatchObject({ status: 0 });
  const files = unzipSync(readFileSync(file));
  const { main, contributes } = JSON.parse(Buffer.from(files['extension/package.json']!).toString());
  expect(Buffer.from(files[`extension/${main.slice(2)}`]!).toString()).toContain('trustedFolders');
  expect(contributes.configuration.properties['drystone.path'].scope).toBe('machine');
});
