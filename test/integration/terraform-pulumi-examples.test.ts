// The Pulumi program of each language runs with Pulumi's real SDK, in the sandbox and through the real providers on moto.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { openStack, type Report, type StackOptions } from '../../src/index.js';
import { pythonEnvironment } from '../support/conda.js';
import { copyExample, EXAMPLES } from '../support/examples.js';
import { writeFiles } from '../support/folder.js';
import { startMoto } from '../support/moto.js';
import { actionsOf, failure } from '../support/project.js';
import { GO_ENV, goProgram, linkPulumiSdks, LOOPBACK_ONLY, PYTHON_ENV, PYTHON_PACKAGES } from '../support/pulumi.js';
import { AWS_SETTINGS, fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
let moto: Awaited<ReturnType<typeof startMoto>>;
beforeAll(async () => {
  [fence, moto] = await Promise.all([fenceProviders(), startMoto()]);
  await fence.admit(moto.url);
});
afterAll(async () => {
  await moto.stop();
  fence.close();
});

interface Example {
  name: string;
  install: (dir: string) => Promise<unknown>;
  onMoto?: StackOptions['config'];
  check: (outputs: any, sandbox: boolean) => void;
  /** A file, a text in it, and what takes its place. */
  edit: [string, string, string];
  changes: Partial<Report['summary']>;
  /** A mistake, with the start of its message and its line. */
  mistake: [string, string, string, RegExp, number];
}

const PROGRAMS: Example[] = [
  {
    name: 'multicloud-python-storage',
    install: async (dir) => symlinkSync(await pythonEnvironment(...PYTHON_PACKAGES), join(dir, '.venv')),
    onMoto: { otherClouds: false },
    check(outputs, sandbox) {
      expect(outputs.datasets.orders).toMatch(/^s3:\/\/\w/);
      if (!sandbox) return;
      expect(outputs.mirrorLabels).toEqual({ source: outputs.bucket });
      expect(outputs.resourceGroup).toMatch(/^storage-dev-/);
    },
    edit: ['dataset.py', '"s3:GetObject"', '"s3:GetObject", "s3:PutObject"'],
    changes: { update: 3 },
    mistake: ['dataset.py', 'inside = pulumi.', 'inside = 1 / 0 + pulumi.', /ZeroDivisionError/, 10],
  },
  {
    name: 'aws-typescript-website',
    install: linkPulumiSdks,
    check: (outputs) =>
      expect(outputs).toMatchObject({ region: 'eu-west-1', download: 'theme.zip', previewKey: '[secret]' }),
    edit: ['www/style.css', 'sans-serif', 'serif'],
    changes: { update: 4 },
    mistake: ['site.ts', "{ suffix: 'index.html' }", "{ sufix: 'index.html' }", /sufix/, 13],
  },
  {
    name: 'aws-javascript-network',
    install: linkPulumiSdks,
    check: ({ subnets }) => expect(subnets).toEqual(Array(3).fill(expect.stringMatching(/^subnet-/))),
    edit: ['drystone.yaml', '[443]', '[8443]'],
    changes: { create: 1, delete: 1 },
    mistake: ['index.js', 'const firewall = new aws.ec2.', 'const firewall = new aws.ec3.', /TypeError/, 22],
  },
  {
    name: 'aws-go-services',
    install: () => goProgram(join(EXAMPLES, 'aws-go-services')),
    check: ({ billing }) => expect(billing).toMatch(/^arn:aws:iam:.*:role/),
    edit: ['drystone.yaml', 'default: 2', 'default: 3'],
    changes: { update: 3 },
    mistake: ['main.go', 'service.Role = role.Arn', 'panic("no role")', /panic: no role/, 49],
  },
];

test.each(PROGRAMS)('$name', async ({ name, install, onMoto, check, edit, changes, mistake }) => {
  const dir = copyExample(name);
  await install(dir);
  const read = (file: string) => readFileSync(join(dir, file), 'utf8');
  const replace = (file: string, text: string, other: string) =>
    writeFiles(dir, { [file]: read(file).replace(text, other) });
  const program = parse(read('drystone.yaml'));
  Object.assign(program.providers.aws.config, AWS_SETTINGS, { region: 'eu-west-1' });
  const settings = stringify({ providers: program.providers });
  writeFiles(dir, {
    'stacks/prod.yaml': '',
    'drystone.yaml': read('drystone.yaml').replace(/^providers:[^]*/m, settings),
  });
  const env = { ...fence.env, ...LOOPBACK_ONLY, ...GO_ENV, ...PYTHON_ENV, AWS_ENDPOINT_URL: moto.url };
  const sandbox = await openStack({ dir, env, stack: 'dev' });
  const real = await openStack({ dir, env, stack: 'prod', config: onMoto });

  for (const stack of [sandbox, real]) {
    const report = await stack.up();
    expect(report.diagnostics.filter(({ code }) => code === 'another-up-needed')).toEqual([]);
    expect(report.summary.create).toBeGreaterThanOrEqual(15);
    expect(actionsOf(report)).toContainEqual(expect.stringMatching(/^create \w+-\w+\/aws-/));
    check(report.outputs, stack === sandbox);
  }

  // The rest is the same in both places. The sandbox gets it where moto cannot hold the whole program.
  const stack = onMoto ? sandbox : real;
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [], outputChanges: [] });

  replace(...edit);
  expect((await stack.up({ allowDataLoss: true })).summary).toMatchObject({
    create: 0,
    update: 0,
    replace: 0,
    delete: 0,
    ...changes,
  });

  const [file, right, wrong, message, line] = mistake;
  replace(file, right, wrong);
  const { diagnostics } = await failure(stack.preview());
  expect(diagnostics.find(({ severity }) => severity === 'error')).toMatchObject({
    message: expect.stringMatching(message),
    file,
    line,
  });

  // A program that fails does not stand in the way.
  await stack.destroy();
  expect(await stack.state.list()).toEqual([]);
});
