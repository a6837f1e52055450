import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as api from '../../../src/index.js';
import { runLine } from '../../cli/harness.js';
import { readFiles, tempFolder, writeFiles } from '../../support/folder.js';
import { codesOf, failure } from '../../support/project.js';

/** Written by Pulumi 3.125, with the passphrase "old words". */
const PROD = `encryptionsalt: v1:DvRulPXumOQ=:v1:snqo3QtM0BdQE98l:YR0OnrOVo9pxQ9FSuetuu+btj+gWaQ==
config:
  shop:db:
    host: h1
    password:
      secure: v1:UeLC4gu/bhjaAUdO:Fp1k+gK8no4cw5oifiFzdDorFjuYRBV7yGy+2fFCKw==
    port: 5432
  shop:size: "3"
  # The payment service.
  shop:token:
    secure: v1:hZYIi/+a+65qECVu:TEIk1uP4Oq/ioqPm45Fjc6JFB5RpMASLX423sS4z
  shop:zip: "01234" # with its zero
  shop:zones: '["a","b"]'
`;

const MAIN = String.raw`# c1 at the top
configuration:
  size: { type: Number }
  zones: { type: List<String> }
  token: { type: String, secret: true }
  label: { type: String, default: '#{pulumi.project}-#{size}' }
  plain: { default: '$#{not} this' }
variables:
  # c2 above a reserved name
  stack: &shared
    a.b: [1, [2, 3]] # c3 beside a list
    and: yes
  copy: *shared
  word: w
  asset: { fn::fileAsset: note.txt }
resources:
  run.it:
    type: command:local:Command # c4 beside a type
    properties:
      # c5 above a script
      create: |
        x=1; echo "$#{x} $x $$$$x" | sed 's/ [0-9]*x$//' # not a comment
        cat note.txt
      triggers: ['#{asset}']
    options:
      aliases: [{ name: old.name }, 'urn:pulumi:prod::shop::command:local:Command::older', { type: 'a:b:C' }]
      customTimeouts: { create: 5m }
      deleteBeforeReplace: false
      ignoreChanges: ['environment["A.B"]']
      additionalSecretOutputs: [stdout]
      protect: true
      replacementTrigger: #{word}
  child:
    type: command:local:Command
    name: project
    properties: { create: 'true' }
    options: { parent: '#{["run.it"]}' }
outputs:
  stdout: #{["run.it"].stdout}
  config: ['#{size}', '#{zones[1]}', '#{shop:token}', '#{db.password}', '#{db.port}', '#{zip}', '#{label}', '#{plain}']
  texts: ['$$#{word}', '$$$#{word}', "#{word}\n", ' #{size}', a $ b, 'no', '1.10', '#{pulumi.stack}', "it's }"]
  numbers: [1.10, 0o17, 017, 0x10, 1_000, 1e3, !!str 1.10, 2012-10-17, 10.0.0.1]
  paths: ['#{stack["a.b"][1][0]}', '#{copy.and}']
  keys: { '$#{a}': 1, '<<': 2 }
  computedKey: { '#{word}-key': "it's }" }
  join:
    Fn::Join:
      - "'"
      # c6 inside a function
      - [a, '#{word}', { fn::join: ['}', '#{zones}'] }]
  select: [{ fn::select: [1, { fn::split: [',', 'a,b'] }] }, { fn::select: [0, ['#{zones}', x]] }]
  json: { fn::toJSON: { z: '#{zones}', a: { d: 'a&b', c: '#{size}' } } }
  base64: { fn::fromBase64: { fn::toBase64: "é\n#{word}\n" } }
  files: [{ fn::readFile: note.txt }, { fn::readFile: '#{pulumi.cwd}/note.txt' }, { fn::filebase64: note.txt }]
  hashes: [{ fn::sha1: a }, { fn::filebase64sha256: note.txt }]
  lengths: [{ fn::length: '#{zones}' }, { fn::length: '#{word}' }, { fn::length: '#{db}' }, { fn::length: '#{db.host}' }]
  single: [{ fn::singleOrNone: [] }, { fn::singleOrNone: [x] }]
  names: [{ fn::pulumiResourceName: '#{child}' }, { fn::pulumiResourceType: '#{child}' }]
  upper: { fn::invoke: { function: 'std:upper', arguments: { input: '#{word}' }, return: result } }
  pairs: { fn::invoke: { function: 'std:map', arguments: { args: [a, b, c, d] }, return: result } }
  hidden: { fn::secret: '#{word}-hidden' }
# c7 at the end
`.replaceAll('#{', () => '${');

