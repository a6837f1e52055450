import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runCli, spawnCli } from '../support/cli.js';
import { readFiles, tempFolder } from '../support/folder.js';

const binary = fileURLToPath(new URL('fixtures/scripted-launcher.js', import.meta.url));
const up = (SCRIPT: string, format = '--json', dir = tempFolder()) =>
  spawnCli(dir, ['up', '--yes', format], { binary, env: { SCRIPT } });

test('a large document comes out whole and alone, although a library prints and leaves a timer', async () => {
  const result = await up('noisy').result;
  expect(result.json.outputs.large).toHaveLength(3_000_000);
  expect(result).toMatchObject({ status: 0, stderr: 'by console\\u0007\n' });
});

test('a closed pipe is quiet, and does not stop an apply', async () => {
  const dir = tempFolder();
  const { child, result } = up('chatty', '--events', dir);
  child.stdout.destroy();
  expect(await result).toMatchObject({ status: 0, stderr: '' });
  expect(readFiles(dir)).toHaveProperty('applied');
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'] as const)('%s stops safely', async (signal) => {
  const running = up('drain');
  await running.waitFor('working');
  running.child.kill(signal);
  const result = await running.result;
  expect(result).toMatchObject({ status: 130, stderr: expect.stringContaining('finishing safely') });
  expect(result.json.status).toBe('interrupted');
});

test('a second Ctrl-C exits at once', async () => {
  const running = up('stuck');
  await running.waitFor('working');
  running.child.kill('SIGINT');
  await running.waitFor('finishing safely');
  running.child.kill('SIGINT');
  const { status, json } = await running.result;
  expect([status, json.diagnostics[0].code]).toEqual([130, 'interrupted']);
});

test.each(['throws', 'rejects'])('a stray callback that %s is reported by its place', async (script) => {
  const { status, json, stdout, stderr } = await up(script).result;
  expect([status, json.stack]).toEqual([1, 'dev']);
  expect(json.diagnostics).toMatchObject([{ code: 'plugin-error', stack: expect.stringContaining(binary) }]);
  expect(stdout + stderr).not.toContain('hunter2');
});

test.each(['exits', 'silent'])('a plugin that %s is a failure, with a document', async (script) => {
  const { status, json } = await up(script).result;
  expect([status, json.diagnostics[0].code]).toEqual([1, 'plugin-error']);
});

test('what a plugin prints holds no secret', async () => {
  const dir = tempFolder({
    'stacks/dev.yaml': '',
    'drystone.yaml': `name: shop
config: { key: { type: string, secret: true } }
providers: { acme: { source: ./acme.js } }
resources: { a: { type: "acme:Note", properties: { body: "\${$uppercase(config.key)}" } } }`,
    'acme.js': `export default { resources: { Note: { inputs: { body: { type: 'string' } }, create({ inputs }) {
      console.log(inputs);
      console.error('sending', inputs.body);
      return { id: '1' };
    } } } };`,
  });
  expect(await runCli(dir, ['up', '--yes', '--json'], { env: { DRYSTONE_CONFIG_KEY: 'hunter2' } })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("{ body: '[secret]' }\nsending [secret]\n"),
  });
});
