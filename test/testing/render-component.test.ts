import { expect, test } from 'vitest';
import { defineComponent, interpolate, secret } from '../../src/index.js';
import { renderComponent, UNKNOWN } from '../../src/testing/index.js';
import staticSite from '../../stdlib/components/static-site.js';
import { tempFolder } from '../support/folder.js';

const notes = defineComponent({
  inputs: { names: { items: 'string', default: ['a'] }, password: { type: 'string', secret: true, optional: true } },
  build({ inputs, resource, lookup, stack }) {
    const me = lookup('me', 'aws:sts:CallerIdentity');
    const token = resource('token', 'random:String', { length: 8 }, { protect: stack === 'prod' });
    const files = inputs.names.map((key) =>
      resource(
        'files',
        'local:File',
        { path: `${key}.txt`, content: interpolate`${key} ${token.result}` },
        { key, dependsOn: [me] },
      ),
    );
    return { paths: files.map((file) => file.path), length: inputs.password?.apply((text) => text?.length) };
  },
});

test('it gives what a component declares, with the unknown shown as in a plan', async () => {
  expect(await renderComponent(notes, { stack: 'prod' })).toEqual({
    lookups: { me: { type: 'aws:sts:CallerIdentity', properties: {}, options: {} } },
    resources: {
      token: { type: 'random:String', properties: { length: 8 }, options: { protect: true } },
      'files[a]': {
        type: 'local:File',
        properties: { path: 'a.txt', content: '[known after apply]' },
        options: { dependsOn: ['me'] },
      },
    },
    outputs: { paths: ['a.txt'] },
  });
});

test('results flow on, and what comes from a secret is secret', async () => {
  const options = { inputs: { password: 'hunter2' }, results: { token: { result: 'xyz' } } };
  const { resources, outputs } = await renderComponent(notes, options);
  expect([resources['files[a]']?.properties.content, outputs.length]).toEqual(['a xyz', '[secret]']);
  expect((await renderComponent(notes, { ...options, showSecrets: true })).outputs.length).toBe(7);
});

test.each([
  [{ inputs: { nmaes: [] } }, 'nmaes'],
  [{ inputs: { names: [secret('a')] } }, 'secret: true'],
  [{ inputs: { names: UNKNOWN } }, 'deferred: true'],
  [{ inputs: { names: ['a', 'a'] } }, 'declared twice'],
  [{ results: { tokn: {} } }, 'does not declare'],
])('mistake %# is refused', async (options, message) => {
  await expect(renderComponent(notes, options)).rejects.toThrow(message);
});

test('a pattern may have backslashes, as in a real plan', async () => {
  const lister = defineComponent({ build: ({ files }) => ({ found: files('site\\*.html') }) });
  const { outputs } = await renderComponent(lister, { dir: tempFolder({ 'site/index.html': '' }) });
  expect(outputs.found).toEqual(['site/index.html']);
});

test('a component sees the files of the given folder', async () => {
  const dir = tempFolder({ 'site/index.html': '' });
  const { resources } = await renderComponent(staticSite, { dir, inputs: { folder: 'site', name: 'acme' } });
  expect(resources['files["index.html"]']?.properties).toMatchObject({ bucket: 'acme', source: 'site/index.html' });
});
