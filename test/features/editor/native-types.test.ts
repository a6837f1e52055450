// The tools on the types that come from the vendors' specifications.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { addResource, explain, openProject, writeSchemas } from '../../../src/index.js';
import { tempFolder } from '../../support/folder.js';
import { failure } from '../../support/project.js';

const at = (files: Record<string, string> = {}) => ({ dir: tempFolder(files), env: { HOME: tempFolder() } });
const namesIn = (explained: any) => (explained.matches ?? explained.inputs).map(({ name }: any) => name);

test('explain describes a type, a property and a service, and recommends one way', async () => {
  const options = at();
  expect(await explain('aws::sqs::queue', options)).toMatchObject({
    name: 'AWS::SQS::Queue',
    advice: 'Recommended: this type, which needs no download. Otherwise use aws_sqs_queue.',
  });
  expect(await explain('azurerm_storage_account', options)).toMatchObject({
    advice: expect.stringMatching(
      /^Recommended: azure:storage:Account, .* Microsoft.Storage\/storageAccounts or this type/,
    ),
  });
  expect(namesIn(await explain('AWS::SQS', options))).toContain('AWS::SQS::QueueInlinePolicy');
  expect(
    namesIn(await explain('kubernetes:apps/v1:Deployment.spec.template.spec.containers.ports.name', options)),
  ).toEqual(['spec.template.spec.containers[].ports[].name']);
  expect((await failure(explain('AWS::S3::Bucket.BucketNme', options))).diagnostics[0]?.hint).toContain('"BucketName"');

  // Its statements hold statements, without end.
  const rules: any = await explain('AWS::WAFv2::WebACL Rules.Statement', options);
  expect(rules.inputs.length).toBeLessThanOrEqual(100);
  expect(rules.inputs.some(({ more }: any) => more)).toBe(true);
});

test('validate knows other spellings, in resources and in policies', async () => {
  const meant = {
    'aws-native:sqs:Queue': 'AWS::SQS::Queue',
    'aws:AWS::SQS::Queue': 'AWS::SQS::Queue',
    'AWS::SQS::Queu': 'AWS::SQS::Queue',
    'azure-native:network:VirtualNetwork': 'Microsoft.Network/virtualNetworks',
    'Microsoft.Network/virtualNetwork': 'Microsoft.Network/virtualNetworks',
    'apps/v1:Deployment': 'kubernetes:apps/v1:Deployment',
    'kubernetes:ConfigMap': 'kubernetes:core/v1:ConfigMap',
    kubernetes_config_map_v1: 'kubernetes:core/v1:ConfigMap',
  };
  const types = [
    'AWS::S3::Buckt',
    'AWS::S3::*',
    'Microsoft.Web/sites',
    'kubernetes:apps/*',
    'kubernetes:example.com/*:Widget',
  ];
  const resources = Object.keys(meant).map((type, index) => `  r${index}: { type: "${type}" }\n`);
  const policy = `policies: { p: { types: ${JSON.stringify(types)}, require: "\${true}", message: no } }`;
  const { diagnostics } = await (
    await openProject(at({ 'drystone.yaml': `name: shop\nresources:\n${resources.join('')}${policy}` }))
  ).validate();
  const hints = (line: number) => diagnostics.filter((one) => one.line === line).map(({ hint }) => hint);
  for (const [index, type] of Object.values(meant).entries()) expect(hints(3 + index).join()).toContain(`"${type}"`);
  expect(hints(3 + resources.length)).toEqual(['Did you mean "AWS::S3::Bucket"?']);
});

test('add writes a native type, and the schemas and types describe those in use, however deep', async () => {
  const options = at({
    'drystone.yaml': 'name: shop\n',
    'components/part.ts': "resource('kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition', 'a', {});",
  });
  for (const [name, type] of Object.entries({ acl: 'AWS::WAFv2::WebACL', board: 'AWS::QuickSight::Dashboard' }))
    expect(await addResource({ ...options, type, name })).toMatchObject({ type, section: 'resources' });
  await writeSchemas(options);
  const read = (name: string) => readFileSync(join(options.dir, '.schemas', name), 'utf8');
  expect(read('program.schema.json').length).toBeLessThan(1_000_000);
  expect(read('types.d.ts')).toMatch(/"kubernetes:apiextensions.k8s.io\/v1:CustomResourceDefinition": \{/);
  expect(read('types.d.ts')).not.toContain('AWS::');

  const schema = JSON.parse(read('program.schema.json'));
  // Compiling the schema of a dashboard would take seconds.
  const blocks = schema.properties.resources.additionalProperties;
  blocks.allOf = blocks.allOf.filter((one: any) => one.if.properties.type.const === 'AWS::WAFv2::WebACL');
  const accepts = new Ajv({ strict: false, inlineRefs: false }).compile({ ...blocks, definitions: schema.definitions });
  const acl = (inner: object) => ({
    type: 'AWS::WAFv2::WebACL',
    properties: { Rules: [{ Statement: { NotStatement: { Statement: { NotStatement: { Statement: inner } } } } }] },
  });
  expect(
    [acl({ GeoMatchStatement: {} }), acl({ GeoMatch: {} }), { type: 'kubernetes:example.com/v1:Widget' }].map((one) =>
      accepts(one),
    ),
  ).toEqual([true, false, true]);
});
