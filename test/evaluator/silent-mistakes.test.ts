import { describe, expect, test } from 'vitest';
import { openProject, openStack } from '../../src/index.js';
import { tempFolder } from '../support/folder.js';
import { run } from './harness.js';

const output = (expression: string) => `\noutputs:\n  result: >-\n    \${${expression}}`;

describe('variables that are written out', () => {
  const variables =
    "\nvariables:\n  me: { account: abc, stacks: [staging, prod] }\n  size: \"${stack = 'dev' ? 1 : 'auto'}\"";

  test.each(['me.account = 123456789012', 'stack != me.stacks', '1 in me.stacks'])(
    '%s is refused',
    async (expression) => {
      const { diagnostics } = await run(variables + output(expression));
      expect(diagnostics).toMatchObject([{ message: expect.stringContaining('can never be equal') }]);
    },
  );

  test.each(['stack in me.stacks', "size = 'auto'", 'me.account = null'])('%s is false', async (expression) => {
    expect(await run(variables + output(expression))).toMatchObject({ found: [], outputs: { result: false } });
  });
});

describe('names of stacks', () => {
  const project = (program: string, stacks: string[], files: Record<string, string> = {}) =>
    tempFolder({
      'drystone.yaml': `name: shop${program}`,
      ...Object.fromEntries(stacks.map((name) => [`stacks/${name}.yaml`, 'sandbox: true'])),
      ...files,
    });
  async function validate(dir: string) {
    const { diagnostics } = await (await openProject({ dir, env: {} })).validate();
    return diagnostics.map(({ severity, code }) => `${severity} ${code}`);
  }

  test.each([
    ["stack = 'production'", ['dev', 'prod'], ['error']],
    ["stack = 'production'", ['Prod'], ['error']],
    ["'prod' != stack", ['Prod'], ['error']],
    ["stack in ['stage', 'qa']", ['staging'], ['error', 'warning']],
    ["stack = 'prod'", ['dev'], ['warning']],
    ["stack in ['prod', 'production']", ['prod'], ['warning']],
    ["stack = 'production'", ['prod', 'production'], []],
    ["stack = 'development'", [], []],
    ["[{'stack': 'x'}][stack = 'production'][]", ['prod'], []],
  ])('%s among %j gives %j', async (expression, stacks, severities) => {
    const found = await validate(project(output(expression), stacks));
    expect(found).toEqual(severities.map((severity) => `${severity} unknown-stack`));
  });

  test("a policy's condition is checked", async () => {
    const policy = `\npolicies:\n  strict:\n    when: \${stack = 'production'}\n    require: \${change.protect}`;
    expect(await validate(project(policy, ['prod']))).toEqual(['error unknown-stack']);
  });

  test.each([
    ['qa', []],
    ['production', ['error unknown-stack']],
  ])('an installed component that names %s gives %j', async (name, found) => {
    const files = { 'node_modules/kit/part.yaml': output(`stack = '${name}'`) };
    const program = '\nresources:\n  part: { type: ./node_modules/kit/part.yaml }';
    expect(await validate(project(program, ['prod'], files))).toEqual(found);
  });

  test('no plan is made with a guard that misses its stack', async () => {
    const stack = await openStack({ dir: project(output("stack = 'production'"), ['prod']), stack: 'prod' });
    await expect(stack.preview()).rejects.toThrow('there is no stack "production", but there is "prod"');
  });
});

describe('keys of a loop', () => {
  const loop = (forEach: string) => `\nresources:\n  boxes:\n    type: cloud:Box\n    forEach: ${forEach}`;
  const files = { 'names.txt': 'sales\r\nops\r\n' };

  test('the lines of a file from Windows are refused, once for each cause', async () => {
    const { diagnostics, found, addresses } = await run(loop(`\${$split($file('names.txt'), "\\n")}`), { files });
    expect(diagnostics.map(({ message }) => message)).toEqual([
      expect.stringMatching(/"sales\\r" .* carriage return.*Windows/),
      expect.stringMatching(/"" .* is empty/),
    ]);
    expect(found).toEqual(Array(2).fill(expect.stringContaining('invalid-loop drystone.yaml:5')));
    expect(addresses).toEqual([]);

    const remedy = /write (.*)\.$/.exec(diagnostics[0]?.hint ?? '')?.[1];
    const mended = await run(loop(`\${${remedy}}`), { files });
    expect(mended.found).toEqual([]);
    expect(mended.addresses).toEqual([expect.stringContaining('sales'), expect.stringContaining('ops')]);
  });

  test.each([
    ["${$split('a, b', ',')}", 'starts or ends with a space'],
    ['{ "a\\tb": 1 }', 'invisible character'],
    ['[a]\n    key: "${each.value}\\r${each.value}"', 'carriage return'],
  ])('%s is refused', async (forEach, words) => {
    expect((await run(loop(forEach))).diagnostics).toMatchObject([{ message: expect.stringContaining(words) }]);
  });

  test('a mapping may have an empty key', async () => {
    const { found, addresses } = await run(loop('{ "": 1, "cost centre": 2 }'));
    expect(found).toEqual([]);
    expect(addresses).toHaveLength(2);
  });
});

describe('files', () => {
  const files = { 'data/é😀.md': 'é — €😀', 'pages/en/a.md': '', 'pages/de/a.txt': '' };

  test.each([
    ['dta/*.txt', 'the folder "dta" does not exist'],
    ['data/old/**/*.txt', 'the folder "data/old" does not exist'],
    ['dta/a.txt', 'the folder "dta" does not exist'],
    ['drystone.yaml/*', 'the folder "drystone.yaml" is a file'],
    ['{data,more}/*.txt', 'the folder "more" does not exist'],
    ['{data,more}/*.md', 'the folder "more" does not exist'],
    ['pages/{en,fr}/*.{md,txt}', 'the folder "pages/fr" does not exist'],
    ['{data,pages/{en,fr}}/*.md', 'the folder "pages/fr" does not exist'],
    ['{data/*.md,more/*.md}', 'the folder "more" does not exist'],
  ])('$files of %s is refused', async (pattern, message) => {
    const { diagnostics } = await run(output(`$files('${pattern}') ?? []`), { files });
    expect(diagnostics).toMatchObject([{ code: 'unreadable-file', message }]);
  });

  test('$files refuses braces with a billion combinations', async () => {
    const { diagnostics } = await run(output(`$files('${'{a,b}'.repeat(30)}/*')`), { files });
    expect(diagnostics).toMatchObject([{ message: 'the braces in this pattern have too many combinations' }]);
  });

  test.each([
    ["$files('data/*.txt')", []],
    ["$files('{data,pages/{en,de}}/*.md')", ['data/é😀.md', 'pages/en/a.md']],
    ["$files('./pages/{en,de}/*.md')", ['pages/en/a.md']],
    ["$files('pages/en/{a,b}.md')", ['pages/en/a.md']],
    ["$files('*/{en,fr}/*.md')", ['pages/en/a.md']],
    ["$files('*/old/*.txt')", []],
    ["$files('data/*')", ['data/é😀.md']],
    ["$fromYaml($toYaml($file('data/é😀.md')))", 'é — €😀'],
  ])('%s gives %j', async (expression, result) => {
    expect(await run(output(expression), { files })).toMatchObject({ found: [], outputs: { result } });
  });
});
