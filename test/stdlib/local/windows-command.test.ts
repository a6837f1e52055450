// cross-spawn reads the platform when it loads, so this test has a file of its own. A script stands in for cmd.exe.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from '../../support/folder.js';

test('on Windows, a .cmd file runs through cmd.exe and its arguments stay text', async () => {
  const dir = tempFolder({ 'tool.cmd': '@echo off', shell: '#!/bin/sh\nfor last; do :; done; printf %s "$last"' });
  chmodSync(join(dir, 'shell'), 0o755);
  vi.stubEnv('comspec', join(dir, 'shell'));
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  });
  const { runProgram } = await import('../../../stdlib/providers/local/run-program.js');
  const env = { PATH: dir, PATHEXT: '.exe;.cmd' };
  const run = (...args: string[]) =>
    runProgram({ input: 'create', args, cwd: dir, env, signal: new AbortController().signal });

  const line = await run('tool', 'a & b', '%PATH%');
  expect(line).toContain('tool.cmd" "a & b" "');
  expect(line).not.toContain('"%PATH%"');
  await expect(run('tool', 'one\ntwo')).rejects.toMatchObject({
    name: 'ProviderError',
    message: expect.stringMatching(/"tool" cannot be started: .*line breaks/),
  });
});
