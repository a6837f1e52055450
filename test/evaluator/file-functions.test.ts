import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { tempFolder } from '../support/folder.js';
import { failure } from '../support/project.js';

type Files = Record<string, string | Uint8Array>;

const open = (program: object, files: Files) =>
  openStack({
    dir: tempFolder({
      'drystone.yaml': JSON.stringify({ name: 'shop', ...program }),
      'stacks/dev.yaml': 'sandbox: true',
      ...files,
    }),
  });
const preview = async (expression: string, files: Files = {}, more = {}) =>
  (await open({ outputs: { it: `\${${expression}}` }, ...more }, files)).preview();

const BYTES = new Uint8Array([0xff, 0, 0xfe]);
const FILES = {
  bytes: BYTES,
  'list.txt': '\ufeffa \r\n\r\n b\n',
  'two.yaml': '---\na: 1\n---\n# nothing\n---\na: 2\n',
  'start.sh': "serve ${port} $${HOME}\n${$join(hosts.('to ' & $), '\\n')}\n",
  'whole.txt': '${port}\n',
  'outer.txt': "<${$template('whole.txt', { 'port': port + 1 })}>",
  'hidden.txt': "${$secret('hunter2')}",
  'self.txt': "${$template('self.txt')}",
  'typo.txt': 'one\r\ntwo ${prot}',
  'bad.csv': 'a,b\n1,2\n3',
  'bad.json': '{\n"a": oops}',
  'bad.yaml': 'a: 1\n---\nb: 1\nb: 2',
  'latin.csv': Buffer.from('a\nJosé', 'latin1'),
};

test.each<[string, unknown]>([
  ["$fileBase64('bytes')", '/wD+'],
  ["$fileSha256('bytes')", createHash('sha256').update(BYTES).digest('hex')],
  ["$fileSha256('bytes', 'base64')", createHash('sha256').update(BYTES).digest('base64')],
  ["$md5('abc')", '900150983cd24fb0d6963f7d28e17f72'],
  ["$lines($file('list.txt'))", ['a', 'b']],
  ["[$cidrHost('10.0.2.9/24', 5), $cidrHost('10.0.2.0/23', -1)]", ['10.0.2.5', '10.0.3.255']],
  ["$cidrHost('fd00:1::/64', '17')", 'fd00:1::11'],
  ["$fromYaml($file('two.yaml'))", [{ a: 1 }, { a: 2 }]],
  ["$fromYaml('---\\na: 1\\n---')", { a: 1 }],
  ["$fromYaml('a: 1', { 'list': true })", [{ a: 1 }]],
  ["$template('start.sh', { 'port': 80, 'hosts': ['a', '${b}'] })", 'serve 80 ${HOME}\nto a\nto ${b}\n'],
  ["$template('outer.txt', { 'port': 80 })", '<81\n>'],
  ["$template('whole.txt', { 'port': $secret(80) })", '[secret]'],
  ["$template('hidden.txt')", '[secret]'],
])('%s', async (expression, value) => expect((await preview(expression, FILES)).outputs.it).toEqual(value));

test.each([
  ["$fromCsv($file('bad.csv'))", '$fromCsv cannot read bad.csv:3: the row ends before the column "b"'],
  ["$fromJson($file('bad.json'))", '$fromJson cannot read bad.json:2: "o" is not expected here'],
  ["$fromYaml($file('bad.yaml'))", '$fromYaml cannot read bad.yaml:4: a key is given twice'],
  ["$fromCsv('a,a')", '$fromCsv cannot read line 1 of the text'],
  ["$fromCsv($secret('hunter2,hunter2'))", '$fromCsv refused what it was given'],
  ["$fromCsv($file('latin.csv'))", 'line 2 is not valid UTF-8'],
  ["$fromCsv('a', { 'seperator': ';' })", 'has no option "seperator"'],
  ["$template('typo.txt', { 'port': 80 })", 'typo.txt:2: there is nothing named "prot"'],
  ["$template('whole.txt', { 'port': [1, 2] })", 'whole.txt:1: port is a list'],
  ["$template('typo.txt', { 'port': $secret(80) })", 'typo.txt:2: there is nothing named "prot"'],
  ["$template('self.txt')", 'more than 10 levels deep'],
  ["$cidrHost('10.0.0.0/24', 256)", 'has no address number 256'],
])('%s is refused', async (expression, message) => {
  const { diagnostics } = await failure(preview(expression, FILES));
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test('a mistake in a template is found while its values are unknown', async () => {
  const resources = { id: { type: 'random:String' } };
  const { diagnostics } = await failure(preview("$template('typo.txt', { 'port': id.result })", FILES, { resources }));
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining('typo.txt:2'), hint: 'Did you mean "port"?' }]);
});

const OWN = `import { defineFunction } from 'drystone';
export default defineFunction({ inputs: { text: 'string' }, run: () => ({ mine: true }) });`;

test("a project's function wins over a built-in one, except in a component from a library", async () => {
  const names = ['md5', 'archive', 'count', 'uppercase'];
  const files = {
    'own.ts': OWN,
    'local.yaml': "outputs:\n  it: ${$md5('abc')}",
    'node_modules/some-parts/package.json': '{ "name": "some-parts", "version": "1.0.0" }',
    'node_modules/some-parts/outer.yaml': 'resources:\n  inner: { type: ./inner.yaml }\noutputs:\n  it: ${inner.it}',
    'node_modules/some-parts/inner.yaml': "outputs:\n  it: ${$md5('abc')}",
  };
  const { outputs } = await preview(`[${names.map((name) => `$${name}('a').mine`).join()}, a.it.mine, b.it]`, files, {
    functions: Object.fromEntries(names.map((name) => [name, './own.ts'])),
    resources: { a: { type: './local.yaml' }, b: { type: 'some-parts/outer.yaml' } },
  });
  expect(outputs.it).toEqual([true, true, true, true, true, '900150983cd24fb0d6963f7d28e17f72']);
});

test.each([
  ['secret', './own.ts', 'duplicate-name'],
  ['md5', './missing.ts', 'plugin-not-found'],
])('the function %s from %s gives one error', async (name, source, code) => {
  const refused = await failure(preview(`$${name}('a')`, { 'own.ts': OWN }, { functions: { [name]: source } }));
  expect(refused.diagnostics).toMatchObject([{ code }]);
});
