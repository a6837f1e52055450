import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PluginProcess } from '../../../src/providers/terraform/protocol/plugin-process.js';
import { tempFolder } from '../../support/folder.js';

/** Starts a stand-in for a provider. `onCall` is the code that answers every call of the provider's service. */
function start(onCall: string, handshake = '1|6|unix|${path}|grpc|') {
  const dir = tempFolder({
    'provider.cjs': `#!${process.execPath}
      const path = process.env.PLUGIN_UNIX_SOCKET_DIR + '/plugin';
      const server = require('node:http2').createServer().on('stream', (stream, headers) => {
        if (headers[':path'].endsWith('Shutdown')) process.exit();
        const refuse = (text) => stream.respond({ 'grpc-status': '2', 'grpc-message': encodeURIComponent(text) }, { endStream: true });
        stream.resume();
        if (headers[':path'].startsWith('/tfplugin6')) { ${onCall} }
      });
      server.listen(path, () => console.log(\`${handshake}\`));`,
  });
  const binary = join(dir, 'provider.cjs');
  chmodSync(binary, 0o755);
  return PluginProcess.start({
    source: 'acme/my-cloud',
    binary,
    dir,
    env: { DRYSTONE_PASSPHRASE: 'x', TF_LOG: 'trace', KEPT: 'yes' },
  });
}

test('a provider gets no logging and none of the variables of Drystone', async () => {
  const plugin = await start(
    "refuse(['DRYSTONE_PASSPHRASE', 'TF_LOG', 'TF_LOG_PROVIDER_MY_CLOUD', 'KEPT'].map((name) => process.env[name]).join())",
  );
  await expect(plugin.call('stop', {})).rejects.toThrow('failed: ,,off,yes');
  await plugin.close();
  expect(plugin.alive).toBe(false);
});

test('a crash gives the line that says why, and none of the log', async () => {
  const log = "'[DEBUG] password=hunter2\\n'.repeat(20000)";
  const plugin = await start(`process.stderr.write(${log} + 'panic: nil map\\n' + ${log}, () => process.exit(2))`);
  const {
    diagnostics: [problem],
  } = await plugin.call('plan', {}).catch((thrown) => thrown);
  expect(problem).toMatchObject({
    code: 'provider-crashed',
    message: expect.stringContaining('exit status 2'),
    hint: expect.stringContaining('panic: nil map'),
  });
  expect(JSON.stringify(problem)).not.toContain('hunter2');
});

test('a call can be cancelled, and the provider lives on', async () => {
  const plugin = await start('');
  const cancel = new AbortController();
  const call = plugin.call('read', {}, cancel.signal);
  cancel.abort();
  await expect(call).rejects.toThrow('was interrupted');
  expect(plugin.alive).toBe(true);
  await plugin.close();
});

test('what is no provider is refused', async () => {
  await expect(start('', '1|4|unix|x|grpc|')).rejects.toThrow('speaks version 4');
  await expect(start('', '${process.exit(0)}')).rejects.toThrow('ended with exit status 0');
  await expect(
    PluginProcess.start({ source: 'a/b', binary: join(tempFolder(), 'none'), dir: '.', env: {} }),
  ).rejects.toThrow('ENOENT');
});
