// A stand-in with the habits of Pulumi's published providers, taken from the source of the Terraform bridge.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serveGrpc, type Handler } from '../../src/grpc/serve.js';
import { openStack } from '../../src/index.js';
import {
  CHANGES,
  initFailedError,
  MESSAGES,
  METHODS,
  pathOf,
  type Method,
} from '../../src/pulumi/provider-protocol.js';
import { fromStruct, toStruct } from '../../src/pulumi/struct.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';

const text = { type: 'string' };
const inputProperties = {
  name: text,
  zone: { ...text, replaceOnChanges: true },
  tier: text,
  password: text,
  tags: { type: 'object', additionalProperties: text },
  meta: { $ref: '#/types/cloud:index:Meta' },
};
const SCHEMA = {
  name: 'cloud',
  provider: { inputProperties: { at: text } },
  types: { 'cloud:index:Meta': { properties: { label: text, revision: text } } },
  resources: {
    'cloud:index:Password': { inputProperties, properties: inputProperties },
    'cloud:index:Db': {
      inputProperties,
      properties: { ...inputProperties, url: text, hosts: { type: 'array', items: text } },
    },
  },
};

async function project() {
  const objects: Record<string, any> = {};
  const calls: string[] = [];
  const planned = ({ __defaults, password: _writeOnly, ...news }: any, ignored: string[] = [], state: any = {}) => ({
    ...news,
    ...Object.fromEntries(ignored.map((name) => [name, state[name]])),
    ...(news.zone && { zone: news.zone.toUpperCase() }),
  });
  const save = (call: string, object: any) => {
    const revision = `${calls.push(`${call} ${object.name}`)}`;
    const meta = { ...object.meta, revision };
    return (objects[object.name] = { ...object, meta, url: `${object.tier}.test`, hosts: ['one'] });
  };
  const answers: Partial<Record<Method, (request: any) => object>> = {
    GetSchema: () => ({ schema: JSON.stringify(SCHEMA) }),
    Configure: () => ({ acceptSecrets: true, supportsPreview: true }),
    // An old value serves as the default unless the old inputs say that it was not one.
    Check({ olds, news }) {
      const tier = olds.__defaults?.includes('tier') === false ? 'small' : (olds.tier ?? 'small');
      return { values: toStruct({ tier, ...news, __defaults: news.tier ? [] : ['tier'] }) };
    },
    Diff({ state, news, ignoreChanges }) {
      const next = planned(news, ignoreChanges, state);
      const diffs = ['zone', 'tier', 'tags'].filter((key) => JSON.stringify(next[key]) !== JSON.stringify(state[key]));
      return { changes: diffs.length > 0 ? CHANGES.some : CHANGES.none, diffs };
    },
    Create({ type, news, preview }) {
      if (preview) return { state: toStruct({ ...planned(news), url: '', hosts: [] }) };
      return { id: type.endsWith('Password') ? 'none' : news.name, state: toStruct(save('create', planned(news))) };
    },
    Update({ state, news, ignoreChanges, preview }) {
      const next = planned(news, ignoreChanges, state);
      const meta = { ...next.meta, revision: 'next' };
      return { state: toStruct(preview ? { ...state, ...next, meta } : save('update', next)) };
    },
    Delete({ state }) {
      calls.push(`delete ${state.name}`);
      delete objects[state.name];
      return {};
    },
    // A refresh gives the inputs that it was sent, as the state has them, and no list of defaults.
    Read({ id, olds, state }) {
      const object = objects[state.name ?? id];
      const kept = Object.keys(olds).flatMap((name) => (name in object ? [[name, object[name]]] : []));
      const imported = { name: id, tier: object.tier, tags: { ...object.tags, __defaults: [] }, __defaults: [] };
      const found = {
        id,
        state: toStruct(object),
        inputs: toStruct(kept.length > 0 ? Object.fromEntries(kept) : imported),
      };
      if (object.ailing) throw initFailedError({ ...found, reasons: ['it is not ready'] });
      return found;
    },
  };
  const handlers = Object.entries(answers).map(([method, answer]): [string, Handler] => [
    pathOf(method as Method),
    async (bytes) => {
      const [asked, told] = METHODS[method as Method];
      const request: any = MESSAGES.decode(asked, bytes);
      for (const key of ['olds', 'news', 'state']) request[key] = fromStruct(request[key]);
      return MESSAGES.encode(told, answer(request));
    },
  ]);
  const server = await serveGrpc({ host: '127.0.0.1', port: 0 }, new Map(handlers));
  onTestFinished(server.close);

  const dir = tempFolder({ 'drystone.yaml': 'name: shop', 'stacks/dev.yaml': '' });
  writeFileSync(join(dir, 'plugin'), `#!/bin/sh\necho ${server.address.split(':')[1]}\nexec sleep 600`, {
    mode: 0o755,
  });
  const stack = await openStack({ dir });
  onTestFinished(() => stack.close());
  const write = (properties: string, options = '', rest = '', providers = '') =>
    writeFiles(dir, {
      'drystone.yaml': `name: shop
providers: { cloud: { source: "pulumi:./plugin" }, ${providers} }
resources:
  db: { type: cloud:Db, properties: { name: db, ${properties} }, options: { ${options} } }
${rest}`,
    });
  return { stack, objects, calls, write };
}

