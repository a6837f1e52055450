// One project that uses every way to extend Drystone, for the checkout and for the installed package alike.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { CliResult } from './cli.js';

const COMPONENT = `import { defineComponent, interpolate } from 'drystone';

export default defineComponent({
  inputs: { names: { type: 'list', items: 'string' } },      // the TypeScript types are inferred from this
  build({ inputs, resource }) {
    const token = resource('token', 'random:String', { length: 8 });
    const files = inputs.names.map((name) =>
      resource(name, 'local:File', { path: \`out/\${name}.txt\`, content: interpolate\`\${name}: \${token.result}\` }));
    return { paths: files.map((file) => file.path), loud: token.result.apply((text) => text.toUpperCase()) };
  },
});
`;

const YAML_COMPONENT = `description: A file for each name
inputs:
  names: { type: list, items: string }
variables:
  heading: \${project}/\${stack}/\${component.name}
lookups:
  me: { type: aws:sts:CallerIdentity }
resources:
  files:
    type: local:File
    forEach: \${inputs.names}
    properties:
      path: out/\${each.key}.txt
      content: \${heading} \${$file(component.dir & '/footer.txt')}
outputs:
  paths: \${files.*.path}
  caller: \${me.arn}
`;

const PROVIDER = `import { defineProvider, defineResource } from 'drystone';

export default defineProvider({
  config: { url: { type: 'string' } },
  resources: {
    Note: defineResource({
      inputs: { title: { type: 'string', replaces: true }, body: { type: 'string', optional: true } },
      outputs: { link: { type: 'string' } },
      async create({ inputs, config }) { return { id: '7', outputs: { link: '...' } }; },
      async read({ id, inputs, outputs, config }) { return { inputs, outputs }; },   // undefined: it is gone
      async update({ id, inputs, config }) { return { outputs: { link: '...' } }; }, // left out: every change replaces
      async delete({ id, config }) {},
    }),
  },
});
`;

const FUNCTION = `import { defineFunction } from 'drystone';

export default defineFunction({
  inputs: { text: { type: 'string' } },
  returns: 'string',
  run: ({ inputs }) => inputs.text.toLowerCase().replace(/[^a-z0-9]+/g, '-'),
});
`;

const POLICY = `import { definePolicy } from 'drystone';

export default definePolicy({
  config: { longest: { type: 'integer' } },
  types: ['acme:Note'],
  checkResource({ resource, config, report }) {
    if (resource.properties.title.length > config.longest) report('Its title is too long.');
  },
});
`;

// The tests at the end count two resources in prod, so all but the tables and the bucket is for dev.
const PROGRAM = `name: shop
config:
  region: { default: eu-west-1, allowed: [eu-west-1, us-east-1] }
  tables: { type: list, items: string, default: [orders, carts] }
  recovery: { default: true }
  owner: { default: sales }
  title: { default: Hello World }
  body: { default: First }

providers:
  aws: { config: { region: "\${config.region}", defaultTags: { owner: "\${config.owner}" } } }
  acme: { source: ./providers/acme.ts, allowInSandbox: true, config: { url: "http://127.0.0.1" } }

functions:
  slug: ./functions/slug.ts            # used as $slug(...)
policies:
  tags: { source: std:RequiredTags, config: { tags: [owner] } }      # or ./policies/tags.ts
  titles: { source: ./policies/titles.ts, config: { longest: 20 } }
  backups:
    types: [aws:dynamodb:Table]
    when: \${stack = 'prod'}
    require: \${resource.pointInTimeRecovery}
    message: Tables in prod need point-in-time recovery.
    level: block                       # or warn

resources:
  tables:
    type: aws:dynamodb:Table
    forEach: \${config.tables}
    properties:
      name: \${project}-\${stack}-\${each.key}
      partitionKey: { name: id, type: string }
      pointInTimeRecovery: \${config.recovery}
    options:
      protect: \${stack = 'prod'}
  exports:
    type: aws:s3:Bucket
  notes:
    type: ./components/notes.ts
    when: \${stack = 'dev'}
    properties: { names: [monday, tuesday] }
  memos:
    type: ./components/notes.yaml
    when: \${stack = 'dev'}
    properties: { names: [friday] }
    options: { provider: [aws] }
  archive:
    type: std:SecureBucket
    when: \${stack = 'dev'}
  note:
    type: acme:Note
    when: \${stack = 'dev'}
    properties:
      title: \${$slug(config.title)}
      body: \${config.body}

outputs:
  paths: \${notes.paths ?? []}
  loud: \${notes.loud ?? ''}
  memos: \${memos.paths ?? []}
  title: \${note.title ?? ''}
  link: \${note.link ?? ''}
`;