const project = (files: Record<string, string>, extra: Record<string, string> = {}) => {
  const dir = tempFolder(files);
  const env = { PATH: process.env.PATH, DRYSTONE_KEY_FILE: join(tempFolder(), 'key'), ...extra };
  return { dir, env, text: (path: string) => readFileSync(join(dir, path), 'utf8') };
};

test('a YAML program keeps its meaning, its comments and its secrets', async () => {
  const files = {
    'Pulumi.yaml': 'name: shop\nruntime: { name: yaml }\nmain: infra/\n',
    'Pulumi.prod.yaml': `\ufeff${PROD.replaceAll('\n', '\r\n')}`,
    'infra/Main.yaml': MAIN,
    'infra/note.txt': 'note',
  };
  const { dir, env, text } = project(files, { PULUMI_CONFIG_PASSPHRASE: 'old words' });
  const conversion = await api.convertPulumiProject({ dir, env });
  expect(conversion).toMatchObject({ complete: true, files: ['drystone.yaml', 'stacks/prod.yaml'], secretsToSet: [] });
  expect(readFiles(dir)).toMatchObject(files);
  expect(JSON.stringify([conversion, readFiles(dir)])).not.toMatch(/hunter2|pw-in-a/);

  const program = text('drystone.yaml');
  for (const comment of MAIN.match(/# c\d.*/g)!) expect(program).toContain(comment);
  expect(program).toMatch(/# c2 .*\n {2}my-stack: &shared\n.*# c3.*\n.*\n {2}copy: \*shared/);
  expect(program).toMatch(/type: local:Command # c4.*\n.*\n +# c5.*\n +create:/);
  expect(text('stacks/prod.yaml')).toMatch(/# The payment service.\n {2}token:[^]*zip: "01234" # with its zero/);
  const { resources } = parse(program);
  expect(resources['run-it'].options).toEqual({
    aliases: ['old-name', 'older'],
    timeouts: { create: '5m' },
    ignoreChanges: ['environment["A.B"]'],
    additionalSecretOutputs: ['stdout'],
    protect: true,
    replaceWith: ['run-it-trigger'],
  });
  expect(resources['my-project'].options).toEqual({ aliases: ['project'], dependsOn: ['run-it'], protect: true });

  const stack = await api.openStack({ dir, env });
  expect((await stack.up()).outputs).toMatchObject({ hidden: '[secret]', stdout: '[secret]' });
  expect(await stack.outputs({ showSecrets: true })).toEqual({
    stdout: '1 1\nnote',
    config: [3, 'b', 'hunter2-${x}é', 'pw-in-a-mapping', 5432, '01234', 'shop-3', '${not} this'],
    texts: ['$w', '$${word}', 'w\n', ' 3', 'a $ b', 'no', '1.10', 'prod', "it's }"],
    numbers: [1.1, 15, 15, 16, 1000, 1000, '1.10', '2012-10-17', '10.0.0.1'],
    paths: [2, 'yes'],
    keys: { '${a}': 1, '<<': 2 },
    computedKey: { 'w-key': "it's }" },
    join: "a'w'a}b",
    select: ['b', ['a', 'b']],
    json: '{"a":{"c":3,"d":"a\\u0026b"},"z":["a","b"]}',
    base64: 'é\nw\n',
    files: ['note', 'note', 'bm90ZQ=='],
    hashes: ['86f7e437faa5a7fce15d1ddcb9eaeaea377667b8', '7bRlYkKR5AU8bF6kt+syDex3PhClfSa5Xc8FZPjjEPg='],
    lengths: [2, 1, 3, 2],
    single: [null, 'x'],
    names: ['project', 'command:local:Command'],
    upper: 'W',
    pairs: { a: 'b', c: 'd' },
    hidden: 'w-hidden',
  });

  const before = readFiles(dir);
  expect(codesOf(await failure(api.convertPulumiProject({ dir, env })))).toEqual(['project-exists']);
  expect(readFiles(dir)).toEqual(before);
});

test('what is not converted is listed with its lines, and nothing is planned until the list is gone', async () => {
  const { dir, env, text } = project({
    'Pulumi.yaml': `name: shop
runtime: yaml
config:
  token: { type: string, default: test }
resources:
  far:
    type: command:remote:Command
    properties: { create: reboot }
  near:
    type: command:local:Command
    properties:
      create: 'true'
      stdin: text
    options:
      protekt: true
outputs:
  token: \${token}
  urn: \${near.urn}
`,
    'Pulumi.prod.yaml': `environment: [shared]\nconfig:\n  shop:token: { secure: AAABAKs= }\n`,
  });
  const run = (line: string) => runLine([...line.split(' '), '--cwd', dir], { api, env });
  const { status, stdout, stderr } = await run('convert');
  expect(status).toBe(1);
  expect(stdout).toContain('drystone stack init sandbox --sandbox --copy prod');
  expect(stderr).toContain('pulumi config get shop:token --stack prod | drystone config set token --stack prod');
  const program = text('drystone.yaml');
  expect(parse(program).unconverted.map((item: string) => item.split(': ')[0])).toEqual([
    'Pulumi.prod.yaml:1',
    'Pulumi.yaml:6-8',
    'Pulumi.yaml:13',
    'Pulumi.yaml:15',
    'Pulumi.yaml:18',
    'Pulumi.prod.yaml:3',
  ]);
  expect(program).toContain('  # far:\n  #   type: command:remote:Command\n');

  const stack = await api.openStack({ dir, env });
  expect(codesOf(await failure(stack.up()))).toEqual([...Array(6).fill('not-converted'), 'plain-secret']);
  await stack.config.set('token', 'a-new-token');
  writeFiles(dir, { 'drystone.yaml': program.replace(/^unconverted:\n(?: .*\n)+/m, '') });
  expect((await stack.preview()).summary.create).toBe(1);
});

test('a program in another language gets its config, its providers and its stacks', async () => {
  const { dir, env, text } = project({
    'Pulumi.yaml':
      'name: shop\nruntime: python\nstackConfigDir: settings\nconfig:\n  owner: ops\n  count: { type: integer }\n',
    'settings/Pulumi.prod.yaml': `${PROD}  aws-native:region: eu-west-1\n  data:db.host: \${x}\n`,
    'settings/Pulumi.dev.yaml': 'config:\n  shop:size: 1.10\n  shop:token: plain-in-dev\n',
  });
  const { status, stdout } = await runLine(['convert', '--json', '--cwd', dir], { api, env });
  expect({ status, ...JSON.parse(stdout) }).toMatchObject({
    status: 1,
    runtime: 'python',
    stacks: ['dev', 'prod'],
    secretsToSet: [{ name: 'token' }, { name: 'db' }],
  });
  expect(parse(text('drystone.yaml'))).toMatchObject({
    program: 'pulumi:.',
    config: { owner: { default: 'ops' }, count: 'integer', size: 'string', token: { type: 'string', secret: true } },
    providers: { aws: { config: { region: '${config.aws-native--region ?? null}' } } },
    // The other secret is required, so no run can miss it.
    unconverted: [expect.stringContaining('the secret db of the stack prod')],
  });
  expect(parse(text('stacks/dev.yaml')).config).toEqual({ size: '1.10', token: { encrypted: expect.any(String) } });
  expect(parse(text('stacks/prod.yaml')).config).toMatchObject({ zones: '["a","b"]', 'data--db-x2e-host': '$${x}' });
});

test('the native packages become built-in types, which deploy to a sandbox', async () => {
  const { dir, env, text } = project({
    'Pulumi.prod.yaml': 'config: { azure-native:location: westeurope }',
    'Pulumi.yaml': `name: shop
runtime: yaml
resources:
  group: { type: azure-native:resources:ResourceGroup }
  account:
    type: azure-native:storage:StorageAccount
    properties: { resourceGroupName: '\${group.name}', kind: StorageV2, sku: { name: Standard_LRS } }
  files:
    type: azure-native:storage:BlobContainer
    properties: { resourceGroupName: '\${group.name}', accountName: '\${account.name}', publicAccess: None }
  unused: { type: pulumi:providers:kubernetes, properties: { context: other } }
  settings:
    type: kubernetes:core/v1:ConfigMap
    properties: { data: { container: '\${files.name}' } }
`,
  });
  expect(await api.convertPulumiProject({ dir, env })).toMatchObject({ complete: true, diagnostics: [] });
  const { files, settings } = parse(text('drystone.yaml')).resources;
  expect(files.properties.parent).toContain(
    '/${group.name}/providers/Microsoft.Storage/storageAccounts/${account.name}/',
  );
  expect(settings.options).toEqual({ provider: 'kubernetes' });
  await (await api.openProject({ dir, env })).initStack('try', { sandbox: true, copy: 'prod' });
  expect((await (await api.openStack({ dir, env, stack: 'try' })).up()).summary.create).toBe(4);
});

test('a stack reference reads the project beside this one', async () => {
  const { dir, env } = project({
    'net/Pulumi.yaml': 'name: network\nruntime: yaml\noutputs: { vpcId: v1 }',
    'net/Pulumi.prod.yaml': '',
    'app/Pulumi.prod.yaml': '',
    'app/Pulumi.yaml': `name: app
runtime: yaml
resources:
  other:
    type: pulumi:pulumi:StackReference
    properties: { name: '\${pulumi.organization}/network/\${pulumi.stack}' }
outputs:
  both: ['\${other.outputs["vpcId"]}', { fn::stackReference: [acme/network/prod, vpcId] }]
`,
  });
  const deploy = async (folder: string) => {
    await api.convertPulumiProject({ dir: join(dir, folder), env });
    return (await (await api.openStack({ dir: join(dir, folder), env })).up()).outputs;
  };
  await deploy('net');
  expect(await deploy('app')).toEqual({ both: ['v1', 'v1'] });
});

test.each([
  [{}, 'no-project'],
  [{ 'Pulumi.yaml': 'name: a' }, 'missing-key'],
  [{ 'Pulumi.yaml': 'name: a\nruntime: dotnet' }, 'not-converted'],
  [{ 'Pulumi.yaml': 'name: a\nruntime: yaml\nvariables: { a: ["${a}"] }' }, 'not-converted'],
  [{ 'Pulumi.yaml': 'name: a\nruntime: yaml\nmain: gone' }, 'unreadable-file'],
  [{ 'Pulumi.yaml': 'name: a\nruntime: yaml\nresources: [a]' }, 'wrong-type'],
  [{ 'Pulumi.yaml': 'name: a\nruntime: go', 'Pulumi.dev.yaml': '', 'stacks/Dev.yml': '' }, 'project-exists'],
])('%j is refused, and nothing is written', async (files, code) => {
  const { dir, env } = project(files);
  expect(codesOf(await failure(api.convertPulumiProject({ dir, env })))).toEqual([code]);
  expect(existsSync(join(dir, 'drystone.yaml'))).toBe(false);
});
