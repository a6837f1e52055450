// A provider whose types are made on demand, in two versions of one kind, with a service that reviews each change.
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { defineProvider, defineResource, openFields, openStack, type Declaration } from '../../src/index.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';

const rules: Record<string, Declaration> = { port: { oneOf: ['integer', 'string'], optional: true } };
const rule: Declaration = { fields: rules, ref: 'Rule', optional: true };
rules.not = rule;

async function project() {
  const objects = new Map<string, any>();
  const log: string[] = [];
  const service = { losesReply: false };
  const widget = (version: string, more = {}) =>
    defineResource({
      kind: 'Widget',
      overwrites: true,
      holdsData: 'unknown',
      inputs: { name: 'string', rule, password: { type: 'string', optional: true, writeOnly: true }, ...more },
      predict: { id: ({ inputs }: any) => inputs.name },
      notes: () => [`it is sent as ${version}`],
      review: ({ inputs, prior }: any) => ({
        replaces: prior && inputs.rule?.port === 'fixed' ? [{ path: ['rule', 'port'], reason: 'is fixed' }] : [],
        mistakes: inputs.rule?.port === 0 ? [{ path: ['rule', 'port'], message: 'the service refuses port 0' }] : [],
      }),
      async create({ inputs, operation, checkpoint }: any) {
        log.push(`create ${version} ${operation}`);
        await checkpoint({ operation: 'token' });
        if (service.losesReply) throw new Error('no reply');
        objects.set(inputs.name, { ...inputs, password: undefined });
        return { id: inputs.name };
      },
      find: ({ operation }) => void log.push(`find ${operation}`),
      read: ({ id }) => objects.get(id) && { inputs: objects.get(id) },
      update({ id, inputs }: any) {
        log.push(`update ${version}`);
        objects.set(id, { ...inputs, password: undefined });
        return {};
      },
      delete: ({ id }) => void objects.delete(id),
    });
  const provider = defineProvider({
    connect: () => ({ place: { cluster: 'one' } }),
    generated: {
      reviewed: true,
      list: () => [{ name: 'v1:Widget' }, { name: 'v2:Widget' }],
      define: (name) =>
        /^v\d:Widget$/.test(name) ? widget(name, name === 'v3:Widget' ? openFields({}) : {}) : undefined,
      describe: ({ name }) => (name === 'v3:Widget' ? widget(name, { size: 'integer' }) : undefined),
    },
  });
  const handle = `generated-${randomUUID()}`;
  Reflect.set(globalThis, handle, provider);
  onTestFinished(() => void Reflect.deleteProperty(globalThis, handle));
  const dir = tempFolder({
    'acme.js': `export default globalThis['${handle}'];`,
    'stacks/dev.yaml': '',
    'drystone.yaml': 'name: shop',
  });
  const stack = await openStack({ dir, env: { HOME: tempFolder() } });
  const write = (version: string, properties: string) =>
    writeFiles(dir, {
      'drystone.yaml': `name: shop\nproviders: { acme: { source: ./acme.js } }
resources: { a: { type: "acme:${version}:Widget", properties: { ${properties} } } }`,
    });
  return { objects, log, service, stack, write };
}

test('a change between types of one kind is an update, which records the new type', async () => {
  const { objects, log, service, stack, write } = await project();
  const properties = 'name: a, password: hunter22, rule: { port: 80, not: { not: { port: http } } }';
  write('v1', properties);
  service.losesReply = true;
  await failure(stack.up());
  service.losesReply = false;
  await stack.up();
  expect(log.splice(0)).toEqual(['create v1:Widget undefined', 'find token', 'create v1:Widget token']);
  expect(objects.get('a').rule).toEqual({ port: 80, not: { not: { port: 'http' } } });

  write('v2', properties);
  expect((await stack.up()).changes).toMatchObject([
    {
      action: 'update',
      diff: [],
      reasons: ['it stays the same object, whose type was acme:v1:Widget', 'it is sent as v2:Widget'],
    },
  ]);
  expect(log).toEqual(['update v2:Widget']);
  expect(await stack.state.list()).toMatchObject([{ type: 'acme:v2:Widget' }]);
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
});

test('the service describes a type, reviews a change, and is asked for a namesake', async () => {
  const { objects, stack, write } = await project();
  write('v3', 'name: a, sise: 1');
  expect((await failure(stack.preview())).diagnostics[0]?.hint).toContain('Did you mean "size"?');
  write('v1', 'name: a, rule: { port: 0 }');
  expect((await failure(stack.preview())).diagnostics).toMatchObject([
    { message: 'the service refuses port 0', line: 3 },
  ]);
  objects.set('taken', { name: 'taken' });
  write('v1', 'name: taken');
  expect(codesOf(await failure(stack.preview()))).toEqual(['already-exists']);
  write('v1', 'name: a');
  expect(actionsOf(await stack.up())).toEqual(['create a']);
  write('v1', 'name: a, rule: { port: fixed }');
  expect((await stack.preview()).changes).toMatchObject([{ action: 'replace', possibleDataLoss: true }]);
});