const TESTS = `tests:
  prod protects its tables:
    stack: prod
    config: { tables: [orders] }
    run: preview                       # or up, in a throw-away sandbox
    expect:
      - \${plan.summary.create = 2}
      - \${tables.orders.name = 'shop-prod-orders'}
  a wrong region is refused:
    config: { region: mars-1 }
    expectError: region
`;

async function check(dir: string, run: (...args: string[]) => Promise<CliResult>) {
  const json = async (status: number, ...args: string[]) => {
    const result = await run(...args, '--json');
    expect(result.status, result.stdout + result.stderr).toBe(status);
    return result.json;
  };
  const text = (path: string) => readFileSync(join(dir, path), 'utf8');

  const { outputs } = await json(0, 'up', '--yes', '--stack', 'dev');
  expect(outputs).toMatchObject({ paths: ['out/monday.txt', 'out/tuesday.txt'], title: 'hello-world', link: '...' });
  expect(outputs.loud).toMatch(/^[A-Z0-9]{8}$/);
  expect(text('out/monday.txt').toUpperCase()).toBe(`MONDAY: ${outputs.loud}`);
  expect(text('out/friday.txt')).toBe('shop/dev/memos The end');

  const edit = await json(0, 'up', '--yes', '--stack', 'dev', '--config', 'body=Second');
  expect(edit.changes).toMatchObject([{ address: 'note', action: 'update' }]);

  const long = await json(1, 'preview', '--stack', 'dev', '--config', 'title=A title that goes on and on');
  expect(long.changes).toMatchObject([{ address: 'note', action: 'replace' }]);
  expect(long.diagnostics.filter(({ code }: any) => code !== 'override-dropped')).toMatchObject([
    { code: 'policy-violation', message: expect.stringContaining('too long') },
  ]);

  const prod = await json(1, 'preview', '--stack', 'prod', '--config', 'recovery=false', '--config', 'owner=');
  expect(prod.diagnostics.map(({ message }: { message: string }) => message)).toEqual(
    expect.arrayContaining([
      'exports breaks the policy tags: it needs the tag owner',
      'tables[carts] breaks the policy backups: Tables in prod need point-in-time recovery.',
    ]),
  );

  expect((await json(0, 'test')).tests).toMatchObject([{ passed: true }, { passed: true }]);
  expect((await json(0, 'destroy', '--yes', '--stack', 'dev')).summary.delete).toBe(10);
}

const script = (dir: string) => `import { openStack } from 'drystone';

const stack = await openStack({ dir: ${JSON.stringify(dir)}, stack: 'dev' });   // or { program: {...} } for an inline one
const plan = await stack.preview();                                // plan.summary, plan.changes
const result = await stack.up({ plan });                           // result.outputs
await stack.destroy();
await stack.close();

const inline = await openStack({ program: { name: 'inline', resources: { token: { type: 'random:String' } } } });
const { changes } = await inline.preview();
await inline.close();

console.log(JSON.stringify({ create: plan.summary.create, paths: result.outputs.paths, inline: changes[0].address }));
`;

export const ESCAPE_HATCHES = {
  files: {
    'drystone.yaml': PROGRAM,
    'stacks/dev.yaml': 'sandbox: true\n',
    'stacks/prod.yaml': 'sandbox: true\n',
    'components/notes.ts': COMPONENT,
    'components/notes.yaml': YAML_COMPONENT,
    'components/footer.txt': 'The end',
    'providers/acme.ts': PROVIDER,
    'functions/slug.ts': FUNCTION,
    'policies/titles.ts': POLICY,
    'shop.test.yaml': TESTS,
  },
  /** Drives the project in `dir` through the command line, and leaves its stacks empty. */
  check,
  /** A module that drives the project in `dir` through the API, and prints `scriptPrints` as JSON. */
  script,
  scriptPrints: { create: 10, paths: ['out/monday.txt', 'out/tuesday.txt'], inline: 'token' },
};
