import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ESCAPE_HATCHES } from '../support/escape-hatches.js';
import { tempFolder } from '../support/folder.js';
import { CHECKOUT, runNode, withPackage } from '../support/with-package.js';

/** Each line that ends in this comment must have an error, and no other line may. */
const REFUSED = '// refused';

const USES = `import { defineComponent, defineFunction, definePolicy, defineProvider, defineResource, interpolate, openStack } from 'drystone';
import { renderComponent } from 'drystone/testing';

const note = defineResource({
  inputs: { title: 'string' },
  outputs: { link: 'string' },
  create: ({ inputs }) => ({ id: inputs.title, outputs: { link: 'here' } }),
  read: ({ inputs, outputs }) => ({ inputs: { title: inputs.titel }, outputs }), ${REFUSED}
  update: () => ({ outputs: { link: 5 } }), ${REFUSED}
});
defineResource({ inputs: {}, outputs: { link: 'string' }, create: () => ({ id: '1' }) }); ${REFUSED}
defineProvider({ config: { url: 'string' }, resources: { Note: note }, connect: ({ config }) => ({ client: config.url }) });
defineProvider({ config: { url: 'string' }, connect: ({ config }) => ({ client: config.uri }) }); ${REFUSED}

declare module 'drystone' {
  interface ResourceTypes { 'acme:Note': typeof note }
}

const component = defineComponent({
  inputs: { size: 'integer', key: { type: 'string', secret: true } },
  build({ inputs, resource, lookup }) {
    const bucket = resource('a', 'aws:s3:Bucket', { versioning: true, tags: { key: inputs.key } });
    resource('b', 'aws:s3:Object', { bucket, key: 'k', content: interpolate\`\${bucket.arn} \${inputs.size}\` });
    resource('c', 'gcp:bigquery:Table', { dataset: 'd', schema: [{ name: 'id', type: 'STRING' }] });
    resource('d', 'azure:storage:Account', { resourceGroup: 'g' }).primaryKey.apply((key) => key.length);
    resource('e', 'aws_vpc', { anything: 1 }).whatever.apply(String);
    resource('f', 'acme:Note', { title: lookup('me', 'aws:sts:CallerIdentity').arn }).link.apply((link) => link.length);
    resource('g', 'aws:s3:Bucket', { versionning: true }); ${REFUSED}
    resource('h', 'aws:s3:Bucket', { versioning: bucket.arn }); ${REFUSED}
    resource('i', 'random:String', { length: 'long' }); ${REFUSED}
    resource('j', 'azure:storage:Account', { resourceGroup: 'g', sku: 'Cheap' }); ${REFUSED}
    resource('k', 'gcp:bigquery:View', { dataset: 'd' }); ${REFUSED}
    resource('l', 'acme:Note', { titel: 'x' }); ${REFUSED}
    resource('m', 'local:File', { path: 'p' }, { protekt: true }); ${REFUSED}
    lookup('n', 'core:Stack', { stak: 'dev' }); ${REFUSED}
    inputs.key.toUpperCase(); ${REFUSED}
    inputs.seize; ${REFUSED}
    return { arn: bucket.anr }; ${REFUSED}
  },
});
await renderComponent(component, { inputs: { size: 1 } });

defineFunction({ inputs: { text: 'string' }, returns: 'integer', run: ({ inputs }) => inputs.text.length });
defineFunction({ inputs: { text: 'string' }, returns: 'integer', run: ({ inputs }) => inputs.text }); ${REFUSED}
defineFunction({ inputs: { text: 'string' }, run: ({ inputs }) => inputs.txet }); ${REFUSED}

definePolicy({ config: { most: 'integer' }, checkResource: ({ config, report }) => report(config.most.toFixed()) });
definePolicy({ config: { most: 'integer' }, checkResource: ({ config, report }) => report(config.mots) }); ${REFUSED}
definePolicy({ config: { most: 'integer' }, checkResource: ({ config, report }) => report(config.most) }); ${REFUSED}

(await (await openStack({})).preview()).summary.created; ${REFUSED}
`;

test(
  "the package's declarations refuse mistakes, accept the rest, and need only what users get",
  { timeout: 300_000 },
  async () => {
    const compilerOptions = {
      module: 'nodenext',
      target: 'es2023',
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      types: [],
    };
    const dir = withPackage(
      tempFolder({
        ...ESCAPE_HATCHES.files,
        'uses.ts': USES,
        'package.json': '{ "type": "module" }',
        'tsconfig.json': JSON.stringify({ compilerOptions }),
      }),
    );
    const { stdout } = await runNode(
      dir,
      join(CHECKOUT, 'node_modules/typescript/bin/tsc'),
      '--pretty',
      'false',
      '--listFiles',
    );
    const errors = new Set(
      Array.from(stdout.matchAll(/^(.+)\((\d+),\d+\): error/gm), ([, file, line]) => `${file}:${line}`),
    );
    const marked = USES.split('\n').flatMap((line, index) => (line.endsWith(REFUSED) ? [`uses.ts:${index + 1}`] : []));
    expect([...errors], stdout.replace(/^.*\.d\.[cm]?ts\n/gm, '')).toEqual(marked);

    // The types of Node are the one exception: whoever writes for Node has them, and nothing above needs them.
    const { dependencies, devDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
    const ours = stdout
      .split('\n')
      .filter((file) => /\/dist\/(src|stdlib)\/.*\.d\.ts$/.test(file) && !file.includes('node_modules'));
    const imported = ours.flatMap((file) =>
      Array.from(
        readFileSync(file, 'utf8').matchAll(/(?:from |import\()['"](?!\.|node:|drystone)((?:@[^/]+\/)?[^/'"]+)/g),
        ([, name]) => name!,
      ),
    );
    expect(ours.length).toBeGreaterThan(50);
    expect(imported.filter((name) => !(name in dependencies) || `@types/${name}` in devDependencies)).toEqual([]);
  },
);
