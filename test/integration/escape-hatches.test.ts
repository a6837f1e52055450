import { expect, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { ESCAPE_HATCHES } from '../support/escape-hatches.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { failure } from '../support/project.js';
import { runNode, withPackage } from '../support/with-package.js';

const SLOW = { timeout: 300_000 };

test('every kind of plugin works from the command line, with no install', SLOW, async () => {
  const dir = tempFolder(ESCAPE_HATCHES.files);
  await ESCAPE_HATCHES.check(dir, (...args) => runCli(dir, args));
});

test('a script drives the same project through the package', SLOW, async () => {
  const dir = withPackage(tempFolder({ 'script.mjs': ESCAPE_HATCHES.script(tempFolder(ESCAPE_HATCHES.files)) }));
  const { stdout, stderr } = await runNode(dir, 'script.mjs');
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(ESCAPE_HATCHES.scriptPrints);
});

/** Each plugin is `plugin.ts`, has the given code on line 3, and is used after a resource that works. */
const KINDS = {
  component: ['defineComponent({ async build() {', '} })', '  it: { type: ./plugin.ts }'],
  function: [
    'defineFunction({ async run() {',
    'return 1; } })',
    '  it: { type: core:Value, properties: { input: "${$odd()}" } }\nfunctions: { odd: ./plugin.ts }',
  ],
  policy: ['definePolicy({ async checkResource() {', '} })', 'policies: { odd: { source: ./plugin.ts } }'],
  provider: [
    'defineProvider({ resources: { Thing: { inputs: {}, async create() {',
    'return { id: "1" }; } } } })',
    '  it: { type: odd:Thing, options: { dependsOn: [first] } }\nproviders: { odd: { source: ./plugin.ts } }',
  ],
};
type Kind = keyof typeof KINDS;

function projectWith(kind: Kind, code: string) {
  const [before, after, use] = KINDS[kind];
  return tempFolder({
    'plugin.ts': `import * as drystone from 'drystone';\nexport default drystone.${before}\n${code}\n${after};\n`,
    'drystone.yaml': `name: odd\nresources:\n  first: { type: random:String }\n${use}\n`,
    'stacks/dev.yaml': '',
  });
}

const FAULTS = { throws: 'throw new Error("oops");', 'does not compile': 'const = 1;' };
const CASES = Object.keys(KINDS).flatMap((kind) => Object.entries(FAULTS).map((fault) => [kind, ...fault]));

test.each(CASES)('a %s that %s is reported at its own line', async (kind, fault, code) => {
  const stack = await openStack({ dir: projectWith(kind as Kind, code!) });
  // A function that fails is shown where it was called, since that says what it was given.
  const inCall = kind === 'function' && fault === 'throws';
  expect((await failure(stack.up())).diagnostics).toMatchObject([
    inCall
      ? { file: 'drystone.yaml', line: 4, hint: expect.stringContaining('plugin.ts:3') }
      : { file: 'plugin.ts', line: 3 },
  ]);
  const made = (await stack.state.list()).filter(({ status }) => !status).map(({ address }) => address);
  expect(made).toEqual(kind === 'provider' && fault === 'throws' ? ['first'] : []);
});

test.each(Object.keys(KINDS))(
  'a %s that prints and never settles leaves the JSON and the state whole',
  SLOW,
  async (kind) => {
    const dir = projectWith(
      kind as Kind,
      'console.log("one"); process.stdout.write("two"); await new Promise(() => {});',
    );
    const { status, json, stderr } = await runCli(dir, ['up', '--yes', '--json']);
    expect(status).toBe(1);
    const place = kind === 'function' ? { hint: expect.stringContaining('plugin.ts') } : { file: 'plugin.ts' };
    expect(json.diagnostics).toContainEqual(expect.objectContaining({ severity: 'error', ...place }));
    expect(stderr).toContain('one\ntwo');
    const state = await (await openStack({ dir })).state.list();
    expect(state).toMatchObject(
      kind === 'provider' ? [{ address: 'first' }, { address: 'it', status: 'pending' }] : [],
    );
  },
);

test('a component and a provider come from npm packages', async () => {
  const { files } = ESCAPE_HATCHES;
  const dir = tempFolder({
    'node_modules/@acme/notes/package.json': '{ "name": "@acme/notes", "type": "module", "exports": "./index.js" }',
    'node_modules/@acme/notes/index.js': files['components/notes.ts'],
    'node_modules/acme-provider/package.json': '{ "name": "acme-provider", "type": "module", "main": "lib/main.js" }',
    'node_modules/acme-provider/lib/main.js': files['providers/acme.ts'],
    'stacks/dev.yaml': '',
    'drystone.yaml': `name: shop
providers: { acme: { source: acme-provider, config: { url: here } } }
resources:
  notes: { type: "@acme/notes", properties: { names: [monday] } }
  note: { type: acme:Note, properties: { title: "\${notes.loud}" } }
outputs: { paths: "\${notes.paths}", link: "\${note.link}" }`,
  });
  expect((await (await openStack({ dir })).up()).outputs).toEqual({ paths: ['out/monday.txt'], link: '...' });
});

test("another stack's secret stays secret in results, events and files", async () => {
  const dir = tempFolder({
    'base/stacks/dev.yaml': '',
    'base/drystone.yaml':
      'name: base\nresources: { key: { type: random:Password, properties: { special: false } } }\noutputs: { key: "${key.result}" }',
    'app/stacks/dev.yaml': '',
    'app/drystone.yaml': `name: app
lookups: { base: { type: core:Stack, properties: { stack: dev, path: ../base } } }
resources: { copy: { type: core:Value, properties: { input: "key=\${base.outputs.key}" } } }
outputs: { copy: "\${copy.output}" }`,
  });
  const { key } = (await (await openStack({ dir: `${dir}/base` })).up({ showSecrets: true })).outputs;
  const events: unknown[] = [];
  const app = await openStack({ dir: `${dir}/app`, host: { tell: (event) => void events.push(event) } });
  const result = await app.up();
  expect(result.outputs).toEqual({ copy: '[secret]' });
  expect(await app.outputs({ showSecrets: true })).toEqual({ copy: `key=${key as string}` });
  expect(JSON.stringify([result, events, readFiles(dir)])).not.toContain(key);
});

test('several stacks run at once in one process, and share nothing', SLOW, async () => {
  const dir = tempFolder();
  const program = {
    name: 'teams',
    config: { team: 'string' },
    providers: { aws: { config: { region: 'eu-west-1' } } },
    resources: {
      files: { type: 'std:SecureBucket', properties: { name: 'same-name', tags: { team: '${config.team}' } } },
    },
    outputs: { team: '${config.team}' },
  };
  const teams = ['red', 'green', 'blue'];
  const seen = await Promise.all(
    teams.map(async (team) => {
      const told = new Set<string>();
      const stack = await openStack({
        dir,
        program,
        stack: team,
        config: { team },
        settings: { sandbox: true },
        host: { tell: (event) => void (event.type === 'plan' && told.add(event.plan.stack)) },
      });
      const { outputs } = await stack.up();
      const [bucket] = await stack.state.show('files/bucket');
      return [outputs, bucket?.inputs.tags, [...told], (await stack.preview()).changes];
    }),
  );
  expect(seen).toEqual(teams.map((team) => [{ team }, { team }, [team], []]));
});

test('an abort lets the running step end, and the next run does the rest', async () => {
  const controller = new AbortController();
  const stack = await openStack({
    dir: tempFolder(),
    program: {
      name: 'chain',
      resources: {
        one: { type: 'random:String' },
        two: { type: 'core:Value', properties: { input: '${one.result}' } },
      },
    },
    host: { tell: ({ type }) => void (type === 'step-started' && controller.abort()) },
  });
  expect((await failure(stack.up({ signal: controller.signal }))).report?.status).toBe('interrupted');
  expect(await stack.state.list()).toMatchObject([{ address: 'one' }]);
  expect((await stack.up()).changes).toMatchObject([{ address: 'two', action: 'create' }]);
});
