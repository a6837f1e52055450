// One real object under two kinds of type. The steps that each refusal gives are followed as they are written.
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sandboxProject } from '../stdlib/project.js';
import { actionsOf, codesOf, failure } from '../support/project.js';

interface Block {
  type: string;
  forEach?: unknown[];
  properties?: object;
  options?: object;
}

const program = (resources: Record<string, Block>) => `resources: ${JSON.stringify(resources)}`;
const file = { type: 'aws:s3:Object', properties: { bucket: 'shop-files', key: 'a', content: 'x' } };
const group = { type: 'azure:resources:ResourceGroup', properties: { name: 'shop' } };
const account = { name: 'shopfiles', resourceGroup: 'shop' };

const CHANGES: [string, Block, string, Block, Record<string, Block>?][] = [
  [
    'at its address, with a file in it',
    { type: 'aws:s3:Bucket', properties: { name: 'shop-files' } },
    'old',
    { type: 'AWS::S3::Bucket', properties: { BucketName: 'shop-files' } },
    { file },
  ],
  ['with a generated name', { type: 'AWS::S3::Bucket' }, 'old', { type: 'aws:s3:Bucket' }],
  ['with a generated name, at a new address', { type: 'aws:s3:Bucket' }, 'new', { type: 'AWS::S3::Bucket' }],
  ['with an alias', { type: 'aws:s3:Bucket' }, 'new', { type: 'AWS::S3::Bucket', options: { aliases: ['old'] } }],
  [
    'with an import of the same object',
    { type: 'AWS::S3::Bucket', properties: { BucketName: 'shop-files' }, options: { protect: true } },
    'new',
    { type: 'aws:s3:Bucket', options: { import: 'shop-files' } },
  ],
  [
    'on Azure, where a create would overwrite it',
    { type: 'azure:storage:Account', properties: account },
    'new',
    {
      type: 'Microsoft.Storage/storageAccounts',
      properties: { ...account, kind: 'StorageV2', sku: { name: 'Standard_LRS' } },
    },
    { group },
  ],
  [
    'of a resource group',
    { type: 'Microsoft.Resources/resourceGroups' },
    'old',
    { type: 'azure:resources:ResourceGroup' },
  ],
];

test.each(CHANGES)(
  'a change of type %s is refused, and its steps keep the object',
  async (_, old, address, now, others) => {
    const { stack, write } = await sandboxProject(program({ old, ...others }));
    await stack.up();
    write(program({ [address]: now, ...others }));
    const refusal = await failure(stack.up());
    expect(codesOf(refusal)).toEqual(['type-changed']);

    const hint = refusal.diagnostics[0]?.hint ?? '';
    const added = parse(/^ +import: .*/m.exec(hint)?.[0] ?? '{}');
    write(program({ [address]: { ...now, options: { ...now.options, ...added } }, ...others }));
    // Half of the steps are not enough.
    expect(codesOf(await failure(stack.up({ allowDataLoss: true })))).toEqual(['type-changed']);
    await stack.state.forget(/drystone state forget (\S+)/.exec(hint)?.[1] ?? '');
    expect(actionsOf(await stack.up())).toEqual([`import ${address}`]);
    expect(await stack.preview()).toMatchObject({ changes: [], drift: [], diagnostics: [] });
  },
);

test('two kinds cannot share a name or an object, and what is really meant to go can go', async () => {
  const bucket = { type: 'aws:s3:Bucket', properties: { name: 'shop-files' } };
  const native = { type: 'AWS::S3::Bucket', properties: { BucketName: 'shop-files' } };
  const { stack, write } = await sandboxProject(program({ bucket, native }));
  expect(codesOf(await failure(stack.preview()))).toEqual(['name-taken']);
  write(program({ bucket }));
  await stack.up();
  write(program({ bucket, native: { ...native, options: { import: 'shop-files' } } }));
  expect(codesOf(await failure(stack.preview()))).toEqual(['type-changed']);

  // A queue is known to be no bucket.
  write(program({ queue: { type: 'AWS::SQS::Queue' } }));
  expect(actionsOf(await stack.preview())).toEqual(['create queue', 'delete bucket']);
  write(program({ bucket: native }));
  expect((await failure(stack.preview())).diagnostics[0]?.hint).toContain('drystone up --replace bucket');
  expect((await stack.up({ replace: ['bucket'], allowDataLoss: true })).changes).toMatchObject([
    { action: 'replace', deleteFirst: true },
  ]);
  write(program({ other: { type: 'aws:s3:Bucket' } }));
  expect((await failure(stack.preview())).diagnostics[0]?.hint).toContain('drystone up --target bucket');
  expect(actionsOf(await stack.up({ targets: ['bucket'], allowDataLoss: true }))).toEqual(['delete bucket']);
  expect(actionsOf(await stack.up())).toEqual(['create other']);
});

test('the items of a loop are each imported by their own id', async () => {
  const loop = (type: string, options = {}) => program({ all: { type, forEach: [1, 'b'], options } });
  const { stack, write } = await sandboxProject(loop('aws:s3:Bucket'));
  await stack.up();
  write(loop('AWS::S3::Bucket'));
  const hints = (await failure(stack.preview())).diagnostics.map(({ hint = '' }) => hint);
  const [first = '', second = ''] = hints.map((hint) => /import: "\$\{(.*)\}"/.exec(hint)?.[1]);
  write(loop('AWS::S3::Bucket', { import: `\${${first.replace(/null$/, second)}}` }));
  for (const address of ['all["1"]', 'all["b"]']) await stack.state.forget(address);
  expect((await stack.up()).summary).toMatchObject({ import: 2, create: 0, delete: 0 });
  expect((await stack.destroy()).summary.delete).toBe(2);
});

test('only a target lets the old object go, also when its users need the new one first', async () => {
  const user = (name: string) => ({
    type: 'aws:dynamodb:Table',
    properties: { partitionKey: { name: 'id' }, tags: { name } },
  });
  const { stack, write } = await sandboxProject(program({ old: { type: 'aws:s3:Bucket' }, user: user('${old.name}') }));
  await stack.up();
  write(program({ old: { type: 'AWS::SQS::Queue' }, new: { type: 'AWS::S3::Bucket' } }));
  expect(codesOf(await failure(stack.preview()))).toEqual(['type-changed']);
  write(program({ new: { type: 'AWS::S3::Bucket' } }));
  expect(codesOf(await failure(stack.preview({ exclude: ['new'] })))).toEqual(['type-changed']);
  write(program({ new: { type: 'AWS::S3::Bucket', properties: { BucketName: 'photos' } } }));
  expect(actionsOf(await stack.preview())).toContain('delete old');
  write(program({ new: { type: 'AWS::S3::Bucket' }, user: user('${new.BucketName}') }));
  expect(codesOf(await failure(stack.preview()))).toEqual(['type-changed']);
  const report = await stack.up({ targets: ['old'], allowDataLoss: true });
  expect(actionsOf(report).sort()).toEqual(['create new', 'delete old', 'update user']);
});

test('a parent of another kind takes its children with it', async () => {
  const bucket = { type: 'AWS::S3::Bucket', properties: { BucketName: 'shop-files' } };
  const { stack, write } = await sandboxProject(program({ file, bucket }));
  await stack.up();
  expect(actionsOf(await stack.preview({ replace: ['bucket'] }))).toEqual(['replace file', 'replace bucket']);
  write(program({ file }));
  expect(codesOf(await failure(stack.preview()))).toEqual(['parent-removed']);
});
