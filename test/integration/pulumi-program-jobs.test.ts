// The command line, a watch and a team server's job with a Pulumi program that needs no provider from outside.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli, spawnCli } from '../support/cli.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { npmPackages } from '../support/npm-tools.js';
import { linkPulumiSdks } from '../support/pulumi.js';
import { remoteProject, STACKS, startRunner } from '../support/remote.js';
import { startTestServer } from '../support/server.js';

const FILES = {
  'Pulumi.yaml': 'name: shop\nruntime: { name: nodejs, options: { typescript: false } }',
  'lib/word.js': "module.exports = 'hello';",
  'index.js': [
    "const { CustomResource } = require('@pulumi/pulumi'), word = require('./lib/word');",
    "exports.said = new CustomResource('command:local:Command', word, { create: `echo ${word}`, stdout: undefined }).stdout;",
  ].join('\n'),
};

test("a job installs the program's packages, plans it and applies it", async () => {
  const team = await startTestServer();
  onTestFinished(team.stop);
  // A link in place of a download.
  const dependencies = { '@pulumi/pulumi': `file:${join(await npmPackages('pulumi-sdks'), '@pulumi/pulumi')}` };
  const files = { ...FILES, 'package.json': JSON.stringify({ dependencies }) };
  const { run, dir } = remoteProject(team, 'program: pulumi:.\n', files);
  await team.admin('PUT', '/api/projects/shop', {});
  await team.admin('POST', STACKS, { name: 'prod', requiresApproval: false });
  await startRunner(team, ['--pass-env', 'npm_config_offline'], { npm_config_offline: 'true' });
  const up = await run('up --remote --yes --json');
  expect(up.json.outputs, up.stdout).toEqual({ said: 'hello' });
  expect(existsSync(join(dir, 'node_modules'))).toBe(false);
});

test("a watch sees the program's files, and a policy its resources", async () => {
  const policy = "policies: { polite: { types: [local:Command], require: \"${$not($contains($string(resource.properties), 'rude'))}\" } }";
  const program = `name: shop\nprogram: pulumi:.\n${policy}`;
  const dir = tempFolder({ ...FILES, 'package.json': '{}', 'drystone.yaml': program, 'stacks/dev.yaml': '' });
  const missing = await runCli(dir, ['preview']);
  expect([missing.status, missing.stderr]).toEqual([1, expect.stringContaining('run: npm install')]);

  await linkPulumiSdks(dir);
  const watch = spawnCli(dir, ['watch'], { env: { DRYSTONE_ISOLATE: undefined }, stdin: null });
  await watch.waitFor('command-local-Command[hello]');
  writeFiles(dir, { 'lib/word.js': "module.exports = 'rude';" });
  await watch.waitFor('polite');
  watch.child.kill('SIGINT');
  await watch.result;
});
