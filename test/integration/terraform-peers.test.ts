// A built-in provider that the program does not declare, beside a declared provider for the same cloud.
import { expect, test } from 'vitest';
import { awsOnMoto, resource } from '../support/aws-on-moto.js';
import { writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';
import { terraformProject } from '../support/terraform-project.js';
import { AWS_SETTINGS } from '../support/terraform.js';

const aws = awsOnMoto();
const table = (name: string, options?: object) =>
  resource('aws:dynamodb:Table', { name, partitionKey: { name: 'id', type: 'string' } }, options);
const terraform = (config: object = {}) => ({
  source: 'terraform:hashicorp/aws',
  config: { ...AWS_SETTINGS, ...config },
});
const program = (providers: object, resources: object = { orders: table('orders') }) => ({
  name: 'test',
  providers,
  resources,
});
const inVirginia = (first: object) => terraformProject({ ...aws.env, AWS_REGION: 'us-east-1' }, first);
const tablesInVirginia = async () => (await aws.json('dynamodb', 'DynamoDB_20120810.ListTables')).TableNames;

test('another region and default tags stop a new table, and the hint puts it where they say', async () => {
  const providers = { aws: terraform({ region: 'eu-west-1', default_tags: { tags: { owner: 'ana' } } }) };
  const project = inVirginia(program(providers));
  const { diagnostics } = await failure((await project.open()).up());
  expect(diagnostics).toMatchObject([
    {
      code: 'ambiguous-provider',
      message: expect.stringContaining('aws points at region eu-west-1 and sets defaultTags'),
    },
  ]);

  const added = diagnostics[0]?.hint?.split('\n')[1];
  project.write(`name: test\nproviders:\n  aws: ${JSON.stringify(providers.aws)}\n${added}
resources: ${JSON.stringify({ orders: table('orders') })}\noutputs:\n  arn: \${orders.arn}`);
  expect((await project.deploy()).outputs).toEqual({ arn: expect.stringContaining(':eu-west-1:') });
  expect(await tablesInVirginia()).toEqual([]);
});

test('a table that was deployed while both agreed stays, and only a new one is refused', async () => {
  const project = inVirginia(program({ aws: terraform() }));
  await project.deploy();
  const providers = { aws: terraform({ region: 'eu-west-1' }) };
  project.write(program(providers));
  expect((await project.deploy()).changes).toEqual([]);

  const resources = { orders: table('orders'), carts: table('carts') };
  project.write(program(providers, resources));
  expect((await failure((await project.open()).up())).diagnostics).toMatchObject([{ address: 'carts' }]);
  project.write(program({ ...providers, 'built-in-aws': { source: 'aws' } }, resources));
  expect(actionsOf(await project.deploy())).toEqual(['create carts']);
  expect((await tablesInVirginia()).sort()).toEqual(['carts', 'orders']);
});

test('a role in another account is refused, and one in the same account is not', async () => {
  const withRole = (account: string) =>
    inVirginia(
      program({ 'tf-aws': terraform({ assume_role: { role_arn: `arn:aws:iam::${account}:role/deploy` } }) }),
    ).open();
  expect((await failure((await withRole('999999999999')).preview())).message).toContain(
    'points at account 999999999999',
  );
  expect(actionsOf(await (await withRole('123456789012')).preview())).toEqual(['create orders']);
});

test('a profile that cannot be checked is refused', async () => {
  const stack = await inVirginia(program({ aws: terraform({ profile: 'shop' }) })).open();
  expect((await failure(stack.preview())).diagnostics).toMatchObject([
    { code: 'ambiguous-provider', hint: expect.stringContaining('profile: "shop"') },
  ]);
});

test('picking a built-in provider by name does not send the other resources elsewhere', async () => {
  const providers = { main: { source: 'aws', config: { region: 'eu-west-1' } } };
  const project = inVirginia(program(providers));
  await project.deploy();
  const carts = table('carts', { provider: 'main' });
  for (const others of [{ orders: table('orders') }, { users: table('users') }]) {
    project.write(program(providers, { ...others, carts }));
    expect(codesOf(await failure((await project.open()).up({ allowDataLoss: true })))).toEqual(['ambiguous-provider']);
  }
  expect(await tablesInVirginia()).toEqual([]);
});

test('a sandbox is not refused', async () => {
  const providers = { main: { source: 'aws', config: { region: 'eu-west-1' } } };
  const project = inVirginia(
    program(providers, { orders: table('orders'), carts: table('carts', { provider: 'main' }) }),
  );
  writeFiles(project.dir, { 'stacks/dev.yaml': 'sandbox: true' });
  expect((await project.deploy()).summary.create).toBe(2);
});
