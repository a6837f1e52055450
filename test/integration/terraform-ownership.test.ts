// Objects that bear the ownership mark of another stack.
import { expect, test } from 'vitest';
import { importTerraformState } from '../../src/index.js';
import { awsOnMoto, resource } from '../support/aws-on-moto.js';
import { readFiles, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';

const aws = awsOnMoto();
const MARK = 'a'.repeat(20);
const ARN = 'arn:aws:dynamodb:us-east-1:123456789012:table/carts';

const dynamo = (action: string, body?: object) => aws.json('dynamodb', `DynamoDB_20120810.${action}`, body);
const tableNames = async (): Promise<string[]> => (await dynamo('ListTables')).TableNames;
const tagKeys = async (): Promise<string[]> =>
  (await dynamo('ListTagsOfResource', { ResourceArn: ARN })).Tags.map(({ Key }: { Key: string }) => Key).sort();
const createMarked = (Key: string) =>
  dynamo('CreateTable', {
    TableName: 'carts',
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
    Tags: [{ Key, Value: MARK }],
  });
const table = (more?: object, options?: object) => ({
  carts: resource(
    'aws_dynamodb_table',
    { name: 'carts', billing_mode: 'PAY_PER_REQUEST', hash_key: 'id', attribute: [{ name: 'id', type: 'S' }], ...more },
    options,
  ),
});

test.each([
  ['drystone:mark', ['drystone:mark']],
  ['drystone:creating', []],
])('an object with the tag %s is imported only with --take-over', async (key, keysLeft) => {
  await createMarked(key);
  const project = aws.project({});
  const request = { type: 'aws_dynamodb_table', name: 'carts', id: 'carts' };
  expect((await failure((await project.open()).import(request))).message).toContain('the mark of another stack');

  const { yaml } = await (await project.open()).import({ ...request, takeOver: true });
  expect(yaml).toContain(`takeOver: ${MARK}`);
  expect(yaml).not.toContain(key);
  await project.up();
  expect(await tagKeys()).toEqual(keysLeft);
});

test('the option import needs takeOver, and the object can then be updated and deleted', async () => {
  await createMarked('drystone:mark');
  const project = aws.project(table({}, { import: 'carts' }));
  expect(codesOf(await project.refusal())).toEqual(['import-refused']);

  await project.write(table({}, { import: 'carts', takeOver: MARK })).up();
  expect(actionsOf(await project.write(table({ tags: { team: 'shop' } })).up())).toEqual(['update carts']);
  expect(await tagKeys()).toEqual(['drystone:mark', 'team']);
  await (await project.open()).destroy();
  expect(await tableNames()).toEqual([]);
});

test('a marked object in a Terraform state file is imported only with --take-over', async () => {
  const tags = { 'drystone:mark': MARK };
  const instances = [{ attributes: { id: 'app', name: 'app', tags, tags_all: tags } }];
  const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
  const resources = [{ mode: 'managed', type: 'aws_cloudwatch_log_group', name: 'logs', provider, instances }];
  const { dir, env } = aws.project({});
  const options = { dir, env, file: 'exported.tfstate' };
  writeFiles(dir, { [options.file]: JSON.stringify({ version: 4, resources }) });

  await expect(importTerraformState(options)).rejects.toThrow('bears the mark of another stack');
  await importTerraformState({ ...options, takeOver: true });
  expect(readFiles(dir)['from-terraform.yaml']).not.toContain(MARK);
});

test("a namesake with another stack's mark is neither changed nor deleted, even after a refresh", async () => {
  const project = aws.project(table());
  await project.up();
  await dynamo('DeleteTable', { TableName: 'carts' });
  await createMarked('drystone:mark');

  await (await project.open()).refresh();
  expect(codesOf(await failure((await project.open()).destroy()))).toEqual(['not-ours']);
  expect(codesOf(await project.write(table({ tags: { team: 'shop' } })).refusal())).toEqual(['not-ours']);
  expect(await tagKeys()).toEqual(['drystone:mark']);
});

test.each([
  ['no mark', {}],
  ['a mark that the program writes, as earlier imports did', { 'drystone:mark': MARK }],
])('an object with %s is deleted with no read after the plan', async (_, tags) => {
  const project = aws.project(table({ tags }));
  await project.up();
  const actions: string[] = [];
  aws.gate.intercept = (action, moment) => void (moment === 'early' && actions.push(action));
  await (await project.open()).destroy();
  expect(actions.filter((action) => action === 'DescribeContinuousBackups')).toHaveLength(1);
  expect(await tableNames()).toEqual([]);
});