test('a refresh neither invents drift or a replacement, nor keeps a removed property', async () => {
  const { stack, objects, calls, write } = await project();
  write('zone: a, password: p, tier: large');
  await stack.up();
  expect(await stack.preview()).toMatchObject({ drift: [], changes: [] });
  write('zone: a, password: p');
  expect(actionsOf(await stack.up())).toEqual(['update db']);
  expect(objects['db'].tier).toBe('small');
  write('zone: b, password: p');
  // The create overwrites the old object, so nothing is left to delete.
  expect(actionsOf(await stack.up())).toEqual(['replace db']);
  expect(calls).toEqual(['create db', 'update db', 'create db']);
});

test('objects that have no real id are told apart', async () => {
  const { stack, objects, write } = await project();
  const password = (name: string) => `  ${name}: { type: cloud:Password, properties: { name: ${name} } }\n`;
  write('', '', password('a') + password('b'));
  await stack.up();
  write('', '', password('a'));
  await stack.up();
  expect(Object.keys(objects).sort()).toEqual(['a', 'db']);
});

test('what ignoreChanges names is left alone, even if the program never gave it', async () => {
  const { stack, objects, write } = await project();
  write('', 'ignoreChanges: [tags]');
  await stack.up();
  objects['db'].tags = { owner: 'ann' };
  expect(actionsOf(await stack.preview())).toEqual([]);
  write('tier: large', 'ignoreChanges: [tags]');
  await stack.up();
  expect(objects['db']).toMatchObject({ tier: 'large', tags: { owner: 'ann' } });
});

test('an imported object shows only its own tags, and one that is not healthy can be repaired', async () => {
  const { stack, objects, calls, write } = await project();
  objects['db'] = { name: 'db', tier: 'small', tags: { a: 'b' } };
  write('tier: small, tags: { a: b }', 'import: db');
  expect(JSON.stringify(await stack.up())).not.toContain('__defaults');
  write('tier: large, tags: { a: b }');
  objects['db'].ailing = true;
  await stack.up();
  expect(calls).toEqual(['update db']);
  expect(actionsOf(await stack.preview())).toEqual([]);
});

test('a preview counts only where it repeats an input or the state', async () => {
  const { stack, objects, write } = await project();
  const user =
    '  user: { type: cloud:Db, properties: { name: user, zone: "${db.meta.label}", tags: { at: "${db.hosts[0]}" } } }';
  write('meta: { label: x }', '', user);
  await stack.up();
  expect(objects['user']).toMatchObject({ zone: 'X', tags: { at: 'one' } });
  write('meta: { label: x }, tier: large', '', user);
  expect(actionsOf(await stack.preview())).toEqual(['update db']);
});

test('nothing is made from a value that a preview got wrong, nor through a provider that was set up with it', async () => {
  const { stack, calls, objects, write } = await project();
  write('');
  await stack.up();
  const user =
    '  user: { type: cloud:Db, properties: { name: user, tier: "${at}" } }\nvariables: { at: "at ${db.url}" }';
  write('tier: medium', '', user);
  expect(codesOf(await failure(stack.up()))).toContain('plan-outdated');
  await stack.up();
  expect(objects['user'].tier).toBe('at medium.test');

  const inner = `  inner: { type: inner:Db, properties: { name: inner } }\n${user.replace('${db.url}', 'medium.test')}`;
  write('tier: large', '', inner, 'inner: { source: "pulumi:./plugin", config: { at: "${db.url}" } }');
  expect(codesOf(await failure(stack.up()))).toContain('plan-outdated');
  expect(calls).not.toContain('create inner');
  expect(actionsOf(await stack.up())).toEqual(['create inner']);
});
